// Package term runs a Bubble Tea model on the terminal. Start with Run.
//
// It holds the workarounds that Bubble Tea v1 needs: no terminal query before main (package early), input that is
// never split inside a character or a sequence (keyboard.go), and frames that are drawn only when they change, with
// the real cursor at the caret (renderer.go). commands.go has what a model can ask of the terminal.
package term

import (
	"context"
	"errors"
	"fmt"
	"os"
	"reflect"
	"runtime/debug"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	xterm "github.com/charmbracelet/x/term"

	"agent/reins/ui/internal/cells"
	_ "agent/reins/ui/internal/tui/term/early" // for its init
)

// ErrInterrupted means that Run's context ended, or that the terminal closed.
var ErrInterrupted = errors.New("interrupted")

// ErrClosed is the ErrInterrupted of a terminal that has closed.
var ErrClosed = fmt.Errorf("%w: the terminal closed", ErrInterrupted)

// ErrorsGoToTerminal reports whether stderr is one.
func ErrorsGoToTerminal() bool { return xterm.IsTerminal(os.Stderr.Fd()) }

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
	defer context.AfterFunc(ctx, func() {
		if errors.Is(context.Cause(ctx), ErrClosed) {
			stop(ErrClosed)
		}
		stop(ErrInterrupted)
	})()

	root := &wrapper{model: model, out: newRenderer(os.Stdout), running: running, stop: stop}
	err := runProgram(root, root.out,
		tea.WithContext(running), tea.WithoutSignalHandler(), tea.WithAltScreen(), tea.WithFPS(1)) // the least: its frames are not used
	if root.title != "" {
		_, _ = root.out.Write([]byte(titleSequence("") + popTitle)) // a terminal with no stack of titles goes back to its default
	}
	if cause := context.Cause(running); cause != nil {
		return root.model, cause
	}
	if err != nil {
		return root.model, fmt.Errorf("cannot use the terminal: %w", err)
	}
	return root.model, nil
}

// The least time between two frames.
const (
	usualGap = time.Second / 30
	keyGap   = 4 * time.Millisecond // when the user is waiting for it
)

// wrapper stands between Bubble Tea and the model. It hands each view to the renderer, and catches panics,
// which Bubble Tea would print on the alternate screen, where they are wiped.
type wrapper struct {
	model   tea.Model
	out     *renderer
	running context.Context
	stop    context.CancelCauseFunc

	size  *tea.WindowSizeMsg // nothing is drawn until it is known
	gap   time.Duration      // before the latest message's frame
	title string             // as last set
}

func (w *wrapper) Init() tea.Cmd {
	defer w.catch()
	return w.guard(w.model.Init())
}

func (w *wrapper) Update(msg tea.Msg) (tea.Model, tea.Cmd) { return w, w.update(msg) }

func (w *wrapper) update(msg tea.Msg) (cmd tea.Cmd) {
	defer w.catch()
	w.gap = usualGap
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		w.size, w.gap = &msg, keyGap
		w.out.forget()
	case tea.KeyMsg:
		w.gap = keyGap
	case backgroundReply:
		msg.learn()
		return nil
	case escape:
		_, _ = w.out.Write([]byte(msg)) // the keyboard notices a terminal that has closed
		return nil
	}
	w.model, cmd = w.model.Update(msg)
	return w.guard(cmd)
}

func (w *wrapper) View() string {
	defer w.catch()
	if view := w.model.View(); w.size != nil {
		w.out.show(frame{view, w.size.Width, w.size.Height}, w.gap)
	}
	if titled, is := w.model.(Titled); is {
		w.setTitle(cells.Line(titled.Title()))
	}
	return ""
}

// guard makes cmd catch its panics, and those of the commands that it returns.
func (w *wrapper) guard(cmd tea.Cmd) tea.Cmd {
	if cmd == nil {
		return nil
	}
	return func() tea.Msg {
		defer w.catch()
		msg := cmd()
		cmds := commandsIn(msg)
		for i := range cmds {
			cmds[i] = w.guard(cmds[i])
		}
		return msg
	}
}

// commandsIn returns the commands of a batch or a sequence, in place. It takes reflection, as a sequence's type is private.
func commandsIn(msg tea.Msg) []tea.Cmd {
	value, list := reflect.ValueOf(msg), reflect.TypeFor[[]tea.Cmd]()
	if !value.IsValid() || !value.CanConvert(list) {
		return nil
	}
	return value.Convert(list).Interface().([]tea.Cmd)
}

func (w *wrapper) catch() {
	if cause := recover(); cause != nil {
		w.stop(fmt.Errorf("panic: %v\n\n%s", cause, debug.Stack()))
	}
}
