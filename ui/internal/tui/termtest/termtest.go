// Package termtest runs a real program on a pty and reads its screen through a terminal emulator,
// so that a test reads as what a person does and sees. Start with Start.
package termtest

import (
	"bytes"
	"flag"
	"image/color"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"sync"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

const patience = 30 * time.Second

// RunManyAtOnce raises the default of -parallel, for TestMain. Tests of a console mostly wait, as a person must before
// an approval takes a key, so one for each core leaves the cores idle.
func RunManyAtOnce() {
	_ = flag.Set("test.parallel", strconv.Itoa(max(8, runtime.GOMAXPROCS(0)))) // the command line, which is parsed later, wins
}

// Terminal is a window with one program in it. Its methods fail the test, so call them from the test's goroutine.
type Terminal struct {
	t       testing.TB
	cmd     *exec.Cmd
	pty     *os.File
	initial term.State
	silent  bool
	exited  chan struct{}
	drained chan struct{} // closed once all output has been read

	mu       sync.Mutex
	emulator *vt.Emulator
	modes    map[ansi.Mode]bool
	output   []byte
	shown    int     // how much of output the emulator has had
	text     *string // of the screen, kept until it changes, because Until asks for it every few milliseconds
}

// Option changes the kind of terminal. With none, it is dark and answers queries.
type Option func(*Terminal)

// Silent is a terminal that answers no query.
func Silent(t *Terminal) { t.silent = true }

// Light is a terminal with a white background.
func Light(t *Terminal) { t.emulator.SetDefaultBackgroundColor(color.White) }

// Start runs cmd in a new terminal, and kills it when the test ends.
func Start(t testing.TB, cmd *exec.Cmd, width, height int, options ...Option) *Terminal {
	t.Helper()
	terminal := &Terminal{
		t: t, cmd: cmd, emulator: vt.NewEmulator(width, height), modes: map[ansi.Mode]bool{},
		exited: make(chan struct{}), drained: make(chan struct{}),
	}
	terminal.emulator.SetCallbacks(vt.Callbacks{
		EnableMode:  func(mode ansi.Mode) { terminal.modes[mode] = true },
		DisableMode: func(mode ansi.Mode) { terminal.modes[mode] = false },
	})
	for _, option := range options {
		option(terminal)
	}
	cmd.Env = append(cmd.Environ(), "TERM=xterm-256color")
	terminal.launch(width, height)
	t.Cleanup(terminal.close)
	go terminal.display()
	go terminal.answer()
	go func() {
		_ = cmd.Wait() // Wait reports the status.
		close(terminal.exited)
	}()
	return terminal
}

func (t *Terminal) display() {
	defer close(t.drained)
	buffer := make([]byte, 32<<10)
	for {
		n, err := t.pty.Read(buffer)
		t.show(buffer[:n])
		if err != nil {
			return
		}
	}
}

// show holds back a synchronised frame until its end, so that no test sees half of one.
func (t *Terminal) show(output []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.output, t.text = append(t.output, output...), nil
	ready := t.output[t.shown:]
	begin := bytes.LastIndex(ready, []byte(ansi.SetModeSynchronizedOutput))
	if begin > bytes.LastIndex(ready, []byte(ansi.ResetModeSynchronizedOutput)) {
		ready = ready[:begin]
	}
	for len(ready) > 0 && utf8.FullRune(ready) {
		piece, width, n, state := ansi.DecodeSequence(ready, ansi.NormalState, nil)
		if state != ansi.NormalState {
			return // the rest of the sequence is on its way
		}
		if t.mustWrap(width) {
			_, _ = t.emulator.WriteString("\r\n")
		}
		_, _ = t.emulator.Write(piece)
		ready, t.shown = ready[n:], t.shown+n
	}
}

// mustWrap makes up for the emulator, which does not wrap at a wide character on the right margin, and loses it.
func (t *Terminal) mustWrap(width int) bool {
	at := t.emulator.CursorPosition()
	if width == 0 || at.X == 0 || at.X < t.emulator.Width()-1 {
		return false
	}
	before := t.emulator.CellAt(at.X-1, at.Y) // nil if the cursor is outside the window, as it may be after a resize
	return width > 1 || before != nil && before.Width > 1
}

// answer passes on the emulator's replies. The emulator blocks on a reply that no one reads.
func (t *Terminal) answer() {
	if !t.silent {
		_, _ = io.Copy(t.pty, t.emulator)
	}
	_, _ = io.Copy(io.Discard, t.emulator)
}

func (t *Terminal) close() {
	_ = t.cmd.Process.Kill()
	t.HangUp()
	<-t.exited
	<-t.drained
	_ = t.emulator.InputPipe().(io.Closer).Close() // the emulator's own Close races with its Read
}

// Resize changes the size of the window.
func (t *Terminal) Resize(width, height int) {
	t.t.Helper()
	t.mu.Lock()
	t.emulator.Resize(width, height)
	t.text = nil
	t.mu.Unlock()
	t.check(pty.Setsize(t.pty, &pty.Winsize{Cols: uint16(width), Rows: uint16(height)}))
}

// Signal sends a signal to the program.
func (t *Terminal) Signal(signal os.Signal) {
	t.t.Helper()
	t.check(t.cmd.Process.Signal(signal))
}

// HangUp closes the window on the program.
func (t *Terminal) HangUp() { _ = t.pty.Close() }

// Wait returns the program's exit status, or -1 if a signal killed it, once all that it wrote is on the screen.
func (t *Terminal) Wait() int {
	t.t.Helper()
	t.Until("the program to end", func(string) bool { return t.over() })
	return t.cmd.ProcessState.ExitCode()
}

func (t *Terminal) over() bool { return closed(t.exited) && closed(t.drained) }

func closed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}

func (t *Terminal) check(err error) {
	t.t.Helper()
	if err != nil {
		t.t.Fatalf("%v; the screen:\n%s", err, t.Screen())
	}
}
