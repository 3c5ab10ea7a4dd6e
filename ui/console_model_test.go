//go:build unix

package ui_test

import (
	"fmt"
	"strings"
	"testing"

	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/ui/internal/tui/termtest"
)

const farKey = "far-key-0123456789"

// withFarProfile gives the user a second server, which has a key of its own.
func (u *user) withFarProfile() *fakemodel.Server {
	far := fakemodel.Start(u.t, fakemodel.OpenAI, fakemodel.WithModels("huge", "huger"), fakemodel.WithKey(farKey))
	u.configure(fmt.Sprintf("[model]\nname = \"m\"\n[profiles.far]\nbase_url = %q\nname = \"huge\"\napi_key_env = \"FAR_KEY\"\n", far.URL))
	u.env = append(u.env, "FAR_KEY="+farKey, "OPENAI_API_KEY=near-key-0123456789")
	return far
}

func TestModelsAndProfilesAreSwitchedMidSession(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.Ollama, fakemodel.WithModels("gemma3:4b", "m", "qwen3:8b"))
	far := u.withFarProfile()
	u.model.Each(func(r fakemodel.Request) fakemodel.Step { return fakemodel.Say("I am " + r.Model) })
	screen := u.console()
	send(screen, "/model")
	waitForLine(screen, `▸ m .*in use`)
	screen.Golden("model-picker")
	send(screen, "qwen")
	screen.WaitFor("Switched to qwen3:8b")
	send(screen, "Who are you?")
	screen.WaitFor("I am qwen3:8b")

	send(screen, "/model far")
	send(screen, "And you?")
	screen.WaitFor("All finished.")
	waitForLine(screen, `huge · approve`)
	contains(t, far.Requests()[0].Text(), "I am qwen3:8b", "And you?")

	send(screen, "/model hgue")
	screen.WaitFor("Did you mean")
	screen.WaitFor("› /model hgue")
	screen.Press(termtest.Ctrl('u'))
	far.Close()
	send(screen, "/model default")
	screen.WaitFor("Switched to m")
	send(screen, "/model far")
	screen.WaitFor("Not switched")
}

func TestAMissingModelIsDownloadedAfterAYes(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.Ollama)
	hold := make(chan struct{})
	u.model.ScriptPulls(fakemodel.Pull{Error: "no space left on device"}, fakemodel.Pull{Hold: hold})
	screen := u.console()
	send(screen, "/model qwen3:8b")
	screen.WaitFor("y download it")
	if pulls := u.model.Pulls(); len(pulls) != 0 {
		t.Fatalf("downloaded unasked: %v", pulls)
	}
	screen.Type("y")
	screen.WaitFor("no space left")
	screen.Type("y")
	screen.WaitFor("50% · 2.0 GB of 4.0 GB")
	screen.Golden("model-download")
	close(hold)
	screen.WaitFor("Downloaded qwen3:8b")
	screen.Press(termtest.Enter)
	send(screen, "Hello")
	screen.WaitFor("All finished.")
	if model := u.lastRequest().Model; model != "qwen3:8b" {
		t.Errorf("%s was asked", model)
	}
}

func TestTheProfileFlagChoosesTheServerAndKeepsBothKeysFromCommands(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	far := u.withFarProfile()
	far.Script(shell("env"))
	u.run("run", "--profile", "far", "--model", "huger", "--approve", "all", "Show the environment").expect(0)
	last := far.Requests()[1]
	if seen := last.Text(); last.Model != "huger" || !strings.Contains(seen, "REINS_HOME") || strings.Contains(seen, "_KEY") || len(u.model.Requests()) > 0 {
		t.Errorf("%s was sent:\n%s", last.Model, seen)
	}
	u.run("run", "--profile", "near", "Hello").expect(2, `no profile "near"`, "has far")
}
