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

// tree is a started program and the processes that it has started.
type tree interface {
	askToStop()
	forceToStop()
	// wait returns once the program has exited, and its output has closed or had its grace.
	wait() (status int)
	// endAll reports whether there was anything left to end. In a hurry, it may finish a slow search after it returns.
	endAll(hurry bool) bool
}

// Run runs cmd with no terminal, and waits for it. When it exits or ctx ends, so does all that it started; on Linux
// that includes daemons. The error is ctx's, or says why it did not start.
//
// start may be given another Cmd, with the same Dir and Env, whose process then starts the program.
func Run(ctx context.Context, cmd *exec.Cmd, start func(*exec.Cmd) error) (Exit, error) {
	return run(ctx, func() (tree, error) { return startCommand(cmd, start) })
}

// RunServer is Run for a plugin's server. It spares a process that the server has put in a session of its own,
// such as the user's browser, and start is given cmd itself.
func RunServer(ctx context.Context, cmd *exec.Cmd, start func(*exec.Cmd) error) (Exit, error) {
	return run(ctx, func() (tree, error) { return startApart(cmd, start) })
}

func run(ctx context.Context, start func() (tree, error)) (Exit, error) {
	if err := ctx.Err(); err != nil {
		return Exit{}, err
	}
	began := time.Now()
	processes, err := start()
	if err != nil {
		return Exit{}, err
	}
	exited := make(chan struct{})
	undisturbed := context.AfterFunc(ctx, func() {
		processes.askToStop()
		select {
		case <-exited:
		case <-time.After(grace):
			processes.forceToStop()
		}
	})
	status := processes.wait()
	close(exited)
	var interrupted error
	if !undisturbed() {
		interrupted = ctx.Err()
	}
	hurry := interrupted == nil && time.Since(began) < grace
	return Exit{Status: status, Stragglers: processes.endAll(hurry)}, interrupted
}
