//go:build unix

package ui_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/ui/internal/tui/termtest"
)

// askedToRun starts a console at a prompt that is ready for a key.
func askedToRun(t *testing.T, command string) (*user, *termtest.Terminal) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.model.Script(shell(command))
	screen := u.console("Work")
	screen.WaitFor("y yes")
	return u, screen
}

func TestTypingAndPastingNeverAnswer(t *testing.T) {
	// An arrow key keeps the letters from arriving as one burst.
	for name, c := range map[string]struct {
		act   func(*termtest.Terminal)
		input string
	}{
		"a word that starts with y": {func(s *termtest.Terminal) { s.Press("y" + termtest.Right + "o" + termtest.Right + "u") }, "you"},
		"a word that ends with y":   {func(s *termtest.Terminal) { s.Type("wh"); s.WaitFor("› wh"); s.Type("y") }, "why"},
		"a burst":                   {func(s *termtest.Terminal) { s.Type("yes") }, "yes"},
		"a paste":                   {func(s *termtest.Terminal) { s.Paste("y") }, "y"},
		"a paste after Tab":         {func(s *termtest.Terminal) { s.Press(termtest.Tab); s.Paste("y") }, "y"},
		"a word after Tab":          {func(s *termtest.Terminal) { s.Press(termtest.Tab + "y" + termtest.Right + "ou") }, "you"},
		"an erased answer":          {func(s *termtest.Terminal) { s.Press("y" + termtest.Ctrl('u') + "ok") }, "ok"},
		"a correction":              {func(s *termtest.Terminal) { s.Press("x" + termtest.Backspace + "y") }, "y"},
	} {
		t.Run(name, func(t *testing.T) {
			u, screen := askedToRun(t, "echo x > ran")
			c.act(screen)
			waitForLine(screen, "› "+c.input+"$")

			screen.Press(termtest.Tab, "n")
			screen.WaitFor("All finished.")
			waitForLine(screen, "› "+c.input+"$")
			contains(t, u.lastRequest().News(), "user denied")
		})
	}
}

func TestALongCommandScrollsAndHidesNothing(t *testing.T) {
	var command strings.Builder
	for n := range 50 {
		fmt.Fprintf(&command, "touch file-%d.\n", n)
	}
	u, screen := askedToRun(t, command.String()+"echo x > ran # \x1b[2K\u202e")
	screen.WaitFor("of 51")
	screen.Press(termtest.Tab, termtest.Down)
	screen.WaitFor("lines 2–")
	screen.Press(termtest.PageDown, termtest.PageDown, termtest.PageDown)
	screen.WaitFor(`echo x > ran # \x1b[2K\u202e`)
	screen.Type("y")
	screen.WaitFor("All finished.")
	contains(t, u.read("ran"), "x")
}

func TestBlankLinesCannotHideTheRestOfACommand(t *testing.T) {
	_, screen := askedToRun(t, "ls"+strings.Repeat("\n", 41)+"touch hidden")
	contains(t, screen.Screen(), "40 blank lines", "touch hidden")
}

func TestAPromptThatCannotBeSeenCannotBeAnswered(t *testing.T) {
	u, screen := askedToRun(t, "echo x > ran")
	screen.Resize(60, 7)
	screen.WaitFor("too small")
	screen.Press("y"+termtest.Enter, termtest.Ctrl('c'))
	quit(t, screen)
	if u.read("ran") != "" {
		t.Error("the command ran")
	}
}

func TestAnotherFoldersSessionKeepsItsOwnSettings(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.configure("policy.approve = 'all'")
	u.write("careful/.reins/config.toml", "policy.approve = 'read'")
	u.run("run", "-C", "careful", "Look around").expect(0)
	screen := u.console()
	screen.WaitFor("approve: all")
	screen.Press(termtest.Ctrl('o'), termtest.Tab)
	screen.WaitFor("Look around")
	screen.Press(termtest.Enter)
	screen.WaitFor("approve: read")
}

func TestABackgroundPromptNeverTakesTheFocus(t *testing.T) {
	u, screen := askedToRun(t, "echo x > ran")
	screen.Press(termtest.Ctrl('n'))
	screen.WaitFor("1 needs you")
	screen.Press(termtest.Tab)
	send(screen, "y")
	screen.WaitFor("completed")
	contains(t, screen.Screen(), "1 needs you")

	screen.Press(termtest.Ctrl('t'))
	waitForLine(screen, `▸ Work +work +needs you`)
	screen.Type("x")
	screen.WaitFor("again to cancel")
	screen.Type("x")
	waitForLine(screen, `▸ Work +work +cancelled`)
	if u.read("ran") != "" {
		t.Error("the command ran")
	}
}

func TestShiftTabChangesWhatRunsUnasked(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.model.Script(writeFile("a.txt", "new"), shell("rm a.txt"))
	screen := u.console()
	screen.Press(termtest.ShiftTab)
	screen.WaitFor("approve: edits")
	send(screen, "Work")
	screen.WaitFor("Run this command?")
	contains(t, u.read("a.txt"), "new")
}

func TestASecondTerminalWatchesAndTakesOverAfterAKill(t *testing.T) {
	u, first := askedToRun(t, "echo x > ran")
	second := u.console()
	second.Press(termtest.Ctrl('t'))
	waitForLine(second, `Work +work +needs you`)
	second.Press(termtest.Enter)
	second.WaitGone("LAST TOOL")
	second.WaitFor("y yes")
	send(second, "Mine now")
	waitForLine(first, "Mine now +queued")

	first.Signal(os.Kill)
	second.WaitFor("paused")
	second.Press(termtest.Enter)
	second.WaitFor("All finished.")
	contains(t, u.lastRequest().Text(), "not run", "Mine now")
}
