// Package cli is the command line: it parses flags, loads the settings, calls the engine and prints.
//
// Start at Main, and then root.go, which lists the commands. A command is in the file of its name, except that
// worker.go has the hidden one behind --detach, console.go has all that open the console, settings.go has init, trust and keys, and root.go has version and completion. The commands share flags.go
// (flags and arguments), target.go (workspace, config and engine), lookup.go (stored sessions) and output.go (printing).
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"agent/reins/ui/internal/tui/term"
)

// The exit statuses.
const (
	statusCompleted   = 0
	statusFailed      = 1
	statusUsage       = 2 // or a fault in the config
	statusPaused      = 3 // by a budget, a guard or the verdict
	statusInterrupted = 130
)

// exit is an error that sets the exit status. Its cause, if it has one, is printed.
type exit struct {
	status int
	cause  error
}

func (e exit) Error() string { return fmt.Sprint(e.cause) }

func usage(cause error) error { return exit{statusUsage, cause} }

func usagef(format string, values ...any) error { return usage(fmt.Errorf(format, values...)) }

// Main runs the command in os.Args and returns its exit status. The example config is what `reins init` writes.
func Main(exampleConfig string) int {
	ctx := interruptContext()
	err := rootCommand(exampleConfig).ExecuteContext(ctx)
	end, explicit := errors.AsType[exit](err)
	switch {
	case err == nil:
		return statusCompleted
	case errors.Is(err, term.ErrInterrupted), !explicit && ctx.Err() != nil:
		return statusInterrupted
	case !explicit && isBrokenPipe(err):
		return statusFailed
	case !explicit:
		end = exit{statusFailed, err}
	}
	if end.cause != nil {
		warn(end.cause.Error())
	}
	return end.status
}

// isBrokenPipe reports whether stdout's reader has gone, as after `| head`. A message would then be noise.
func isBrokenPipe(err error) bool {
	failed, ok := errors.AsType[*os.PathError](err)
	return ok && failed.Path == os.Stdout.Name() && errors.Is(err, syscall.EPIPE)
}

// interruptContext returns a context that ends on a signal, so that tasks can pause before reins exits.
func interruptContext() context.Context {
	// A closed pipe becomes a failed write. Ignoring the signal would pass that on to the model's commands.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, interrupt := context.WithCancelCause(context.Background())
	arrived := make(chan os.Signal, len(signals))
	signal.Notify(arrived, signals...)
	go func() {
		for s := range arrived {
			if s == syscall.SIGHUP {
				interrupt(fmt.Errorf("%w: %w", context.Canceled, term.ErrClosed))
			}
			if s != os.Interrupt || !term.Lent() { // else that Ctrl+C was for the editor
				break
			}
		}
		interrupt(nil)
		// A second signal kills a reins that is stuck, but not at once, since signals often come in pairs.
		time.AfterFunc(3*time.Second, func() { signal.Stop(arrived) })
	}()
	return ctx
}
