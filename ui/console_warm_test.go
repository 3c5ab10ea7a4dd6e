//go:build unix

package ui_test

import (
	"testing"

	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/ui/internal/tui/termtest"
)

func TestTypingWarmsTheCacheAndQuittingEndsThat(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.Ollama)
	u.model.WarmUp(hanging(""))
	screen := u.console()
	screen.Type("Count the plums")
	screen.WaitFor("Count the plums")
	eventually(t, "the warm-up comes", func() bool { return len(u.model.WarmUps()) > 0 })
	screen.Press(termtest.Enter)
	screen.WaitFor("Reading the prompt")
	screen.Press(termtest.Esc)
	screen.WaitFor("Enter resumes")
	quit(t, screen)
	if warmUps, rounds := len(u.model.WarmUps()), len(u.model.Requests()); warmUps != 1 || rounds != 0 {
		t.Errorf("%d warm-ups and %d rounds", warmUps, rounds)
	}
}
