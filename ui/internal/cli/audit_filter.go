package cli

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"agent/reins/store/audit"
)

var (
	auditEffects   = []string{"read", "write", "risky"}
	auditDecisions = []string{"allowed", "denied"}
	auditOutcomes  = []string{"ok", "error", "invalid", "refused", "denied", "skipped", "unknown", "continued"}
)

// auditFilter holds the flags that choose entries. An empty one lets all through.
type auditFilter struct {
	session, task, workspace, tool, text string
	effect, decision, outcome            string
	since, until                         string
	limit                                int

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
	flags.StringVar(&f.since, "since", "", "only from this `AGE` or date on, such as 2h, 7d or 2026-01-31")
	flags.StringVar(&f.until, "until", "", "only before this `AGE` or date")
	flags.IntVarP(&f.limit, "limit", "n", 0, "only the latest `N`; 0 is all (default: 50, or all with --json)")
}

// settle checks the flags, and works out what they stand for.
func (f *auditFilter) settle(cmd *cobra.Command) (err error) {
	for name, choices := range map[string][]string{"effect": auditEffects, "decision": auditDecisions, "outcome": auditOutcomes} {
		if flag := cmd.Flag(name); flag.Changed && !slices.Contains(choices, flag.Value.String()) {
			return usagef("there is no %s %q; use one of %s", name, flag.Value, strings.Join(choices, ", "))
		}
	}
	if f.limit < 0 {
		return usagef("--limit must be 0 or more")
	}
	if f.workspace != "" {
		if folder, gone := resolveFolder(f.workspace); gone == nil {
			f.workspace = folder
		} else if f.workspace, err = filepath.Abs(f.workspace); err != nil { // the audit outlives folders too
			return err
		}
	}
	if f.since != "" {
		f.from, err = pastTime("--since", f.since)
	}
	if f.until != "" && err == nil {
		f.to, err = pastTime("--until", f.until)
	}
	return err
}

func (f *auditFilter) passes(e audit.Entry) bool {
	is := func(wanted, value string) bool { return wanted == "" || wanted == value }
	return strings.HasPrefix(e.Session, f.session) && strings.HasPrefix(e.Task, f.task) && strings.Contains(e.Subject, f.text) &&
		is(f.workspace, e.Workspace) && is(f.tool, e.Tool) && is(f.effect, e.Effect) && is(f.decision, e.Decision) && is(f.outcome, e.Outcome) &&
		!e.Time.Before(f.from) && (f.to.IsZero() || e.Time.Before(f.to))
}
