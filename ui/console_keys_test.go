//go:build unix

package ui_test

import (
	"testing"

	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/ui/internal/tui/termtest"
)

func TestAReboundKeyActsAndIsHinted(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.configure("[keys]\n'approval.yes' = ['o', 'f5']\n'console.quit' = 'ctrl+q'")
	u.model.Script(writeFile("a.txt", "a"), fakemodel.Say("Written."))
	screen := u.console("write a.txt")
	screen.WaitFor("o yes")
	screen.Type("o")
	screen.WaitFor("Written.")
	quit(t, screen) // with ctrl+c, which always works
	contains(t, u.run("keys").expect(0).stdout, "approval.yes", " o, f5 ", " ctrl+q, ctrl+c ")
}

func TestAFaultyBindingStopsTheStart(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.configure("[keys]\n\n'chat.serach' = 'f3'")
	screen := termtest.Start(t, u.command(), 250, 24)
	screen.WaitFor(`config.toml:3: no action "chat.serach"; did you mean "chat.search"?`)
	if status := screen.Wait(); status != 2 {
		t.Errorf("exit status %d", status)
	}
}

func TestCtrlCInTheEditorEndsOnlyTheEditor(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.write("editor", "echo editing; exec sleep 60")
	u.env = append(u.env, "EDITOR=sh editor")
	screen := u.console()
	screen.Type("a draft")
	screen.Press(termtest.Ctrl('g'))
	screen.WaitFor("editing")
	screen.Press(termtest.Ctrl('c'))
	screen.WaitFor("a draft")
	screen.Type(", kept")
	screen.WaitFor("a draft, kept")
}
