package termtest

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"
)

// Screen is the plain text in the window, a line for each row, without trailing spaces or trailing empty rows.
func (t *Terminal) Screen() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.text == nil {
		t.text = new(strings.TrimRight(t.emulator.String(), "\n"))
	}
	return *t.text
}

// Output is every byte that the program has written.
func (t *Terminal) Output() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.output)
}

// Cursor is the cursor's cell, counted from 0.
func (t *Terminal) Cursor() (x, y int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	position := t.emulator.CursorPosition()
	return position.X, position.Y
}

// CursorVisible reports whether the cursor is shown.
func (t *Terminal) CursorVisible() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return !t.emulator.CursorHidden()
}

// CursorSteady reports whether the program has changed the cursor from the terminal's blinking block to a steady one.
func (t *Terminal) CursorSteady() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	_, blinks := t.emulator.CursorStyle()
	return !blinks
}

// Mode reports whether the program has turned a mode on.
func (t *Terminal) Mode(mode ansi.Mode) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.modes[mode]
}

// Restored reports whether the terminal is as a shell expects it: its first settings and cursor, the main screen,
// and no reports of pastes, the mouse or the focus.
func (t *Terminal) Restored() bool {
	t.t.Helper()
	borrowed := []ansi.Mode{
		ansi.ModeAltScreenSaveCursor, ansi.ModeBracketedPaste, ansi.ModeFocusEvent,
		ansi.ModeMouseNormal, ansi.ModeMouseButtonEvent, ansi.ModeMouseAnyEvent, ansi.ModeMouseExtSgr,
	}
	return t.settings() == t.initial && t.CursorVisible() && !t.CursorSteady() && !slices.ContainsFunc(borrowed, t.Mode)
}

func (t *Terminal) settings() term.State {
	t.t.Helper()
	state, err := term.GetState(t.pty.Fd())
	t.check(err)
	return *state
}

// WaitFor waits until text is on the screen.
func (t *Terminal) WaitFor(text string) {
	t.t.Helper()
	t.Until(fmt.Sprintf("%q", text), func(screen string) bool { return strings.Contains(screen, text) })
}

// WaitGone waits until text is not on the screen.
func (t *Terminal) WaitGone(text string) {
	t.t.Helper()
	t.Until(fmt.Sprintf("%q to go", text), func(screen string) bool { return !strings.Contains(screen, text) })
}

// Until waits until done is true. It fails at once if the program has ended without that.
func (t *Terminal) Until(what string, done func(screen string) bool) {
	t.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(5 * time.Millisecond) {
		over := t.over()
		screen := t.Screen()
		switch {
		case done(screen):
			return
		case over:
			t.t.Fatalf("the program ended (%v) while waiting for %s; the screen:\n%s", t.cmd.ProcessState, what, screen)
		case time.Now().After(deadline):
			t.t.Fatalf("waited %v for %s; the screen:\n%s", patience, what, screen)
		}
	}
}
