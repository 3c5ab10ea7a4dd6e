package tools

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os/exec"
	"slices"

	"agent/reins/tools/internal/process"
	"agent/reins/tools/internal/sandbox"
	"agent/reins/tools/shell"
)

// Script is a program that takes a call's arguments as JSON on stdin, and prints its result.
type Script struct {
	Command []string
	Environ []string // besides that of commands
	Effect  Effect   // Read gets the workspace read-only
	Source  Source

	// Vouch says why it must not run after all. An approval may take hours, so it is asked at the last moment.
	Vouch func() error
}

// Prepare makes a call of it, which runs in the workspace and the sandbox as a command does.
func (s Script) Prepare(env Env, arguments json.RawMessage) (Action, error) {
	limits, err := env.limits(s.Effect == Read)
	if err != nil {
		return Action{}, err
	}
	return scriptCall{s, env, arguments, limits}.action(), nil
}

type scriptCall struct {
	Script
	env       Env
	arguments json.RawMessage
	limits    *sandbox.Limits // nil outside the sandbox
}

func (c scriptCall) action() Action {
	why := "a script of the " + c.Source.Name + ", sandboxed"
	if c.limits == nil {
		why = "a script of the " + c.Source.Name + ", not sandboxed"
	}
	return Action{Effect: c.Effect, Why: why, Subject: unescaped(c.arguments), Sandboxed: c.limits != nil, Source: c.Source, Run: c.run}
}

func (c scriptCall) run(ctx context.Context) Result {
	if err := c.Vouch(); err != nil {
		return failure("not run", "%v", err)
	}
	limited, cancel := context.WithTimeout(ctx, c.env.timeout())
	defer cancel()
	output, cmd := c.env.newCapture(), exec.Command(c.Command[0], c.Command[1:]...)
	cmd.Dir, cmd.Env = c.env.Workspace, slices.Concat(shell.Unattended(c.env.Environ, c.env.Workspace), c.Environ)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(append(slices.Clip(c.arguments), '\n')), output, output
	exit, err := process.Run(limited, cmd, starter(c.limits))
	output.close("")
	outcome := outcomeOf(exit, c.limits, output)
	switch {
	case ctx.Err() != nil && err != nil:
		return Result{Output: footed(outcome.Output, "Interrupted before the end."), Note: "interrupted", Kept: outcome.kept, Failed: true}
	case errors.Is(err, context.DeadlineExceeded):
		return Result{Output: footed(outcome.Output, "Timed out after %v and was stopped.", c.env.timeout()), Note: "timed out", Kept: outcome.kept, Failed: true}
	case err != nil:
		return failure("did not start", "The script did not start: %v. Tell the user.", err)
	}
	result := outcome.result()
	if outcome.Blocked && !c.env.Sandbox.required() {
		c.limits = nil
		result.Next = escaping(c.action())
	}
	return result
}

// unescaped writes arguments for a person, with < and & as they are.
func unescaped(arguments json.RawMessage) string {
	var value any
	var text bytes.Buffer
	decoder, encoder := json.NewDecoder(bytes.NewReader(arguments)), json.NewEncoder(&text)
	decoder.UseNumber()
	encoder.SetEscapeHTML(false)
	if decoder.Decode(&value) != nil || encoder.Encode(value) != nil {
		return string(arguments)
	}
	return string(bytes.TrimSpace(text.Bytes()))
}
