package cli

import (
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"agent/reins/ui/internal/eval"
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
	ofOneTask := []string{"approve", "protect", "reveal", "check", "check-output", "expect", "schema"}
	cmd := &cobra.Command{
		Use:   "eval [flags] [TASK...]",
		Short: "Measure how many tasks a model finishes on this machine",
		Long:  evalHelp,
		Example: `  reins eval --model qwen3:8b
  reins eval --model qwen3:8b --bare
  reins eval --tasks ./my-tasks --json > results.json`,
		RunE: func(cmd *cobra.Command, names []string) (err error) {
			if i := slices.IndexFunc(ofOneTask, cmd.Flags().Changed); i >= 0 {
				return usagef("--%s does not apply to `reins eval`, where each task has its own check and nothing asks; leave it out", ofOneTask[i])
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
	for _, name := range ofOneTask {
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
	for _, warning := range t.Warnings {
		warn(warning)
	}
	if err := settleModel(cmd.Context(), &t.Engine.Model); err != nil {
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
