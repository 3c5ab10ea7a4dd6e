// Package command runs programs for tools and checks: in the sandbox, with their output captured and secrets hidden.
//
// Start at [Runner]. [Jobs] holds the commands that run in the background, and [Outputs] keeps the outputs that are too
// long for a result. Whether a command needs approval is decided by package shell, not here.
package command

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"

	"agent/reins/tools/internal/process"
	"agent/reins/tools/internal/sandbox"
	"agent/reins/tools/secret"
	"agent/reins/tools/shell"
)

// Sandbox says where commands may write. Its zero value is "auto".
type Sandbox struct {
	Mode     string   // auto: where the system has one; require; off
	Writable []string // further folders, absolute
	Private  []string // reins' own folders, absolute: allowing a folder that holds one does not allow it
}

// Required reports whether no command may run outside the sandbox.
func (s Sandbox) Required() bool { return s.Mode == "require" }

var errNoSandbox = errors.New(`Commands are refused, since [sandbox] mode is "require" and this system has no sandbox. ` +
	`Tell the user: it needs macOS, or Linux 5.19 or later with Landlock on; mode = "auto" runs commands without one.`)

// BlockedNote tells the model what Outcome.Blocked means.
const BlockedNote = "The sandbox may be why: it blocks sudo, and writing outside the workspace and temp folders."

// Outcome is how a command ended.
type Outcome struct {
	Output     string // stdout and stderr together, as valid UTF-8, with the middle cut out if it is over Runner.MaxOutput
	Kept       string // if Output was cut or is a job's, the name of the whole in Runner.Outputs
	Status     int    // as a shell reports it: 128 plus the number of a signal that ended it
	Blocked    bool   // the sandbox may be why it failed
	Redrawn    bool   // Output has only the last state of some line
	Stragglers bool   // it left processes behind, which were ended
}

// Cut reports whether the middle of Output is left out.
func (o Outcome) Cut() bool { return o.Kept != "" }

// Runner says where and how commands run. Get one from tools.Env.
type Runner struct {
	Workspace string
	Added     []string // further folders that count as the workspace
	Environ   []string
	Sandbox   Sandbox
	MaxOutput int               // bytes of Outcome.Output
	Mask      *secret.Mask      // may be nil
	Shows     string            // the file that the command prints, if that is known; for the mask
	Outputs   *Outputs          // nil keeps no output
	Live      func(tail string) // receives the end of the output while a command runs; may be nil
}

// Run runs a command line that needs no approval, such as the user's own, as the shell tool would.
// The error is ctx's, or says why it did not start.
func (r Runner) Run(ctx context.Context, text string) (Outcome, error) {
	command := shell.Classify(ctx, text, r.Workspace, r.Environ, r.Added...)
	launcher, err := r.Launcher(command.Risk() == "")
	if err != nil {
		return Outcome{}, err
	}
	return launcher.Run(ctx, command.Cmd())
}

// RunReader runs a program with the workspace read-only, and leaves its output to cmd. It fails unless the program exits 0.
func (r Runner) RunReader(ctx context.Context, cmd *exec.Cmd) error {
	launcher, err := r.Launcher(true)
	if err != nil {
		return err
	}
	exit, err := process.Run(ctx, cmd, launcher.start)
	if err == nil && exit.Status != 0 {
		return fmt.Errorf("%s ended with exit status %d", cmd.Path, exit.Status)
	}
	return err
}

// Launcher is a Runner whose sandbox limits have been chosen. A tool gets one when it prepares a call,
// so that the approval can say whether the call is sandboxed.
type Launcher struct {
	runner Runner
	limits *sandbox.Limits // nil outside the sandbox
}

// Launcher chooses the limits for a command. It fails if a sandbox is required and the system has none.
func (r Runner) Launcher(readOnly bool) (Launcher, error) {
	launcher := Launcher{runner: r}
	switch {
	case r.Sandbox.Mode != "off" && sandbox.Available():
		launcher.limits = &sandbox.Limits{Workspace: r.Workspace, ReadOnly: readOnly, Writable: slices.Concat(r.Sandbox.Writable, r.Added), Private: r.Sandbox.Private}
	case r.Sandbox.Required():
		return Launcher{}, errNoSandbox
	}
	return launcher, nil
}

// Sandboxed reports whether commands will run in the sandbox.
func (l Launcher) Sandboxed() bool { return l.limits != nil }

// WithoutSandbox returns the same launcher with no limits. Only the user may allow its use.
func (l Launcher) WithoutSandbox() Launcher { return Launcher{runner: l.runner} }

// Run runs cmd to its end and captures its output. The error is ctx's, or says why it did not start.
func (l Launcher) Run(ctx context.Context, cmd *exec.Cmd) (Outcome, error) {
	output := newCapture(l.runner)
	cmd.Stdout, cmd.Stderr = output, output
	exit, err := process.Run(ctx, cmd, l.start)
	output.close("")
	return l.outcome(exit, output), err
}

func (l Launcher) start(cmd *exec.Cmd) error {
	if l.limits == nil {
		return cmd.Start()
	}
	return l.limits.Start(cmd)
}

func (l Launcher) outcome(exit process.Exit, output *capture) Outcome {
	text, kept := output.snapshot()
	// A read-only command writes nothing, so a "permission denied" from it is about the file and not the sandbox.
	blocked := l.limits != nil && !l.limits.ReadOnly && sandbox.MayExplain(exit.Status, text)
	return Outcome{Output: text, Kept: kept, Status: exit.Status, Blocked: blocked, Redrawn: output.hasRedrawn(), Stragglers: exit.Stragglers}
}
