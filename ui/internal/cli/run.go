package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"agent/reins/engine"
	"agent/reins/store/journal"
	"agent/reins/ui/internal/config"
	"agent/reins/ui/internal/detach"
	"agent/reins/ui/internal/plain"
)

func runCommand() *cobra.Command {
	var options taskOptions
	var asJSON, detached bool
	cmd := &cobra.Command{
		Use:   "run [flags] PROMPT",
		Short: "Do one task with no console, for scripts and pipes",
		Long: `Do one task with no console. Piped input is added to the prompt.

The answer, or the report of an unfinished task, goes to stdout, and progress to stderr.
A last line on stderr gives the evidence: the files changed, the last command and the checks.
There is no one to ask, so a call that needs approval is denied unless --approve allows it.

With --detach, reins prints the session's ID and returns, and the task runs on with no terminal.
It then waits for approval, which "reins tasks" or the dashboard gives.

Exit status: 0 completed, 1 failed, 2 wrong usage or config, 3 paused by a budget, a guard
or a change that was not made, 130 interrupted. A paused or interrupted task goes on with -c.`,
		Example: `  reins run "what does this project do?"
  git diff | reins run "write a commit message"
  reins run --approve all --check "go test ./..." "make the tests pass"
  reins run --schema todo.schema.json "list the TODOs" | jq .
  reins run -c --json`,
		RunE: options.withTarget(func(cmd *cobra.Command, t target, words []string) error {
			prompt, err := promptFor(cmd.Context(), t, strings.Join(words, " "))
			switch {
			case err != nil:
				return err
			case detached:
				return runDetached(detach.Job{Flags: flagsOf(cmd), Workspace: t.workspace, Session: t.session, Prompt: prompt}, asJSON)
			}
			return run(cmd.Context(), t, prompt, printerFor(asJSON))
		}),
	}
	options.addSessionFlags(cmd)
	options.addSettingFlags(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print each event as a line of JSON, ending with the result")
	cmd.Flags().BoolVar(&detached, "detach", false, "print the session's ID and return; the task runs on")
	return cmd
}

func printerFor(asJSON bool) plain.Printer {
	if asJSON {
		return plain.JSON(os.Stdout)
	}
	return plain.Text(os.Stdout, os.Stderr)
}

// promptFor joins the typed words and the piped input, and refuses what cannot start a task.
func promptFor(ctx context.Context, t target, typed string) (string, error) {
	warn(t.Warnings...)
	prompt, err := withPipedInput(ctx, typed, t.Engine.Budget.Time)
	if err != nil {
		return "", err
	}
	if prompt == "" && t.session == "" {
		return "", usagef(`no prompt; give one, as in: reins run "explain this project"`)
	}
	if words := strings.Fields(typed); len(words) > 0 && strings.HasPrefix(words[0], "/") && !exists(words[0]) {
		if err := checkSkillName(t, words[0][1:]); err != nil { // the task would run without its instructions and checks
			return "", err
		}
		if prompt == words[0] && isSlashCommand(prompt[1:]) && !slices.Contains(ownCommands(t), prompt[1:]) { // the model would guess at it
			return "", usagef("%s works only in the console; `reins help` lists the commands for a shell", prompt)
		}
	}
	return prompt, nil
}

func run(ctx context.Context, t target, prompt string, printer plain.Printer) error {
	model := &t.Engine.Model
	if err := resolveModel(ctx, model); err != nil {
		return err
	}
	warn(t.Unpriced()...)
	result, err := runTask(ctx, t, prompt, printer)
	switch {
	case result.Ending == nil:
		return notStarted(err, t.session)
	case result.State == journal.Completed:
		if err := config.RememberModel(model.BaseURL, model.Name); err != nil {
			warn(err.Error())
		}
		return err
	default:
		return exit{statusOf(result), err}
	}
}

// notStarted words the reason why a session did not take a message.
func notStarted(err error, session string) error {
	switch {
	case errors.Is(err, engine.ErrNothingToResume):
		return usagef("session %s has no unfinished task; give a prompt to carry it on", session)
	case errors.Is(err, engine.ErrTooLong), errors.As(err, &engine.AttachmentError{}):
		return usage(err)
	}
	return err
}

func runTask(ctx context.Context, t target, prompt string, printer plain.Printer) (result plain.Event, err error) {
	t.Engine.Unattended = true
	err = withClient(t.Engine, func(client engine.Client) error {
		session, err := t.open(client)
		if err == nil {
			result, err = plain.Run(ctx, session, prompt, printer)
		}
		return err
	})
	return result, err
}

// statusOf returns the exit status for a task that did not complete.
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

// withPipedInput returns the prompt followed by stdin, unless that is a terminal. It waits no longer than a limit that is not 0.
func withPipedInput(ctx context.Context, typed string, limit time.Duration) (string, error) {
	if limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, limit)
		defer cancel()
	}
	var piped string
	if info, err := os.Stdin.Stat(); err == nil && info.Mode()&os.ModeCharDevice == 0 {
		if piped, err = readStdin(ctx); errors.Is(err, context.DeadlineExceeded) {
			return "", usagef("the piped input did not end within the time limit of %v; if there is none, add < %s", limit, os.DevNull)
		} else if err != nil {
			return "", err
		}
	}
	var parts []string
	for _, part := range []string{typed, piped} {
		if strings.TrimSpace(part) != "" {
			parts = append(parts, part)
		}
	}
	prompt := strings.Join(parts, "\n\n")
	if max(len(prompt), len(piped)) > engine.MaxMessage {
		return "", usagef("the prompt and piped input are over %d KB; save the text to a file, and name that in the prompt", engine.MaxMessage>>10)
	}
	if strings.Contains(piped, "\ufffd") {
		warn("some of the piped input is not UTF-8 and was replaced; iconv can convert it first")
	}
	return strings.TrimRight(strings.ReplaceAll(prompt, "\r\n", "\n"), "\n"), nil
}

// readStdin stops just past the longest message, or when ctx ends.
func readStdin(ctx context.Context) (string, error) {
	var text []byte
	done := make(chan error, 1)
	go func() {
		decoded := transform.NewReader(os.Stdin, unicode.BOMOverride(unicode.UTF8.NewDecoder()))
		var err error
		text, err = io.ReadAll(io.LimitReader(decoded, engine.MaxMessage+1))
		done <- err
	}()
	// Some callers leave a pipe open with nothing to send, which would look like a hang.
	defer time.AfterFunc(3*time.Second, func() { warn("waiting for piped input to end; if there is none, add < " + os.DevNull) }).Stop()
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case err := <-done:
		if err != nil {
			return "", fmt.Errorf("cannot read the piped input: %w", err)
		}
		return string(text), nil
	}
}
