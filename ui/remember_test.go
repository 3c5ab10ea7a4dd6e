//go:build unix

package ui_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/ui/internal/tui/termtest"
)

func TestTheServerAndModelChosenInSetupAreRemembered(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI, fakemodel.WithModels("first", "second"))
	locked := fakemodel.Start(t, fakemodel.OpenAI, fakemodel.WithKey("lost"))
	u.write(filepath.Join(u.home, "choices.json"), fmt.Sprintf(`{"server": %q}`, locked.URL))
	u.env = append(u.env, "OPENAI_BASE_URL=")

	screen := termtest.Start(t, u.command("say", "hello"), 100, 30)
	screen.WaitFor("Use another server")
	screen.Press(termtest.Down, termtest.Enter)
	screen.WaitFor("Where is the server?")
	screen.Type(u.model.URL)
	screen.Press(termtest.Enter)
	screen.WaitFor("second")
	screen.Press(termtest.Down, termtest.Enter)
	screen.WaitFor("All finished.")
	contains(t, u.lastRequest().Text(), "say hello")
	screen.Press(termtest.Ctrl('c'))
	if status := screen.Wait(); status != 0 {
		t.Fatalf("exit status %d", status)
	}

	// A server that is named for one run does not replace the choice.
	screen = termtest.Start(t, u.command("--base-url", fakemodel.Start(t, fakemodel.Ollama).URL, "hi"), 100, 30)
	screen.WaitFor("All finished.")

	u.run("run", "once more").expect(0)
	if request := u.lastRequest(); request.Model != "second" || len(u.model.Requests()) != 2 {
		t.Errorf("it asked %s, in request %d", request.Model, len(u.model.Requests()))
	}
}
