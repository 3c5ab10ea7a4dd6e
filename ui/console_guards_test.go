//go:build unix

package ui_test

import (
	"strings"
	"testing"

	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/ui/internal/tui/termtest"
)

func TestAGuidedTaskLooksLikeAnyOther(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.Ollama)
	u.configure("model.tool_calls = 'guided'")
	u.write("test_area.py", "assert 3 + 4 == 12\n")
	u.model.Script(
		fakemodel.Say(`{"name": "edit_file", "arguments": {"path": "test_area.py", "old_string": "12", "new_string": "7"}}`),
		fakemodel.Say(`{"name": "answer", "arguments": {"text": "It is **beyond** me."}}`),
	)
	screen := u.console("--approve", "all", "Make test_area.py pass")
	screen.WaitFor("Let it through?")
	answer(screen, "test_area.py", "n")
	screen.WaitFor("no files changed · no commands run · not checked")
	contains(t, screen.Screen(), "✓ read_file  test_area.py", "refused", "It is beyond me.", "· guided calls")
	if strings.Contains(screen.Output(), `"arguments"`) {
		t.Error("JSON reached the screen")
	}
}

func TestWhatReinsDoesForTheUserShows(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.model.Script(fakemodel.Say(""), fakemodel.Say("All finished."), fakemodel.Use("bash", `{"command": "echo x > done"}`))
	screen := u.console("--approve", "all")
	send(screen, "/check test -s done")
	screen.WaitFor("test -s done succeeds")
	send(screen, "Work")
	screen.WaitFor("✓ test -s done")
	contains(t, screen.Screen(), "early stop: the model's reply was empty", "✗ check  test -s done", "mended:", "echo x > done (exit 0)")
}

func TestARetryShowsItsWait(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.model.Script(fakemodel.Step{Status: 429, Error: "slow down", Header: map[string][]string{"Retry-After": {"100"}}})
	screen := u.console("Work")
	waitForLine(screen, `Trying again in 1m\d\ds`)
	screen.Press(termtest.Ctrl('c'))
	quit(t, screen)
}
