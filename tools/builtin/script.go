package builtin

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os/exec"
	"slices"

	"agent/reins/tools/internal/jsonutil"

	"agent/reins/tools"
	"agent/reins/tools/command"
	"agent/reins/tools/shell"
)

// Script is a program that takes a call's arguments as JSON on stdin, and prints its result.
type Script struct {
	Command []string
	Environ []string     // besides that of commands
	Effect  tools.Effect // Read gets the workspace read-only
	Source  tools.Source

	// Verify is called just before the script runs, since an approval may take hours. An error stops the call.
	Verify func() error
}

// Prepare returns the action for a call of the script. It runs in the workspace and the sandbox, as a command does.
func (s Script) Prepare(env tools.Env, arguments json.RawMessage) (tools.Action, error) {
	launcher, err := env.Runner().Launcher(s.Effect == tools.Read)
	if err != nil {
		return tools.Action{}, err
	}
	return scriptCall{s, callEnv{Env: env}, arguments, launcher}.action(), nil
}

type scriptCall struct {
	Script
	env       callEnv
	arguments json.RawMessage
	launcher  command.Launcher
}

func (c scriptCall) action() tools.Action {
	why := "a script of the " + c.Source.Name + ", sandboxed"
	if !c.launcher.Sandboxed() {
		why = "a script of the " + c.Source.Name + ", not sandboxed"
	}
	subject := string(c.arguments)
	if arguments, err := jsonutil.Decode(subject); err == nil {
		subject = jsonutil.Encode(arguments)
	}
	return tools.Action{Effect: c.Effect, Why: why, Subject: subject, Sandboxed: c.launcher.Sandboxed(), Source: c.Source, Run: c.run}
}

func (c scriptCall) run(ctx context.Context) tools.Result {
	if err := c.Verify(); err != nil {
		return failure("not run", "%v", err)
	}
	limited, cancel := context.WithTimeout(ctx, c.env.timeout())
	defer cancel()
	cmd := exec.Command(c.Command[0], c.Command[1:]...)
	cmd.Dir, cmd.Env = c.env.Workspace, slices.Concat(shell.NonInteractiveEnv(c.env.Environ, c.env.Workspace), c.Environ)
	cmd.Stdin = bytes.NewReader(append(slices.Clip(c.arguments), '\n'))
	outcome, err := c.launcher.Run(limited, cmd)
	switch {
	case ctx.Err() != nil && err != nil:
		return tools.Result{Output: withNote(outcome.Output, "Interrupted before the end."), Note: "interrupted", Kept: outcome.Kept, Failed: true}
	case errors.Is(err, context.DeadlineExceeded):
		return tools.Result{Output: withNote(outcome.Output, "Timed out after %v and was stopped.", c.env.timeout()), Note: "timed out", Kept: outcome.Kept, Failed: true}
	case err != nil:
		return failure("did not start", "The script did not start: %v. Tell the user.", err)
	}
	result := exitResult(outcome)
	if outcome.Blocked && !c.env.Sandbox.Required() {
		c.launcher = c.launcher.WithoutSandbox()
		result.Next = unsandboxedRetry(c.action())
	}
	return result
}
