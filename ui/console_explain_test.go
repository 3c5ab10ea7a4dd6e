//go:build unix

package ui_test

import (
	"testing"

	"agent/reins/engine/testdata/fakemodel"
)

func TestTheConsoleShowsTheModelsReasons(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.model.Script(fakemodel.Use("list_files", `{"reason": "To see what is here."}`), fakemodel.Say("Nothing.\nStopping because: it is empty."))
	screen := u.console("--explain", "What is here?")
	screen.WaitFor("why: To see what is here.")
	screen.WaitFor("· stops because: it is empty.")
	quit(t, screen)
}
