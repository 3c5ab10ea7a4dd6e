package tools

import (
	"context"
	_ "embed" // for the description
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"agent/reins/tools/internal/sandbox"
	"agent/reins/tools/shell"
)

//go:embed shell.md
var shellDescription string

const (
	maxCommand = 100_000 // bytes; Linux allows a little more in one argument
	maxSeconds = 30 * 60 // for a timeout that the model chooses, unless the user's is longer

	blockedNote = "The sandbox may be why: it blocks sudo, and writing outside the workspace and temp folders."
)

type shellArguments struct {
	Command    string `json:"command"`
	Timeout    int    `json:"timeout,omitempty" jsonschema:"Seconds, if slow"`
	Background bool   `json:"background,omitempty" jsonschema:"Only for a server or long build"`
}

// shellCall is a command as it will run.
type shellCall struct {
	shellArguments
	env     Env
	command shell.Command
	limits  *sandbox.Limits // nil outside the sandbox
}

func prepareShell(ctx context.Context, env Env, args shellArguments) (Action, error) {
	switch {
	case strings.TrimSpace(args.Command) == "":
		return Action{}, errors.New("command is empty. Give the command to run.")
	case len(args.Command) > maxCommand || strings.Contains(args.Command, "\x00"):
		return Action{}, fmt.Errorf("command must be text of at most %d bytes. Put long text in a file with write_file.", maxCommand)
	case args.Timeout < 0:
		return Action{}, errors.New("timeout is in seconds, so it cannot be negative. Leave it out for the default.")
	case args.Background && env.Shells == nil:
		return Action{}, errors.New("Nothing can run in the background outside a session. Leave background out.")
	}
	if numbers := jobsToKill(args.Command); numbers != nil && env.Shells != nil {
		return env.Shells.killing(args.Command, numbers), nil
	}
	text := args.Command
	if args.Background && endsDetached(text) {
		text += "\nwait" // or the job would be over at once
	}
	call := shellCall{shellArguments: args, env: env, command: shell.Classify(ctx, text, env.Workspace, env.Environ)}
	var err error
	if call.limits, err = env.limits(call.command.Risk() == ""); err != nil {
		return Action{}, err
	}
	return call.action(), nil
}

func endsDetached(command string) bool {
	command = strings.TrimSpace(command)
	return strings.HasSuffix(command, "&") && !strings.HasSuffix(command, `\&`) && !strings.HasSuffix(command, "&&")
}

func (c shellCall) action() Action {
	action := Action{Effect: Read, Why: c.command.Risk(), Subject: c.Command, Command: true, Sandboxed: c.limits != nil, Run: c.run}
	if action.Why != "" {
		action.Effect = Risky
	}
	if c.Background {
		action.Run = c.runInBackground
	}
	return action
}

// outside is the same call with no sandbox.
func (c shellCall) outside() *Action {
	c.limits = nil
	return escaping(c.action())
}

func escaping(action Action) *Action {
	action.Why, action.Escapes = "the sandbox may be why it failed", true
	return &action
}

func (c shellCall) longest() int { return max(maxSeconds, int(c.env.timeout().Seconds())) }

func (c shellCall) timeout() time.Duration {
	if c.Timeout == 0 {
		return c.env.timeout()
	}
	return time.Duration(min(c.Timeout, c.longest())) * time.Second
}

func (c shellCall) run(ctx context.Context) Result {
	limited, cancel := context.WithTimeout(ctx, c.timeout())
	defer cancel()
	outcome, err := c.env.runInFront(limited, c.command, c.limits)
	return c.result(ctx, outcome, err)
}

func (c shellCall) result(ctx context.Context, outcome Outcome, err error) Result {
	result := Result{Kept: outcome.kept, Failed: true}
	switch {
	case err == nil:
		return c.exited(outcome)
	case ctx.Err() != nil || errors.Is(err, context.Canceled):
		result.Note, result.Output = "interrupted", footed(outcome.Output, "Interrupted before the end.")
	case errors.Is(err, context.DeadlineExceeded):
		result.Note, result.Output = "timed out", footed(outcome.Output,
			"Timed out after %v and was stopped. If it needs longer, give timeout in seconds, up to %d. For a server, set background to true.",
			c.timeout(), c.longest())
		result.Needs = []string{"timeout", "background"}
	default:
		return failure("did not start", "The command did not start: %v.", err)
	}
	return result
}

func (outcome Outcome) result() Result {
	result := Result{Output: outcome.Output, Note: fmt.Sprintf("exit %d", outcome.Status), Failed: outcome.Status != 0, ExitCode: &outcome.Status, Kept: outcome.kept}
	switch result.Silent = strings.TrimSpace(result.Output) == ""; {
	case result.Failed:
		result.Output = footed(result.Output, "Exit status %d.", outcome.Status)
	case result.Silent:
		result.Output = footed("", "Done, with no output.")
	}
	if outcome.Blocked {
		result.Output = footed(result.Output, blockedNote)
	}
	return result
}

func (c shellCall) exited(outcome Outcome) Result {
	result := outcome.result()
	if outcome.Blocked && !c.env.Sandbox.required() {
		result.Next = c.outside()
	}
	if advice := c.advice(outcome); advice != "" {
		result.Output = footed(result.Output, "%s", advice)
	}
	if c.leftRunning(outcome) {
		result.Needs = []string{"background"}
	}
	return result
}

func (c shellCall) leftRunning(outcome Outcome) bool {
	return outcome.stragglers || endsDetached(c.Command) && !c.Background
}

// advice names the next step after a slip that a small model would not see for itself.
func (c shellCall) advice(outcome Outcome) string {
	const notFound = 127
	if before, _, found := strings.Cut(outcome.Output, ": command not found"); found && outcome.Status == notFound {
		name := before[strings.LastIndexAny(before, " \n")+1:] + "3" // from python or pip, it concludes that there is none
		if _, err := exec.LookPath(name); err == nil {
			return name + " is installed: run that instead."
		}
	}
	switch {
	case strings.Contains(outcome.Output, "unexpected EOF while looking for matching"):
		return "A quote in the command is not closed. Send it again, with its quotes in pairs."
	case strings.Contains(outcome.Output, `File "<string>"`) && strings.Contains(outcome.Output, "SyntaxError") && strings.Contains(c.Command, " -c "):
		return "A program does not fit in a command. Put it in a .py file with write_file, and run that."
	case strings.Contains(c.Command, "kill") && strings.Contains(outcome.Output, ": no such job"):
		return "To stop a background command, run kill and its number alone, such as: kill %1"
	case c.leftRunning(outcome):
		return "What it left in the background was stopped. To keep a command running, leave out the & and set background to true."
	}
	return ""
}
