package cli

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"agent/reins/engine"
	"agent/reins/engine/host"
	"agent/reins/store/journal"
	"agent/reins/ui/internal/config"
	"agent/reins/ui/internal/plain"
)

func runCommand() *cobra.Command {
	var options taskOptions
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "run [flags] PROMPT",
		Short: "Do one task with no console, for scripts and pipes",
		Long: `Do one task with no console. Piped input is added to the prompt.

The answer, or the report of an unfinished task, goes to stdout, and progress to stderr.
A last line on stderr gives the evidence: the files changed, the last command and the checks.
There is no one to ask, so a call that needs approval is denied unless --approve allows it.

Exit status: 0 completed, 1 failed, 2 wrong usage or config, 3 paused by a budget or a guard,
130 interrupted. A paused or interrupted task goes on with -c.`,
		Example: `  reins run "what does this project do?"
  git diff | reins run "write a commit message"
  reins run --approve all --check "go test ./..." "make the tests pass"
  reins run --schema todo.schema.json "list the TODOs" | jq .
  reins run -c --json`,
		RunE: func(cmd *cobra.Command, words []string) error {
			t, err := findTarget(cmd, options)
			if err != nil {
				return err
			}
			printer := plain.Text(os.Stdout, os.Stderr)
			if asJSON {
				printer = plain.JSON(os.Stdout)
			}
			return run(cmd.Context(), t, strings.Join(words, " "), printer)
		},
	}
	options.addSessionFlags(cmd)
	options.addSettingFlags(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print each event as a line of JSON, ending with the result")
	return cmd
}

func run(ctx context.Context, t target, typed string, printer plain.Printer) error {
	for _, warning := range t.Warnings {
		warn(warning)
	}
	prompt, err := withPipedInput(ctx, typed)
	if err != nil {
		return err
	}
	if prompt == "" && t.session == "" {
		return usagef(`no prompt; give one, as in: reins run "explain this project"`)
	}
	if words := strings.Fields(typed); len(words) > 0 && strings.HasPrefix(words[0], "/") && !exists(words[0]) {
		if doubt := doubtOfSkill(t, words[0][1:]); doubt != "" { // the task would run without its instructions and checks
			return usagef("%s", doubt)
		}
	}
	model := &t.Engine.Model
	if err := settleModel(ctx, model); err != nil {
		return err
	}
	for _, warning := range t.Unpriced() {
		warn(warning)
	}
	result, err := runTask(ctx, t, prompt, printer)
	switch {
	case errors.Is(err, engine.ErrNothingToResume):
		return usagef("session %s has no unfinished task; give a prompt to carry it on", t.session)
	case errors.Is(err, engine.ErrTooLong):
		return usage(err)
	case result.Ending == nil:
		return err
	case result.State == journal.Completed:
		if err := config.RememberModel(model.BaseURL, model.Name); err != nil {
			warn(err.Error())
		}
		return err
	default:
		return exit{statusOf(result), err}
	}
}

func runTask(ctx context.Context, t target, prompt string, printer plain.Printer) (result plain.Event, err error) {
	t.Engine.Unattended = true
	e, err := host.New(t.Engine)
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, e.Close()) }()
	session, err := t.open(e)
	if err != nil {
		return result, err
	}
	return plain.Run(ctx, session, prompt, printer)
}

// statusOf takes the result of a task that stopped short.
func statusOf(result plain.Event) int {
	switch {
	case result.State != journal.Paused, result.Reason == journal.ServerFault, result.Reason == journal.StoreFault, result.Reason == journal.OwnFault:
		return statusFailed
	case result.Reason == journal.Interrupted:
		return statusInterrupted
	default:
		return statusPaused
	}
}
