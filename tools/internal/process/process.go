// Package process runs a program so that nothing it starts outlives it, or outlives reins.
package process

import (
	"context"
	"os/exec"
	"time"
)

// grace is how long a command has to clean up once told to stop, and how long its children may hold its output open.
const grace = time.Second

// Exit is how a program ended.
type Exit struct {
	Status     int  // as a shell reports it: 128 plus the number of a signal that ended it
	Stragglers bool // it left processes behind, which were ended
}

// Run starts cmd by calling start, with no terminal, and waits for it. When it exits or ctx ends, so does all that
// it started. The error is ctx's, or says why it did not start.
func Run(ctx context.Context, cmd *exec.Cmd, start func(*exec.Cmd) error) (Exit, error) {
	if err := ctx.Err(); err != nil {
		return Exit{}, err
	}
	cmd.WaitDelay = grace
	began := time.Now()
	if err := startApart(cmd, start); err != nil {
		return Exit{}, err
	}
	exited := make(chan struct{})
	undisturbed := context.AfterFunc(ctx, func() {
		askToStop(cmd.Process)
		select {
		case <-exited:
		case <-time.After(grace):
			forceToStop(cmd.Process)
		}
	})
	_ = cmd.Wait() // ProcessState says all that matters
	close(exited)
	var interrupted error
	if !undisturbed() {
		interrupted = ctx.Err()
	}
	hurry := interrupted == nil && time.Since(began) < grace
	return Exit{Status: status(cmd.ProcessState), Stragglers: endAll(cmd.Process, hurry)}, interrupted
}
