package builtin

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"agent/reins/tools"
	"agent/reins/tools/command"
	"agent/reins/tools/shell"
)

const (
	maxCommand = 100_000 // bytes; Linux allows a little more in one argument
	maxSeconds = 30 * 60 // for a timeout that the model chooses, unless the user's is longer
)

type shellArguments struct {
	Command    string `json:"command"`
	Timeout    int    `json:"timeout,omitempty" jsonschema:"Seconds, if slow"`
	Background bool   `json:"background,omitempty" jsonschema:"Only for a server or long build"`
}

// shellCall is a prepared call of the shell tool.
type shellCall struct {
	shellArguments
	env        callEnv
	classified shell.Command
	line       *shell.Line
	launcher   command.Launcher
}

func prepareShell(ctx context.Context, env callEnv, args shellArguments) (tools.Action, error) {
	switch {
	case strings.TrimSpace(args.Command) == "":
		return tools.Action{}, errors.New("command is empty. Give the command to run.")
	case len(args.Command) > maxCommand || strings.Contains(args.Command, "\x00"):
		return tools.Action{}, fmt.Errorf("command must be text of at most %d bytes. Put long text in a file with write_file.", maxCommand)
	case args.Timeout < 0:
		return tools.Action{}, errors.New("timeout is in seconds, so it cannot be negative. Leave it out for the default.")
	case args.Background && env.Session == nil:
		return tools.Action{}, errors.New("Nothing can run in the background outside a session. Leave background out.")
	}
	if numbers := jobsToKill(args.Command); numbers != nil && env.Session != nil {
		return killAction(&env.Session.Jobs, args.Command, numbers), nil
	}
	text, line := args.Command, shell.ReadLine(args.Command)
	if env.Session != nil && line.EndsInBackground() {
		args.Background, text = true, text+"\nwait $! && wait" // or the job would be over at once, and with status 0
		line = shell.ReadLine(text)
	}
	call := shellCall{shellArguments: args, env: env, classified: shell.Classify(ctx, text, env.Workspace, env.Environ, env.Added...), line: line}
	runner := env.Runner()
	runner.Shows = call.line.FileFromHistory()
	var err error
	if call.launcher, err = runner.Launcher(call.classified.Risk() == ""); err != nil {
		return tools.Action{}, err
	}
	return call.action(), nil
}

func (c shellCall) action() tools.Action {
	why := c.classified.Risk()
	action := tools.Action{Effect: riskyIf(why, tools.Read), Why: why, Subject: c.Command, Command: true, Sandboxed: c.launcher.Sandboxed(), Run: c.run}
	if c.Background {
		action.Run = c.runInBackground
	}
	return action
}

// unsandboxedRetry marks an action as the repeat of a failed one outside the sandbox.
func unsandboxedRetry(action tools.Action) *tools.Action {
	action.Why, action.Escapes = "the sandbox may be why it failed", true
	return &action
}

func (c shellCall) maxTimeoutSeconds() int { return max(maxSeconds, int(c.env.timeout().Seconds())) }

func (c shellCall) timeout() time.Duration {
	if c.Timeout == 0 {
		return c.env.timeout()
	}
	return time.Duration(min(c.Timeout, c.maxTimeoutSeconds())) * time.Second
}

func (c shellCall) run(ctx context.Context) tools.Result {
	limited, cancel := context.WithTimeout(ctx, c.timeout())
	defer cancel()
	outcome, err := c.launcher.Run(limited, c.classified.Cmd())
	return c.result(ctx, outcome, err)
}

func (c shellCall) result(ctx context.Context, outcome command.Outcome, err error) tools.Result {
	result := tools.Result{Kept: outcome.Kept, Failed: true}
	switch {
	case err == nil:
		return c.exited(outcome)
	case ctx.Err() != nil || errors.Is(err, context.Canceled):
		result.Note, result.Output = "interrupted", withNote(outcome.Output, "Interrupted before the end.")
	case errors.Is(err, context.DeadlineExceeded):
		result.Note, result.Output = "timed out", withNote(outcome.Output,
			"Timed out after %v and was stopped. If it needs longer, give timeout in seconds, up to %d. For a server, set background to true.",
			c.timeout(), c.maxTimeoutSeconds())
		result.Needs = []string{"timeout", "background"}
	default:
		return failure("did not start", "The command did not start: %v.", err)
	}
	return result
}

// exitResult is the result of a command or a script that ran to its end.
func exitResult(outcome command.Outcome) tools.Result {
	result := tools.Result{Output: outcome.Output, Note: fmt.Sprintf("exit %d", outcome.Status), Failed: outcome.Status != 0, ExitCode: &outcome.Status, Kept: outcome.Kept}
	switch result.Silent = strings.TrimSpace(result.Output) == ""; {
	case result.Failed:
		result.Output = withNote(result.Output, "Exit status %d.", outcome.Status)
	case result.Silent:
		result.Output = withNote("", "Done, with no output.")
	}
	if outcome.Redrawn {
		result.Output = withNote(result.Output, "As in a terminal, text after a carriage return has replaced its line.")
	}
	if outcome.Blocked {
		result.Output = withNote(result.Output, command.BlockedNote)
	}
	return result
}

func (c shellCall) exited(outcome command.Outcome) tools.Result {
	result := exitResult(outcome)
	if outcome.Blocked && !c.env.Sandbox.Required() {
		retry := c
		retry.launcher = c.launcher.WithoutSandbox()
		result.Next = unsandboxedRetry(retry.action())
	}
	if advice := c.advice(outcome); advice != "" {
		result.Output = withNote(result.Output, "%s", advice)
	}
	if outcome.Stragglers {
		result.Needs = []string{"background"}
	}
	return result
}

// advice suggests a fix for some common mistakes that a small model does not find for itself.
func (c shellCall) advice(outcome command.Outcome) string {
	const notFound = 127
	if before, _, found := strings.Cut(outcome.Output, ": command not found"); found && outcome.Status == notFound {
		name := before[strings.LastIndexAny(before, " \n")+1:] + "3" // python3 and pip3, which a model would not try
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
	case outcome.Stragglers:
		return "What it left in the background was stopped. To keep a command running, leave out the & and set background to true."
	case outcome.Status == 0 && c.line.EndsWithSetting():
		return "Each command starts afresh in the workspace, so that folder or environment does not last. Put both in one command, joined by &&."
	}
	return ""
}
