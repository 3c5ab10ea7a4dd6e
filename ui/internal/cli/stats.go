package cli

import (
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"agent/reins/engine/host"
	"agent/reins/store"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/config"
	"agent/reins/ui/internal/plain"
	"agent/reins/ui/internal/tui/screens/stats"
	"agent/reins/ui/internal/worktree"
)

// statsDays is the period when no flag sets one.
const statsDays = 30

type statsFlags struct {
	period
	workspace, model string
	all, asJSON      bool
}

func statsCommand() *cobra.Command {
	var given statsFlags
	cmd := &cobra.Command{
		Use:   "stats",
		Short: "Show tasks, tokens, cost, speed and tool success by day, model and tool",
		Long: `Show what the stored sessions add up to, by local day, model and tool: the last 30 days of every folder, unless a flag says otherwise.
Removing a session removes its figures. In the console, /stats draws them as charts.

  TASKS, DONE   tasks begun, and completed     WAIT      mean time to the first token
  TOKENS        prompts and completions        OK        the share of tool calls that succeeded
  COST          at model.prices, if set        REPAIRS   calls that reins had to mend
  COMPACT       compactions of the window      STOPS     tasks stopped by a guard, a check or a budget

--json prints one object: total, and the arrays days, models and tools, whose entries are named by day, model or tool.
Each has calls, calls_ok, calls_failed, tool_success (0 to 1) and repairs. All but a tool also have:
  tasks, completed, failed, cancelled, rounds, prompt_tokens, cached_tokens, completion_tokens, cost,
  first_token_seconds, tokens_per_second, garbled, guard_stops, compactions
A mean of nothing is null.`,
		Example: `  reins stats --since 7d -C .
  reins stats --all --model qwen3:8b
  reins stats --since 2026-01-01 --until 2026-02-01 --json | jq .total.cost`,
		Args: noArguments,
		RunE: func(*cobra.Command, []string) error {
			filter, err := given.filter()
			if err != nil {
				return err
			}
			return withStore(func(stored *store.Store) error { return showStats(stored, filter, given.asJSON) })
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	given.addFlags(flags)
	flags.BoolVar(&given.all, "all", false, "all time")
	flags.StringVarP(&given.workspace, "workspace", "C", "", "only the sessions of `DIR` and its worktrees")
	flags.StringVar(&given.model, "model", "", "only the model with this `NAME`")
	flags.BoolVar(&given.asJSON, "json", false, "print a JSON object, as above")
	return cmd
}

func (f statsFlags) filter() (filter stats.Filter, err error) {
	if f.all && f.period != (period{}) {
		return filter, usagef("--all is all time; leave it out to use --since or --until")
	}
	switch filter.From, filter.Until, err = f.bounds(); {
	case err != nil:
		return filter, err
	case f.until != "" && !filter.From.Before(filter.Until):
		return filter, usagef("--since %s is not before --until %s; for one day, give --until the day after", f.since, f.until)
	case !f.all && f.period == (period{}):
		filter.From = stats.LastDays(statsDays, time.Now())
	}
	filter.Model = f.model
	filter.Workspace, err = resolvePastFolder(f.workspace)
	return filter, err
}

func showStats(stored *store.Store, filter stats.Filter, asJSON bool) error {
	report, err := stats.Read(host.History(stored), worktree.In(config.DataDir()), filter)
	switch {
	case err != nil:
		return err
	case filter.Model != "" && len(report.Known) > 0 && !slices.Contains(report.Known, filter.Model):
		warn(cells.Line("no figures for " + filter.Model + " in that period; there are for " + strings.Join(report.Known, ", ")))
	case len(report.Days) > 0 || asJSON:
	case filter.From.IsZero() && filter.Until.IsZero():
		warn("nothing to count; figures come once a task has asked a model")
	default:
		warn("nothing to count in that period; --all looks at all time")
	}
	if asJSON {
		return plain.WriteJSON(os.Stdout, report.Document())
	}
	if len(report.Days) > 0 {
		_, err = io.WriteString(os.Stdout, report.Text())
	}
	return err
}
