package cli

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"agent/reins/store"
	"agent/reins/store/audit"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/plain"
)

// auditedCall is one entry of `audit --json`. Scripts rely on it: fields may be added, and none may change.
type auditedCall struct {
	Time      time.Time `json:"time"`
	User      string    `json:"user"`
	Model     string    `json:"model"`
	Workspace string    `json:"workspace"`
	Session   string    `json:"session"`
	Task      string    `json:"task"`
	Call      string    `json:"call"`
	Tool      string    `json:"tool"`
	Subject   string    `json:"subject"`
	Effect    string    `json:"effect"`
	Decision  string    `json:"decision"`
	By        string    `json:"by"`
	Rule      string    `json:"rule"`
	From      string    `json:"from"`
	Reason    string    `json:"reason"`
	Outcome   string    `json:"outcome"`
	Note      string    `json:"note"`
}

// shownCalls is the length of the table, unless --limit says otherwise.
const shownCalls = 50

func auditCommand() *cobra.Command {
	var filter auditFilter
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "Show every tool call: who allowed it, and what came of it",
		Long: `Show the tool calls of every folder, oldest first: who made each, who or what decided on it, and its outcome.
Refused and invalid calls count, and so does undo. The audit stays when a session is removed.

--json prints an array. Each entry has these fields, which are "" where they do not apply:
  time, user, model, workspace, session, task, call, tool, subject
  effect     ` + strings.Join(auditEffects, ", ") + `
  decision   ` + strings.Join(auditDecisions, ", ") + `
  by, rule   who or what decided, and the rule, mode or key; reason is the user's own
  from       where the user answered, such as console or reins tasks
  outcome    ` + strings.Join(auditOutcomes, ", ") + `; note says more
A call that took a further step, such as a redirect, has an entry for each.`,
		Example: `  reins audit --since 2h
  reins audit --tool shell --decision denied
  reins audit -C . --json | jq -r '.[] | select(.effect == "risky") | .subject'`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !asJSON && !cmd.Flags().Changed("limit") {
				filter.limit = shownCalls
			}
			if err := filter.resolve(cmd); err != nil {
				return err
			}
			return withStore(func(stored *store.Store) error { return showAudit(stored, filter, asJSON) })
		},
	}
	filter.addFlags(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON array, as above")
	return cmd
}

func showAudit(stored *store.Store, filter auditFilter, asJSON bool) error {
	calls, more := []auditedCall{}, false
	for entry, err := range stored.Audit().Entries() {
		if err != nil {
			return err
		}
		if filter.passes(entry) {
			if more = filter.limit > 0 && len(calls) == filter.limit; more {
				break
			}
			calls = append(calls, auditedCall(entry))
		}
	}
	slices.Reverse(calls)
	slices.SortStableFunc(calls, func(a, b auditedCall) int { return a.Time.Compare(b.Time) })
	switch {
	case asJSON:
		return plain.WriteJSON(os.Stdout, calls)
	case len(calls) == 0:
		warn("no calls to show")
		return nil
	case more:
		defer warn(fmt.Sprintf("these are the latest %d; --limit 0 shows all", len(calls)))
	}
	return printTable(auditRows(calls))
}

// auditRows escapes line breaks and control characters, so that nothing of a command is hidden.
func auditRows(calls []auditedCall) [][]string {
	const decisionWidth = 40
	rows := [][]string{{"TIME", "USER", "MODEL", "SESSION", "EFFECT", "DECISION", "OUTCOME", "CALL"}}
	for _, c := range calls {
		decision := c.Decision
		if why := strings.TrimSpace(c.By + " " + c.Rule); why != "" {
			decision += " (" + cells.Cut(label.Path(why), decisionWidth) + ")"
		}
		row := []string{c.Time.Local().Format(time.DateTime), c.User, c.Model, c.Session, c.Effect, decision, c.Outcome, c.Tool + " " + c.Subject}
		for i, cell := range row {
			row[i] = cmp.Or(label.Path(strings.TrimSpace(cell)), "-")
		}
		rows = append(rows, row)
	}
	return rows
}

var (
	auditEffects   = []string{"read", "write", "risky"}
	auditDecisions = []string{"allowed", "denied"}
	auditOutcomes  = []string{"ok", "error", "invalid", "refused", "denied", "skipped", "unknown", "continued"}
)

// auditFilter holds the flags that choose entries. An empty one lets all through.
type auditFilter struct {
	session, task, workspace, tool, text string
	effect, decision, outcome            string
	period
	limit int

	from, to time.Time
}

func (f *auditFilter) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.session, "session", "", "only the session whose `ID` starts so, removed or not")
	flags.StringVar(&f.task, "task", "", "only the task whose `ID` starts so")
	flags.StringVarP(&f.workspace, "workspace", "C", "", "only the calls made in `DIR`")
	flags.StringVar(&f.tool, "tool", "", "only the tool with this `NAME`, or undo or redo")
	flags.StringVar(&f.text, "match", "", "only calls whose path or command has this `TEXT`")
	flags.StringVar(&f.effect, "effect", "", "only this `EFFECT`")
	flags.StringVar(&f.decision, "decision", "", "only this `DECISION`")
	flags.StringVar(&f.outcome, "outcome", "", "only this `OUTCOME`")
	f.period.addFlags(flags)
	flags.IntVarP(&f.limit, "limit", "n", 0, "only the latest `N`; 0 is all (default: 50, or all with --json)")
}

// resolve checks the flags, and turns the folder and the period into the form that entries have.
func (f *auditFilter) resolve(cmd *cobra.Command) (err error) {
	for name, choices := range map[string][]string{"effect": auditEffects, "decision": auditDecisions, "outcome": auditOutcomes} {
		if flag := cmd.Flag(name); flag.Changed && !slices.Contains(choices, flag.Value.String()) {
			return usagef("there is no %s %q; use one of %s", name, flag.Value, strings.Join(choices, ", "))
		}
	}
	if f.limit < 0 {
		return usagef("--limit must be 0 or more")
	}
	if f.workspace, err = resolvePastFolder(f.workspace); err == nil {
		f.from, f.to, err = f.bounds()
	}
	return err
}

func (f *auditFilter) passes(e audit.Entry) bool {
	is := func(wanted, value string) bool { return wanted == "" || wanted == value }
	return strings.HasPrefix(e.Session, f.session) && strings.HasPrefix(e.Task, f.task) && strings.Contains(e.Subject, f.text) &&
		is(f.workspace, e.Workspace) && is(f.tool, e.Tool) && is(f.effect, e.Effect) && is(f.decision, e.Decision) && is(f.outcome, e.Outcome) &&
		!e.Time.Before(f.from) && (f.to.IsZero() || e.Time.Before(f.to))
}
