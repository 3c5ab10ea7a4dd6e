//go:build unix

package ui_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/ui/internal/tui/termtest"
)

const (
	demoBanner = "Demo: recorded replies of "
	demoOver   = "Demo: the recorded replies are over"
	offScript  = "the recording has no reply to this"

	editPrompt    = "┃ cart.sh"
	commandPrompt = "Run this command?"
)

// newVisitor is a user whose server has no model, and whose temp folder is their workspace, so that litter shows.
func newVisitor(t *testing.T) *user {
	t.Helper()
	u := newUser(t, fakemodel.Ollama, fakemodel.WithModels())
	u.env = append(u.env, "TMPDIR="+u.work)
	return u
}

// demoPath finds a file of the demo under way.
func (u *user) demoPath(name string) string {
	u.t.Helper()
	found, _ := filepath.Glob(u.path("reins-demo-*/shop/" + name))
	if len(found) != 1 {
		u.t.Fatalf("the scratch copies of %s: %q", name, found)
	}
	return found[0]
}

func (u *user) wantNoTraceOfTheDemo() {
	u.t.Helper()
	for _, folder := range []string{u.work, u.home} {
		if left, _ := os.ReadDir(folder); len(left) > 0 {
			u.t.Errorf("the demo left %s in %s", left[0].Name(), folder)
		}
	}
	if n := len(u.model.Requests()); n > 0 {
		u.t.Errorf("the user's server was asked %d times", n)
	}
}

// followUntil answers each prompt as the banner says, until the screen shows text beside one, or the recording is over.
func followUntil(screen *termtest.Terminal, text string, atEach ...func()) {
	round := regexp.MustCompile(`round \d+/`)
	for answered := ""; ; {
		var now string
		screen.Until("a prompt, or the end", func(s string) bool {
			now = s
			return strings.Contains(s, demoOver) || strings.Contains(s, "y yes") && strings.Contains(s, ". Answer ") && round.FindString(s) != answered
		})
		if strings.Contains(now, text) || strings.Contains(now, demoOver) {
			return
		}
		for _, do := range atEach {
			do()
		}
		if answered = round.FindString(now); strings.Contains(now, "Answer no.") {
			screen.Type("n")
		} else {
			screen.Type("y")
		}
	}
}

// If a change to the engine ends this early, record again: docs/release.md says how.
func TestTheDemoPlaysToItsEnd(t *testing.T) {
	t.Parallel()
	u := newVisitor(t)
	u.env = append(u.env, "COLORTERM=truecolor")
	u.configure("[policy]\napprove = \"all\"\n[tools]\nenabled = [\"read_file\"]\n") // neither holds in the demo
	screen := termtest.Start(t, u.command("demo"), 96, 34)
	followUntil(screen, editPrompt)
	contains(t, screen.Screen(), demoBanner, "(recorded)")
	before := u.read(u.demoPath("cart.sh"))
	followUntil(screen, demoOver, func() { screen.Picture("../docs/console.svg") }) // the last prompt is kept
	if strings.Contains(screen.Screen(), "cancelled") {
		t.Fatalf("the recording no longer fits the engine:\n%s", screen.Screen())
	}
	if u.read(u.demoPath("cart.sh")) == before {
		t.Error("cart.sh was not really changed")
	}
	send(screen, "/undo")
	screen.WaitFor("put back 1 file?")
	screen.Type("y")
	screen.WaitFor("undone: put back cart.sh")
	if now := u.read(u.demoPath("cart.sh")); now != before {
		t.Errorf("after /undo, cart.sh holds %q, want %q", now, before)
	}

	send(screen, "Now add tax")
	screen.WaitFor(offScript)
	quit(t, screen)
	if last := screen.Screen(); !strings.Contains(last, "To use a real model") || strings.Contains(last, "reins resume") {
		t.Errorf("its last words:\n%s", last)
	}
	if err := os.Remove(filepath.Join(u.home, "config.toml")); err != nil {
		t.Fatal(err)
	}
	u.wantNoTraceOfTheDemo()
}

func TestTheDemoEndsWhereTheUserLeavesTheRecording(t *testing.T) {
	t.Parallel()
	for name, stray := range map[string]func(*user, *termtest.Terminal){
		"an edit is denied": func(_ *user, screen *termtest.Terminal) {
			followUntil(screen, editPrompt)
			screen.Type("n")
		},
		"a command is denied": func(_ *user, screen *termtest.Terminal) {
			followUntil(screen, commandPrompt)
			screen.Type("n")
		},
		"a command is edited": func(_ *user, screen *termtest.Terminal) {
			followUntil(screen, commandPrompt)
			screen.Type("e")
			screen.WaitFor("enter done")
			send(screen, " >/dev/null")
			screen.WaitFor("Run this instead?")
			screen.Type("y")
		},
		"a command prints something else": func(u *user, screen *termtest.Terminal) {
			followUntil(screen, commandPrompt)
			u.write(u.demoPath("test.sh"), "echo other; exit 1\n")
			screen.Type("y")
		},
		"a message joins the task": func(_ *user, screen *termtest.Terminal) {
			followUntil(screen, editPrompt)
			screen.Paste("Use Python")
			screen.Press(termtest.Enter)
			screen.WaitFor("queued")
			answer(screen, "cart.sh", "y")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			u := newVisitor(t)
			screen := termtest.Start(t, u.command("demo"), 80, 40)
			stray(u, screen)
			screen.WaitFor(offScript)
			screen.WaitFor(demoOver)
			screen.WaitFor("cancelled")
			quit(t, screen)
			u.wantNoTraceOfTheDemo()
		})
	}
}

func TestTheFirstRunOffersTheDemoAndComesBack(t *testing.T) {
	t.Parallel()
	u := newVisitor(t)
	screen := termtest.Start(t, u.command(), 80, 24)
	screen.WaitFor("See a demo")
	screen.Press(termtest.Up, termtest.Up, termtest.Up)
	screen.WaitFor("▸ See a demo")
	screen.Press(termtest.Enter)
	screen.WaitFor(demoBanner)
	screen.WaitFor("✓ read_file")
	screen.Press(termtest.Ctrl('t'))
	screen.WaitFor("LAST TOOL")
	contains(t, screen.Screen(), demoBanner)
	screen.Press(termtest.Ctrl('c'))
	screen.WaitFor("See a demo")
	quit(t, screen)
	u.wantNoTraceOfTheDemo()
}
