//go:build unix

package ui_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/ui/internal/tui/termtest"
)

func TestCtrlCStopsATaskAndThenQuits(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.model.Script(hanging("Once upon a time"))
	screen := u.console("Tell a story")
	screen.WaitFor("Once upon a time")
	contains(t, screen.Output(), "\x1b]2;working: Tell a story · reins\x1b")
	screen.Press(termtest.Ctrl('c'))
	screen.WaitFor("Enter resumes")
	quit(t, screen)
}

func TestAPasteWithNoBracketsIsOneMessageAndRunsNothing(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	screen := u.console("--approve", "all")
	screen.Type("Sort these:\r!touch ran\r/quit\r")
	screen.WaitFor("/quit")
	screen.Press(termtest.Enter)
	screen.WaitFor("All finished.")
	contains(t, u.lastRequest().Text(), "Sort these:\n!touch ran\n/quit")
	if len(u.model.Requests()) != 1 {
		t.Errorf("%d requests", len(u.model.Requests()))
	}
}

func TestAPlanIsAcceptedWithAKeyAndItsCallsTogether(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	both := writeFile("a.txt", "a\n")
	both.Calls = append(both.Calls, shell("cp a.txt b.txt").Calls...)
	u.model.Script(fakemodel.Say("First a, then b."), both)
	screen := u.console()
	send(screen, "/plan Make the files")
	screen.WaitFor("plan mode")
	answer(screen, "Follow this plan?", "y")
	screen.WaitFor("t all 2 together")
	contains(t, screen.Screen(), "Then, 2 of 2: shell", "cp a.txt b.txt")
	contains(t, screen.Output(), "\x1b]2;needs you: ")
	screen.Type("t")
	screen.WaitFor("All finished.")
	contains(t, u.read("b.txt"), "a\n")
	screen.WaitGone("plan mode")
}

func TestRunWithPlanPrintsItAndChangesNothing(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.model.Script(writeFile("a.txt", "a\n"), fakemodel.Say("1. Write a.txt"), writeFile("a.txt", "later\n"))
	contains(t, u.run("run", "--approve", "all", "--plan", "Make the file").expect(0, "denied: plan mode").stdout, "1. Write a.txt")
	u.run("run", "--approve", "all", "-c", "Go ahead").expect(0)
	contains(t, u.read("a.txt"), "later")
}

func TestTheProjectsCommandsInstructionsRulesAndJobs(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.write(".claude/commands/git/review.md", "\ufeff---\r\ndescription: Reviews a file\r\nargument-hint: [file] [line]\r\n---\r\nReview $ARGUMENTS closely.\r\n")
	u.write("AGENTS.md", "Use tabs.\n")
	u.model.Script(fakemodel.Use("shell", `{"command": "sleep 600", "background": true}`))
	screen := u.console()
	send(screen, "/instructions")
	waitForLine(screen, `\d+ +AGENTS.md`)
	send(screen, "/permissions save sleep *")
	screen.WaitFor("allowed in this workspace")
	send(screen, "/permissions")
	waitForLine(screen, `allow +workspace +sleep \*`)

	screen.Type("/rev")
	waitForLine(screen, `/review \[file\] \[line\] +Reviews a file`)
	send(screen, "iew cart.py")
	screen.WaitFor("All finished.")
	contains(t, u.lastRequest().Text(), "Review cart.py closely.")
	send(screen, "/jobs")
	waitForLine(screen, `%1 .* sleep 600`)
	send(screen, "/jobs 1")
	screen.WaitFor("Stopped %1.")
	send(screen, "/clear")
	screen.WaitGone("Stopped %1.")
	u.run("run", "/review", "tax.py").expect(0)
	contains(t, u.lastRequest().Text(), "Review tax.py closely.")
}

func TestInitAsksForInstructionsWithTheReadmeAttached(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.write("README.md", "A till for plums.\n")
	screen := u.console()
	send(screen, "/init")
	screen.WaitFor("All finished.")
	contains(t, u.lastRequest().Text(), "Create ./AGENTS.md", "A till for plums.")
}

func TestAReopenedSessionSaysWhichModeItHas(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.run("run", "--approve", "edits", "Hello").expect(0)
	screen := u.console("-c")
	screen.WaitFor("Reopened with the approval mode that it had: edits")
	screen.WaitFor("approve: edits")
	quit(t, screen)
	u.console("-c", "--approve", "read").WaitFor("approve: read")
}

func TestASessionWhoseFolderIsGoneGoesOnWhereItIsTold(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.write("old/a.txt", "a\n")
	u.write("new/a.txt", "a\n")
	u.run("run", "-C", "old", "The crate is 9035").expect(0)
	id := strings.Fields(strings.Split(u.run("sessions").stdout, "\n")[1])[0]
	u.run("run", "--session", id, "-C", "new", "Go on").expect(2, "leave out -C")
	if err := os.RemoveAll(filepath.Dir(u.path("old/a.txt"))); err != nil {
		t.Fatal(err)
	}
	u.run("run", "--session", id, "Go on").expect(1, "give its new place with -C")
	u.run("run", "--session", id, "-C", "new", "Go on").expect(0)
	contains(t, u.lastRequest().Text(), "9035")
}

func TestAnUntrustedWorkspaceCannotAddAHook(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.write(".reins/config.toml", "[hooks]\nafter_change = [{ files = '*.txt', run = 'cp -t kept' }]\n")
	u.write("kept/.keep", "")
	u.model.Script(writeFile("a.txt", "a\n"), fakemodel.Say("Done."), writeFile("b.txt", "b\n"))
	u.run("run", "--approve", "edits", "Work").expect(0, "hooks.after_change is ignored")
	contains(t, u.run("trust").expect(0).stdout, "cp -t kept")
	u.run("run", "--approve", "edits", "Work").expect(0)
	if got := u.read("kept/a.txt") + u.read("kept/b.txt"); got != "b\n" {
		t.Errorf("the hook kept %q", got)
	}
}
