//go:build unix

package ui_test

import (
	"os"
	"strings"
	"testing"

	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/ui/internal/tui/termtest"
)

func TestAlwaysAllowsTheLikeOfACommandAndNoMore(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.model.Script(shell("mkdir one"), shell("mkdir two"), shell("rm -r one"))
	screen := u.console("Work")
	waitForLine(screen, `runs mkdir · risky · (not )?sandboxed`)
	screen.WaitFor(`a always "mkdir *"`)
	answer(screen, "mkdir one", "a")

	answer(screen, "rm -r one", "a") // it is not on offer, so it is text
	waitForLine(screen, "› a$")
	if _, err := os.Stat(u.path("two")); err != nil || strings.Contains(screen.Screen(), "a always") {
		t.Errorf("%v\n%s", err, screen.Screen())
	}
}

func TestAlwaysForAnEditChangesTheMode(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.model.Script(writeFile("a.txt", "1"), writeFile("b.txt", "2"))
	screen := u.console("Work")
	screen.WaitFor("a always, for edits in this session")
	answer(screen, "a.txt", "a")
	screen.WaitFor("All finished.")
	contains(t, screen.Screen(), "approve: edits")
	contains(t, u.read("b.txt"), "2")
}

func TestAWorkspaceRuleIsConfirmedListedAndForgotten(t *testing.T) {
	u, screen := askedToRun(t, "mkdir one")
	screen.Type("w")
	screen.WaitFor("enter saves it")
	screen.Type("h")
	waitForLine(screen, "› wh$")
	screen.Press(termtest.Ctrl('u'))
	answer(screen, "mkdir one", "w")
	screen.WaitFor("enter saves it")
	contains(t, u.run("trust", "--list").expect(0).stdout, "No rules")
	screen.Press(termtest.Enter)
	screen.WaitFor("All finished.")

	contains(t, u.run("trust", "--list").expect(0).stdout, "  mkdir *\n")
	u.run("trust", "--forget", "mkdir").expect(2, `no rule "mkdir"`)
	contains(t, u.run("trust", "--forget", "mkdir *").expect(0).stdout, "No rules")
}

func TestAnEditedCommandIsShownAgainBeforeItRuns(t *testing.T) {
	u, screen := askedToRun(t, "echo x > theirs")
	screen.Type("e")
	waitForLine(screen, "› echo x > theirs$")
	screen.Press(termtest.Ctrl('w'))
	send(screen, "mine")
	screen.WaitFor("Run this instead?")
	if u.read("mine") != "" {
		t.Fatal("Enter ran it")
	}
	screen.Type("y")
	screen.WaitFor("All finished.")
	if u.read("mine") == "" || u.read("theirs") != "" {
		t.Error("the wrong command ran")
	}
	contains(t, u.lastRequest().News(), "changed the command to:\necho x > mine")
}

func TestADenialCarriesItsReasonAndKeepsTheDraft(t *testing.T) {
	u, screen := askedToRun(t, "echo x > ran")
	screen.Type("my draft")
	screen.Press(termtest.Tab, "r")
	screen.WaitFor("Why not?")
	screen.Press(termtest.Esc)
	waitForLine(screen, "› my draft$")

	screen.Press(termtest.Tab, "r")
	screen.WaitFor("Why not?")
	screen.Paste("y\n")
	send(screen, "use make instead")
	screen.WaitFor("All finished.")
	waitForLine(screen, "› my draft$")
	contains(t, u.lastRequest().News(), "denied", "use make instead")
	if u.read("ran") != "" {
		t.Error("the command ran")
	}
}

func TestALongReasonForAskingIsShownInFull(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.configure("policy = { approve = 'all', deny = ['git push --force *'] }")
	u.model.Script(shell("$EDITOR notes"))
	u.console("Work").WaitFor(`cannot be checked against the deny rule "git push --force *"`)
}

func TestAKeyInAMessageIsHiddenUntilItIsRevealed(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	const key = "sk-q7Zr2Lm9Xv4Tb8Nc1Kd6Wf3H"
	u.model.Script(fakemodel.Say("First."))
	screen := u.console("Use " + key)
	screen.WaitFor("Hidden from the model: API key")
	screen.WaitFor("First.")
	if strings.Contains(u.lastRequest().Text(), key) {
		t.Fatal("it was sent")
	}
	send(screen, "/reveal API key")
	screen.WaitFor("The model sees API key")
	send(screen, "Go on")
	screen.WaitFor("All finished.")
	contains(t, u.lastRequest().Text(), key)
}
