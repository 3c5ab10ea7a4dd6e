// Package term runs a Bubble Tea model on the terminal, and holds the workarounds that Bubble Tea v1 needs:
// no query before main (early), input that arrives whole (keyboard), and frames drawn when they change,
// with the real cursor at the caret (screen).
package term

import (
	"context"
	"errors"
	"fmt"
	"os"

	tea "github.com/charmbracelet/bubbletea"
	xterm "github.com/charmbracelet/x/term"

	_ "agent/reins/ui/internal/tui/term/early" // for its init
)

// ErrInterrupted means that Run's context ended, or that the terminal closed.
var ErrInterrupted = errors.New("interrupted")

// IsTerminal reports whether both stdin and stdout are a terminal.
func IsTerminal() bool {
	return xterm.IsTerminal(os.Stdin.Fd()) && xterm.IsTerminal(os.Stdout.Fd())
}

// OutputIsTerminal reports whether stdout is one.
func OutputIsTerminal() bool {
	return xterm.IsTerminal(os.Stdout.Fd())
}

// Run shows model on the alternate screen until it quits, and returns its last state. However it ends, the terminal
// is restored and no longer read. A panic in the model or in one of its commands becomes an error that holds the stack.
// Run handles no signal that ends a process: the caller turns those into the end of ctx.
func Run(ctx context.Context, model tea.Model) (tea.Model, error) {
	// The program has its own context so that the cause of its end is always one of ours.
	running, stop := context.WithCancelCause(context.Background())
	defer stop(nil)
	defer context.AfterFunc(ctx, func() { stop(ErrInterrupted) })()

	root := &host{model: model, out: newScreen(os.Stdout), running: running, stop: stop}
	err := runProgram(root, root.out,
		tea.WithContext(running), tea.WithoutSignalHandler(), tea.WithAltScreen(), tea.WithFPS(1)) // the least: its frames are not used
	if cause := context.Cause(running); cause != nil {
		return root.model, cause
	}
	if err != nil {
		return root.model, fmt.Errorf("cannot use the terminal: %w", err)
	}
	return root.model, nil
}
