package cli

import (
	"bufio"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	xterm "github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"agent/reins/engine"
	"agent/reins/store"
	"agent/reins/store/journal"
	"agent/reins/themes"
	"agent/reins/ui/internal/config"
	"agent/reins/ui/internal/plain"
	"agent/reins/ui/internal/tui/screens/themepicker"
	"agent/reins/ui/internal/waterfall"
)

const pipeWidth = 80

type traceOptions struct {
	folder, id  string
	round       int
	all, asJSON bool
}

func traceCommand() *cobra.Command {
	var options traceOptions
	cmd := &cobra.Command{
		Use:   "trace [flags] [ID]",
		Short: "Show where a task's time and tokens went",
		Long: `Draw a task as a waterfall of model time, tool time and waiting, with its tokens, repairs, guards and checks.

It shows this folder's latest task, or else the latest anywhere. ID names a task, or a session for its latest task;
the first few characters are enough. The middle of a long task is folded, and pauses take no room.`,
		Example: `  reins trace
  reins trace 3f9a --all | less
  reins trace --round 2
  reins trace --json | jq 'select(.type == "tool")'`,
		Args: takes(0, 1, "one ID at most"),
		RunE: func(cmd *cobra.Command, words []string) error {
			if options.id = strings.Join(words, ""); len(words) == 1 && options.id == "" {
				return usagef("the ID is empty; `reins sessions` lists them")
			}
			if cmd.Flags().Changed("round") && options.round < 1 {
				return usagef("--round counts from 1")
			}
			return withStore(options.trace)
		},
	}
	cmd.Flags().IntVar(&options.round, "round", 0, "show what the model saw and said in round `N`")
	cmd.Flags().BoolVarP(&options.all, "all", "a", false, "fold no rounds, and show every change of state")
	cmd.Flags().BoolVar(&options.asJSON, "json", false, "print each step, or the round, as a line of JSON")
	cmd.Flags().StringVarP(&options.folder, "workspace", "C", "", "take the latest task in `DIR`, not the current folder")
	return cmd
}

func (o traceOptions) trace(stored *store.Store) error {
	task, err := o.task(stored)
	if err != nil {
		return err
	}
	events, _, err := stored.Events(task.Session, 0)
	if errors.Is(err, store.ErrBadTail) {
		warn(fmt.Sprintf("%v; the trace ends there", err))
	} else if err != nil {
		return err
	}
	out := bufio.NewWriter(os.Stdout) // it keeps the first fault in writing, for Flush
	switch {
	case o.round > 0:
		err = o.printRound(out, events, task)
	case o.asJSON:
		for _, step := range engine.Trace(events, task) {
			_ = plain.WriteJSON(out, step)
		}
	default:
		theme, width := traceLook(task.Workspace)
		_, _ = out.WriteString(waterfall.Draw(theme, width, task, engine.Trace(events, task), o.all))
	}
	if err != nil {
		return err
	}
	return out.Flush()
}

func (o traceOptions) printRound(out *bufio.Writer, events []journal.Event, task journal.Summary) error {
	round, err := engine.TraceRound(events, task.Task, o.round)
	switch {
	case errors.Is(err, engine.ErrNoSuchRound):
		return usagef("task %.8s has no round %d; it has %d", task.Task, o.round, task.Spent.Rounds)
	case err != nil:
		return err
	case o.asJSON:
		return plain.WriteJSON(out, round)
	}
	theme, width := traceLook(task.Workspace)
	_, err = out.WriteString(waterfall.Round(theme, width, round))
	return err
}

func (o traceOptions) task(stored *store.Store) (task journal.Summary, err error) {
	if o.id != "" {
		return taskWithID(stored, o.id)
	}
	workspace, err := resolveWorkspace(o.folder)
	if err != nil {
		return task, err
	}
	rows, err := stored.Recent(workspace, -1)
	if i := slices.IndexFunc(rows, func(row journal.Summary) bool { return row.Task != "" }); i >= 0 { // a new fork has none
		return rows[i], err
	}
	if err == nil && o.folder != "" {
		return task, usagef("no task has run in %s; `reins sessions` lists those of every folder", workspace)
	}
	if err == nil {
		rows, err = stored.Tasks(1)
	}
	if err != nil {
		return task, err
	}
	if len(rows) == 0 {
		return task, usagef(`there is no task to trace yet; start one, as in: reins run "explain this project"`)
	}
	return rows[0], nil
}

func taskWithID(stored *store.Store, start string) (journal.Summary, error) {
	session, task, err := sessionOrTask(stored, start)
	if err != nil {
		return journal.Summary{}, err
	}
	rows, err := stored.Tasks(math.MaxInt)
	if i := slices.IndexFunc(rows, func(row journal.Summary) bool { return row.Session == session && (task == "" || row.Task == task) }); i >= 0 {
		return rows[i], err
	}
	if err == nil {
		err = usagef("session %s has no task of its own yet", session)
	}
	return journal.Summary{}, err
}

// traceLook does without a broken config, since a trace may be what shows how it broke.
func traceLook(workspace string) (theme *themes.Theme, width int) {
	width, _, err := xterm.GetSize(os.Stdout.Fd())
	if err != nil || width == 0 {
		return new(themes.Theme), pipeWidth
	}
	settings, err := config.Load(config.Sources{Workspace: workspace})
	if err == nil {
		theme, err = themepicker.Choose(&settings)
	}
	if err != nil {
		return new(themes.Theme), width
	}
	return theme, width
}
