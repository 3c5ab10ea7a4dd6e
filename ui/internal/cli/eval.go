package cli

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/eval"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/plain"
	"agent/reins/ui/internal/spelling"
)

const evalHelp = `Have the model try a set of tasks, and report how many it finishes. Each runs in a scratch
folder, with its commands in the sandbox, and is judged by a check that the model cannot see.
Your sessions and memory stay untouched. The same command carries on an interrupted run.

With no TASK, it tries them all: reins' own, or those in --tasks. A task is a folder with its
starting files in files/, any files that its check needs in check/, and a task.toml:

  prompt = "Raise the timeout to 90."
  steps = 2                  # what it should take; it gets twice that and 8 more rounds
  needs = ["python3"]        # it is skipped without these programs
  context = 4096             # a window of its own

  [check]                    # patterns are regular expressions
  answer.has = ['\b90\b']    # also: answer.lacks
  files."app.yaml".has = ['timeout: 90']
  may_change = ["app.yaml"]  # files or folders; other starting files must stay as they are
  gone = ["old.yaml"]
  command = "python3 verify.py"`

func evalCommand() *cobra.Command {
	var options taskOptions
	var run eval.Run
	var folder string
	var asJSON, list bool
	unusedFlags := []string{"approve", "allow", "protect", "reveal", "check", "check-output", "expect", "schema", "plan", "add-dir"}
	cmd := &cobra.Command{
		Use:   "eval [flags] [TASK...]",
		Short: "Measure how many tasks a model finishes on this machine",
		Long:  evalHelp,
		Example: `  reins eval --model qwen3:8b
  reins eval --model qwen3:8b --bare
  reins eval --tasks ./my-tasks --json > results.json`,
		RunE: func(cmd *cobra.Command, names []string) (err error) {
			if i := slices.IndexFunc(unusedFlags, cmd.Flags().Changed); i >= 0 {
				return usagef("--%s does not apply to `reins eval`, where each task has its own check and nothing asks; leave it out", unusedFlags[i])
			}
			if folder == "" && cmd.Flags().Changed("tasks") {
				return usagef("--tasks is empty; give it a folder, or leave it out for reins' own")
			}
			if run.Tasks, err = evalTasks(folder, names); err != nil {
				return usage(err)
			}
			if list && asJSON {
				return usagef("--json is for a report, and --list prints a table; give one of them")
			} else if list {
				return listEvalTasks(run.Tasks)
			}
			return evaluate(cmd, options, run, asJSON)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&folder, "tasks", "", "try the tasks in `DIR`, in place of reins' own")
	flags.BoolVar(&list, "list", false, "list the tasks, and run none")
	flags.BoolVar(&run.Bare, "bare", false, "a plain native loop, with no guidance, repair, hints or checks")
	flags.BoolVar(&run.Fresh, "fresh", false, "start again, in place of carrying on an interrupted run")
	flags.BoolVar(&asJSON, "json", false, "print the report as JSON")
	options.addSettingFlags(cmd)
	for _, name := range unusedFlags {
		_ = flags.MarkHidden(name) // it has just been added
	}
	return cmd
}

func evalTasks(folder string, names []string) (tasks []eval.Task, err error) {
	if folder == "" {
		tasks, err = eval.Builtin()
	} else {
		tasks, err = eval.Load(folder)
	}
	if err != nil || len(names) == 0 {
		return tasks, err
	}
	var known []string
	for _, task := range tasks {
		known = append(known, task.Name)
	}
	for _, name := range names {
		if slices.Contains(known, name) {
			continue
		}
		if near := spelling.Nearest(name, known); near != "" {
			return nil, fmt.Errorf("no task %q; did you mean %s?", name, near)
		}
		return nil, fmt.Errorf("no task %q; --list shows them, and --tasks takes a folder of your own", name)
	}
	return slices.DeleteFunc(tasks, func(task eval.Task) bool { return !slices.Contains(names, task.Name) }), nil
}

func evaluate(cmd *cobra.Command, options taskOptions, run eval.Run, asJSON bool) error {
	t, err := findTarget(cmd, options)
	if err != nil {
		return err
	}
	warn(t.Warnings...)
	if err := resolveModel(cmd.Context(), &t.Engine.Model); err != nil {
		return err
	}
	table := newEvalTable(run.Tasks, asJSON)
	run.Config, run.Version, run.OnRound, run.OnResult = t.Engine, buildVersion(), table.progress, table.row
	report, err := run.Do(cmd.Context())
	table.clearProgress()
	switch {
	case cmd.Context().Err() != nil:
		return exit{statusInterrupted, fmt.Errorf("stopped after %d of %d tasks; the same command carries on", len(report.Results), len(run.Tasks))}
	case err != nil:
		return err
	case asJSON:
		return plain.WriteJSON(os.Stdout, report)
	}
	return printEvalScores(report)
}

// evalTable prints a row for each task as it ends, above a progress bar if someone is watching.
type evalTable struct {
	out       io.Writer
	tasks     int
	nameWidth int
	rows      int
	bar       string // as it stands on the screen
}

func newEvalTable(tasks []eval.Task, asJSON bool) *evalTable {
	t := &evalTable{out: os.Stdout, tasks: len(tasks), nameWidth: len("TASK")}
	if asJSON {
		t.out = os.Stderr
	}
	for _, task := range tasks {
		t.nameWidth = max(t.nameWidth, cells.Width(cells.Line(task.Name)))
	}
	return t
}

func (t *evalTable) progress(done int, task string, round int) {
	const barCells = 20
	width, _, err := term.GetSize(os.Stderr.Fd())
	if err != nil { // not a terminal
		return
	}
	full := barCells * done / t.tasks
	bar := fmt.Sprintf("%s%s %d/%d  %s, round %d", strings.Repeat("▰", full), strings.Repeat("▱", barCells-full), done, t.tasks, cells.Line(task), round+1)
	if bar = cells.Cut(bar, width-1); bar != t.bar {
		t.clearProgress()
		t.bar = bar
		fmt.Fprint(os.Stderr, bar)
	}
}

func (t *evalTable) clearProgress() {
	if t.bar != "" {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
	}
	t.bar = ""
}

func (t *evalTable) row(r eval.Result, earlier bool) {
	const columns = "%s %s  %6s  %6s  %7s  %s"
	t.clearProgress()
	if t.rows++; t.rows == 1 {
		fmt.Fprintf(t.out, columns+"\n", " ", cells.Pad("TASK", t.nameWidth), "ROUNDS", "TOKENS", "TIME", "NOTE")
	}
	mark, note := "✗", r.Fault
	switch {
	case r.Skipped != "":
		mark, note = "-", "skipped: "+r.Skipped
	case r.Passed:
		mark = "✓"
	case r.FalseClaim:
		note = "false claim: " + note
	}
	if earlier {
		note = "(earlier) " + note
	}
	line := fmt.Sprintf(columns, mark, cells.Pad(cells.Line(r.Task), t.nameWidth), strconv.Itoa(r.Rounds), label.Count(r.Tokens), clock(r.Seconds), cells.Cut(cells.Line(note), 100))
	fmt.Fprintln(t.out, strings.TrimSpace(line))
}

func printEvalScores(report eval.Report) error {
	rows := [][]string{{cells.Line(report.Model), "PASSED", "95% INTERVAL", "FALSE CLAIMS", "ROUNDS", "TOKENS", "TIME"}}
	add := func(name string, s eval.Score) {
		rows = append(rows, []string{
			name, fmt.Sprintf("%d of %d", s.Passed, s.Tasks), fmt.Sprintf("%.0f–%.0f%%", 100*s.Low, 100*s.High),
			strconv.Itoa(s.FalseClaims), strconv.Itoa(s.Rounds), label.Count(s.Tokens), clock(s.Seconds),
		})
	}
	add("all", report.All)
	if report.Short.Tasks > 0 && report.Short.Tasks < report.All.Tasks {
		add("up to 5 steps", report.Short)
	}
	if report.HeldOut.Tasks > 0 {
		add("held out", report.HeldOut)
	}
	fmt.Println()
	if err := printTable(rows); err != nil {
		return err
	}
	_, err := fmt.Printf("\nTo read the transcripts, run `reins sessions` with REINS_HOME=%s\n", cells.Line(report.Home))
	return err
}

func listEvalTasks(tasks []eval.Task) error {
	rows := [][]string{{"TASK", "STEPS", "PROMPT"}}
	for _, task := range tasks {
		rows = append(rows, []string{cells.Line(task.Name), strconv.Itoa(task.Steps), cells.Cut(cells.Line(task.Prompt), 50)})
	}
	return printTable(rows)
}

func clock(seconds float64) string {
	return label.Clock(time.Duration(seconds * float64(time.Second)))
}
