package tools

import (
	"context"
	_ "embed" // for the description
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"agent/reins/tools/shell"
)

//go:embed shell.md
var shellDescription string

const (
	maxCommand = 100_000 // bytes; Linux allows a little more in one argument
	maxSeconds = 30 * 60 // for a timeout that the model chooses, unless the user's is longer
)

type shellArguments struct {
	Command string `json:"command" jsonschema:"The command"`
	Timeout int    `json:"timeout,omitempty" jsonschema:"Seconds to allow, for a slow command"`
}

func prepareShell(ctx context.Context, env Env, args shellArguments) (Action, error) {
	switch {
	case strings.TrimSpace(args.Command) == "":
		return Action{}, errors.New("command is empty. Give the command to run.")
	case len(args.Command) > maxCommand || strings.Contains(args.Command, "\x00"):
		return Action{}, fmt.Errorf("command must be text of at most %d bytes. Put long text in a file with write_file.", maxCommand)
	case args.Timeout < 0:
		return Action{}, errors.New("timeout is in seconds, so it cannot be negative. Leave it out for the default.")
	}
	timeout := env.timeout()
	if args.Timeout > 0 {
		longest := max(maxSeconds, int(timeout.Seconds()))
		timeout = time.Duration(min(args.Timeout, longest)) * time.Second
	}
	command := shell.Classify(ctx, args.Command, env.Workspace, env.Environ)
	action := Action{Effect: Read, Why: command.Risk(), Subject: args.Command, Command: true}
	if action.Why != "" {
		action.Effect = Risky
	}
	action.Run = func(ctx context.Context) Result {
		limited, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		outcome, err := command.Run(limited, env.room())
		switch {
		case err == nil:
			return withVersionedName(exited(outcome), outcome)
		case ctx.Err() != nil:
			return Result{Output: footed(outcome.Output, "Interrupted before the end."), Note: "interrupted", Failed: true}
		case limited.Err() != nil:
			return Result{Note: "timed out", Failed: true, Output: footed(outcome.Output,
				"Timed out after %v and was stopped. If it needs longer, give timeout in seconds, up to %d.", timeout, maxSeconds)}
		}
		return failure("did not start", "The command did not start: %v.", err)
	}
	return action, nil
}

// withVersionedName points from a missing python or pip to python3 or pip3: a small model concludes that there is none.
func withVersionedName(result Result, outcome shell.Outcome) Result {
	const notFound = 127
	before, _, found := strings.Cut(outcome.Output, ": command not found")
	if outcome.Status != notFound || !found {
		return result
	}
	name := before[strings.LastIndexAny(before, " \n")+1:] + "3"
	if _, err := exec.LookPath(name); err == nil {
		result.Output = footed(result.Output, "%s is installed: run that instead.", name)
	}
	return result
}

func exited(outcome shell.Outcome) Result {
	result := Result{Output: outcome.Output, Note: fmt.Sprintf("exit %d", outcome.Status), Failed: outcome.Status != 0}
	switch {
	case result.Failed:
		result.Output = footed(result.Output, "Exit status %d.", outcome.Status)
	case strings.TrimSpace(result.Output) == "":
		result.Output = footed("", "Done, with no output.")
	}
	if outcome.Stragglers {
		result.Output = footed(result.Output, "What it left in the background was stopped. Start a server and use it in one command.")
	}
	return result
}
