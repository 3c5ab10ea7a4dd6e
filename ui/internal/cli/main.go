// Package cli is the command line. Each command has a file, and root.go lists them.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/tui/term"
)

// The exit statuses.
const (
	statusCompleted   = 0
	statusFailed      = 1
	statusUsage       = 2 // or a fault in the config
	statusPaused      = 3 // by a budget or a guard
	statusInterrupted = 130
)

// exit ends a command with a status, and with a message if it has a cause.
type exit struct {
	status int
	cause  error
}

func (e exit) Error() string { return fmt.Sprint(e.cause) }

func usage(cause error) error { return exit{statusUsage, cause} }

func usagef(format string, values ...any) error { return usage(fmt.Errorf(format, values...)) }

// Main runs the command in os.Args and returns its exit status. The example config is what `reins init` writes.
func Main(exampleConfig string) int {
	ctx := untilInterrupted()
	err := rootCommand(exampleConfig).ExecuteContext(ctx)
	end, explicit := errors.AsType[exit](err)
	switch {
	case err == nil:
		return statusCompleted
	case errors.Is(err, term.ErrInterrupted), !explicit && ctx.Err() != nil:
		return statusInterrupted
	case !explicit && readerLeft(err):
		return statusFailed
	case !explicit:
		end = exit{statusFailed, err}
	}
	if end.cause != nil {
		warn(end.cause.Error())
	}
	return end.status
}

// readerLeft is true after `| head`, where a message would be noise.
func readerLeft(err error) bool {
	failed, ok := errors.AsType[*os.PathError](err)
	return ok && failed.Path == os.Stdout.Name() && errors.Is(err, syscall.EPIPE)
}

func warn(message string) {
	fmt.Fprintln(os.Stderr, "reins:", cells.Clean(message))
}

// untilInterrupted turns the signals that would end reins into the end of a context, so that tasks can pause first.
func untilInterrupted() context.Context {
	// A closed pipe becomes a failed write. Ignoring the signal would pass that on to the model's commands.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, interrupt := context.WithCancel(context.Background())
	arrived := make(chan os.Signal, len(signals))
	signal.Notify(arrived, signals...)
	go func() {
		for s := range arrived {
			if s != os.Interrupt || !term.Lent() { // else that Ctrl+C was for the editor
				break
			}
		}
		interrupt()
		// Signals often come in pairs, so only a later one ends a reins that is stuck.
		time.AfterFunc(3*time.Second, func() { signal.Stop(arrived) })
	}()
	return ctx
}
