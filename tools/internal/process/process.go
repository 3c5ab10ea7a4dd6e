// Package process runs a program so that nothing it starts outlives it, or outlives reins. Start at [Run].
//
// On Linux each command runs under a subreaper (package reaper). Other Unix systems use a session, and Windows a job object.
package process

import (
	"context"
	"os/exec"
	"time"
)

// gracePeriod is how long a command has to clean up once told to stop, and how long its children may hold its output open.
const gracePeriod = time.Second

// Exit is how a program ended.
type Exit struct {
	Status     int  // as a shell reports it: 128 plus the number of a signal that ended it
	Stragglers bool // it left processes behind, which were ended
}

// processTree is a started program and the processes that it has started.
type processTree interface {
	terminate()
	kill()
	// wait returns once the program has exited, and its output has closed or gracePeriod has passed.
	wait() (status int)
	// killRemaining reports whether anything was left to kill. If quick is set, it may finish in the background.
	killRemaining(quick bool) bool
}

// Run runs cmd with no terminal, and waits for it. When it exits or ctx ends, so does all that it started; on Linux
// that includes daemons. The error is ctx's, or says why it did not start.
//
// start may be given another Cmd, with the same Dir and Env, whose process then starts the program.
func Run(ctx context.Context, cmd *exec.Cmd, start func(*exec.Cmd) error) (Exit, error) {
	return run(ctx, func() (processTree, error) { return startCommand(cmd, start) })
}

// RunServer is Run for a plugin's server. It spares a process that the server has put in a session of its own,
// such as the user's browser, and start is given cmd itself.
func RunServer(ctx context.Context, cmd *exec.Cmd, start func(*exec.Cmd) error) (Exit, error) {
	return run(ctx, func() (processTree, error) { return startDetached(cmd, start) })
}

func run(ctx context.Context, start func() (processTree, error)) (Exit, error) {
	if err := ctx.Err(); err != nil {
		return Exit{}, err
	}
	began := time.Now()
	processes, err := start()
	if err != nil {
		return Exit{}, err
	}
	exited := make(chan struct{})
	stopWatching := context.AfterFunc(ctx, func() {
		processes.terminate()
		select {
		case <-exited:
		case <-time.After(gracePeriod):
			processes.kill()
		}
	})
	status := processes.wait()
	close(exited)
	var interrupted error
	if !stopWatching() {
		interrupted = ctx.Err()
	}
	quick := interrupted == nil && time.Since(began) < gracePeriod
	return Exit{Status: status, Stragglers: processes.killRemaining(quick)}, interrupted
}
