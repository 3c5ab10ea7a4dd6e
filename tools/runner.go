package tools

import (
	"context"
	"fmt"
	"os/exec"

	"agent/reins/tools/internal/process"
	"agent/reins/tools/internal/sandbox"
	"agent/reins/tools/shell"
)

// Outcome is what came of a command.
type Outcome struct {
	Output  string // stdout and stderr together, as valid UTF-8, cut to leave room in MaxOutput for a note
	Status  int    // as a shell reports it: 128 plus the number of a signal that ended it
	Blocked bool   // the sandbox may be why it failed

	kept       string
	stragglers bool
}

// Cut reports whether the middle of Output is left out.
func (o Outcome) Cut() bool { return o.kept != "" }

// Run runs a command that needs no approval, such as the user's own, as the shell tool would.
// The error is ctx's, or says why it did not start.
func (e Env) Run(ctx context.Context, text string) (Outcome, error) {
	command := shell.Classify(ctx, text, e.Workspace, e.Environ)
	limits, err := e.limits(command.Risk() == "")
	if err != nil {
		return Outcome{}, err
	}
	return e.runInFront(ctx, command, limits)
}

// RunReader runs a program that has no need to write, with the workspace read-only. It fails unless the program exits 0.
func (e Env) RunReader(ctx context.Context, cmd *exec.Cmd) error {
	limits, err := e.limits(true)
	if err != nil {
		return err
	}
	exit, err := process.Run(ctx, cmd, starter(limits))
	if err == nil && exit.Status != 0 {
		return fmt.Errorf("%s ended with exit status %d", cmd.Path, exit.Status)
	}
	return err
}

func (e Env) runInFront(ctx context.Context, command shell.Command, limits *sandbox.Limits) (Outcome, error) {
	output := e.newCapture()
	exit, err := runInto(ctx, command, limits, output)
	output.close("")
	return outcomeOf(exit, limits, output), err
}

func runInto(ctx context.Context, command shell.Command, limits *sandbox.Limits, output *capture) (process.Exit, error) {
	cmd := command.Cmd()
	cmd.Stdout, cmd.Stderr = output, output
	return process.Run(ctx, cmd, starter(limits))
}

func starter(limits *sandbox.Limits) func(*exec.Cmd) error {
	if limits == nil {
		return (*exec.Cmd).Start
	}
	return limits.Start
}

func outcomeOf(exit process.Exit, limits *sandbox.Limits, output *capture) Outcome {
	text, kept := output.soFar()
	// A read has nothing to write, so what refuses it is the file's own permissions.
	blocked := limits != nil && !limits.ReadOnly && sandbox.MayExplain(exit.Status, text)
	return Outcome{Output: text, Status: exit.Status, Blocked: blocked, kept: kept, stragglers: exit.Stragglers}
}
