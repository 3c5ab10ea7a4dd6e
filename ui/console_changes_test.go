//go:build unix

package ui_test

import (
	"fmt"
	"strings"
	"testing"

	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/ui/internal/tui/termtest"
)

const masksAge = `just now|\d+m ago`

// do has the model run a command, and waits for the task to end.
func (u *user) do(screen *termtest.Terminal, message, command string) {
	u.model.Script(shell(command), fakemodel.Say("Did: "+message))
	send(screen, message)
	screen.WaitFor("Did: " + message)
	screen.WaitFor("completed")
}

// choose opens a screen with a command, and presses each key once the text before it shows.
func choose(screen *termtest.Terminal, command string, textsAndKeys ...string) {
	screen.WaitFor("› Send a message")
	send(screen, command)
	for i := 0; i < len(textsAndKeys); i += 2 {
		screen.WaitFor(textsAndKeys[i])
		screen.Press(termtest.Key(textsAndKeys[i+1]))
	}
}

func TestACommandsLineCountsItsChangesAndOpensToThem(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.write("a.txt", "one\n")
	u.write("old.txt", "far\n")
	u.gitWith("", "init", "-q")
	screen := u.console("--approve", "all")
	u.do(screen, "First", "echo 1 > first.txt")
	u.do(screen, "Tidy", "echo two > a.txt; mv old.txt new.txt; mkdir empty; git add a.txt")
	waitForLine(screen, `✓ shell .* 3 files \+1 −1, git · exit 0`)
	screen.Press(termtest.Ctrl('r'))
	waitForLine(screen, `1 - one\n +1 \+ two(?s:.*)old.txt → new.txt`)

	choose(screen, "/diff")
	screen.WaitFor("Changes: Tidy")
	screen.Golden("diff-command")
	screen.Type("a")
	waitForLine(screen, `Whole session: First +4 files, git`)
	screen.Press(termtest.Esc)
	choose(screen, "/diff all", "first.txt  +1", "a", "Changes: Tidy", "e", "Changes: First", "q")
	choose(screen, "/diff some")
	screen.WaitFor("/diff all what the whole session did")
}

func TestTheChecksChangesGetOneLine(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.model.Script(fakemodel.Say("Done."), writeFile("ok", "yes\n"), fakemodel.Say("Done now."))
	screen := u.console("--approve", "all", "--check", "echo ran >> log; test -e ok", "Go")
	screen.Resize(80, 40)
	screen.WaitFor("completed")
	screen.WaitFor("± changed by the checks: 1 file +2")
	if shown := screen.Screen(); strings.Count(shown, "±") != 1 {
		t.Errorf("the screen:\n%s", shown)
	}
}

func TestUndoInTheConsoleStopsAtATaskWithNoCopy(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	screen := u.console()
	send(screen, "!echo good > report.md")
	screen.WaitFor("completed")
	u.leaveUncovered("huge.db")
	u.model.Script(shell("touch -c nothing"))
	send(screen, "Risk it")
	screen.WaitFor("┃ Undo does not cover huge.db (")
	answer(screen, "touch -c nothing", "y")
	screen.WaitFor("not covered by undo: huge.db (")

	choose(screen, "/undo", "e task before", "")
	contains(t, screen.Screen(), "So there is nothing to put back")
	_, rest, _ := strings.Cut(screen.Screen(), "To undo the task before it: ")
	if strings.Contains(screen.Screen(), "y yes") {
		t.Error("it offers to undo")
	}
	screen.Type("e")
	screen.WaitFor("put back 1 file?")
	screen.Press(termtest.Esc)
	contains(t, u.read("report.md"), "good")
	choose(screen, "/undo nosuch", "No task of this session has an ID", "")
	command, _, _ := strings.Cut(rest, "\n")
	choose(screen, command, "put back 1 file?", "y", "undone: put back report.md", "")
}

func TestAKeyUndoesTheUnsureChangesToo(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.changeInDoubt()
	screen := u.console("--approve", "all", "Go")
	screen.WaitFor("unsure who changed mine.txt")
	choose(screen, "/undo", "it will be left: it may not be this task's change", "u", "with its unsure changes, and put back 2 files?", "y")
	screen.WaitFor("undone: put back mine.txt, sure.txt")
	if got := u.read("mine.txt") + u.read("sure.txt"); got != "before\n" {
		t.Errorf("the files hold %q", got)
	}
}

func TestEveryLeftFileIsBehindTheSummary(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	screen := u.console("--approve", "all")
	u.do(screen, "Many", "for n in $(seq 2000); do echo $n > $n.txt; done")
	for n := 10; n < 40; n++ {
		u.write(fmt.Sprint(n, ".txt"), "mine\n")
	}
	choose(screen, "/undo", "put back 1970 files?", "y", "Left 30 files, each because it has changed since", string(termtest.Ctrl('r')))
	screen.WaitFor("Left 39.txt: it has changed since")
}

func TestRewindPutsBackFilesConversationOrBoth(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	screen := u.console("--approve", "all")
	choose(screen, "/rewind", "no message to go back to", "")
	u.do(screen, "One", "echo 1 > a.txt")
	u.do(screen, "Two", "echo 2 > a.txt")
	u.do(screen, "Three", "echo 3 > b.txt")
	hold := func(want string) {
		t.Helper()
		if got := u.read("a.txt") + u.read("b.txt"); got != want {
			t.Fatalf("the files hold %q, want %q", got, want)
		}
	}
	rewind := func(key string) {
		choose(screen, "/rewind", "▸ 3  Three", string(termtest.Up), "▸ 2  Two", string(termtest.Enter), "Before message 2", key)
	}
	undoTheMove := func(question string) {
		screen.WaitFor("Forked from session")
		waitForLine(screen, `^ › Two\n idle`)
		screen.Press(termtest.Ctrl('c'))
		choose(screen, "/undo", question, "y", "Returned from the fork", "")
		screen.WaitFor("Did: Three")
		hold("2\n3\n")
	}

	choose(screen, "/rewind", "▸ 3  Three", "")
	screen.Golden("rewind", masksAge)
	screen.Press(termtest.Esc)
	rewind("")
	screen.Golden("rewind-preview")
	screen.Type("f")
	screen.WaitFor("rewound to before message 2: put back a.txt, b.txt")
	hold("1\n")
	choose(screen, "/undo", "Undo this, and put back 2 files?", "y", "undone: put back", "")
	hold("2\n3\n")

	rewind("c")
	undoTheMove("Return to the session that it came from?")

	rewind("b")
	screen.WaitFor("Forked from session")
	hold("1\n")
	undoTheMove("Put back 2 files, and return to the session")
}

func TestARewindKeepsTheApprovalMode(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	screen := u.console("--approve", "all")
	u.do(screen, "One", "echo 1 > a.txt")
	screen.Press(termtest.ShiftTab)
	screen.WaitFor("approve: read")
	choose(screen, "/rewind", "▸ 1  One", string(termtest.Enter), "Before message 1", "b", "Forked from session", "")
	contains(t, screen.Screen(), "approve: read")
}
