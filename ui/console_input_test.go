//go:build unix

package ui_test

import (
	"os"
	"strings"
	"testing"

	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/ui/internal/tui/termtest"
)

func TestHistoryReachesEarlierSessions(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.run("run", "said yesterday").expect(0)
	screen := u.console()
	screen.Until("the earlier message", func(s string) bool {
		screen.Press(termtest.Up)
		return strings.Contains(s, "› said yesterday")
	})
}

func TestTheEditorChangesTheDraftOrLosesNothing(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.write("my editor.sh", `echo "editing"; read -r how; printf '\357\273\277%s, %s\r\nand more\r\n' "$(cat "$2")" "$1" > "$2"; exit "$how"`)
	u.env = append(u.env, `VISUAL=sh "my editor.sh" --wait`, "EDITOR=false", "TMPDIR="+u.work)
	screen := u.console()
	edit := func(status string) {
		screen.Press(termtest.Ctrl('g'))
		screen.WaitFor("editing")
		send(screen, status)
	}
	screen.Type("my draft")
	edit("3")
	screen.WaitFor("exit status 3")
	waitForLine(screen, `› my draft\s*$`)
	edit("0")
	screen.WaitFor("and more")
	screen.Press(termtest.Enter)
	screen.WaitFor("All finished.")
	contains(t, u.lastRequest().Text(), "\nmy draft, --wait\nand more")
	if left, _ := os.ReadDir(u.work); len(left) != 2 || !strings.Contains(u.read(left[1].Name()), "and more") {
		t.Errorf("want only the failed edit kept, beside the script: %v", left)
	}
}

func TestAFileIsCompletedAndRead(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.Ollama)
	u.write(".gitignore", "*.log")
	for _, name := range []string{"report.log", "docs/年度 report.md", "src/report.go", "src/render_port.go"} {
		u.write(name, "inside "+name)
	}
	u.write("shot.png", "\x89PNG\r\n\x1a\n")
	screen := u.console()
	screen.Type("Check @report")
	screen.WaitFor("▸ src/report.go")
	screen.Golden("complete-files")
	screen.Press(termtest.Down, termtest.Enter)
	screen.WaitFor(`› Check @"docs/年度 report.md"`)
	send(screen, "and @src/report.go")
	screen.WaitFor("All finished.")
	contains(t, u.lastRequest().Text(), "inside docs/年度 report.md", "inside src/report.go")

	send(screen, "See @shot.png")
	screen.WaitFor("m cannot see images")
	screen.WaitFor("› See @shot.png")

	u.run("run", "Read @src/render_port.go").expect(0)
	contains(t, u.lastRequest().Text(), "inside src/render_port.go")
}

func TestCommandsAreCompletedAndSlipsHeldBack(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	screen := u.console()
	screen.Type("/")
	screen.Golden("complete-commands")
	screen.Type("exp")
	screen.Press(termtest.Enter)
	send(screen, "out.txt")
	screen.WaitFor("out.txt exists and is not empty")
	send(screen, "/unch")
	screen.WaitFor("No checks are set")

	send(screen, "/mdoel")
	screen.WaitFor("Did you mean /model?")
	screen.WaitFor("› /mdoel")
	screen.Press(termtest.Ctrl('u'))
	send(screen, "/quit is a word that I like")
	screen.WaitFor("/quit takes nothing after it")
	screen.Press(termtest.Ctrl('u'))
	send(screen, "/etc/hosts is what?")
	screen.WaitFor("All finished.")
	if requests := u.model.Requests(); len(requests) != 1 || !strings.Contains(requests[0].News(), "/etc/hosts is what?") {
		t.Errorf("the model was sent %v", requests)
	}

	send(screen, "/export talk.md")
	screen.WaitFor("Saved as")
	contains(t, u.read("talk.md"), "All finished.")
	send(screen, "/new")
	screen.WaitGone("All finished.")
	send(screen, "/quit")
	if status := screen.Wait(); status != 0 {
		t.Errorf("exit status %d", status)
	}
}

func TestTheUsersOwnCommandRunsUnaskedAndTheModelSeesIt(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	screen := u.console()
	send(screen, "!expr 6 '*' 707 | tee made.txt")
	screen.WaitFor("4242")
	waitForLine(screen, `^ completed *$`)
	send(screen, "What was that?")
	screen.WaitFor("All finished.")
	if requests := u.model.Requests(); len(requests) != 1 || !strings.Contains(requests[0].Text(), "4242") || u.read("made.txt") != "4242\n" {
		t.Errorf("the model was sent %v", requests)
	}
}

func TestAQueuedMessageIsTakenBack(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	hold := make(chan struct{})
	u.model.Script(fakemodel.Step{Text: "Working.", Hold: hold})
	screen := u.console("Begin")
	screen.WaitFor("Working.")
	send(screen, "use tabs")
	screen.WaitFor("takes back what is queued")
	screen.Press(termtest.Up)
	screen.Until("the message in the input", func(s string) bool { return strings.Contains(s, "› use tabs") && !strings.Contains(s, "queued") })
	screen.Press(termtest.Ctrl('w'))
	send(screen, "spaces")
	screen.WaitFor("queued")
	close(hold)
	screen.WaitFor("All finished.")
	if news := u.lastRequest().News(); news != "use spaces" {
		t.Errorf("the model was sent %q", news)
	}
}

func TestTabForAWordNeverMovesToTheApproval(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.write("notes.md", "")
	u.model.Script(shell("touch ran"))
	screen := u.console("Begin")
	screen.WaitFor("y yes")
	screen.Type("@not")
	screen.WaitFor("▸ notes.md")
	screen.Type("\t\ty")
	screen.WaitFor("› @notes.md y")
	screen.Type(" @zz\ty")
	screen.WaitFor("› @notes.md y @zzy")
	screen.WaitFor("No file matches")
	if _, err := os.Stat(u.path("ran")); err == nil {
		t.Fatal("typing approved the command")
	}
	screen.Press(termtest.Esc, termtest.Tab)
	screen.WaitFor("y yes")
	screen.Type("y")
	screen.WaitFor("All finished.")
}

func TestTheChatsKeysCanBeRebound(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.configure("[keys]\n\"chat.send\" = \"ctrl+x\"\n\"input.new_line\" = \"enter\"\n")
	screen := u.console()
	send(screen, "one")
	screen.Type("two")
	screen.Press(termtest.Ctrl('x'))
	screen.WaitFor("All finished.")
	contains(t, u.lastRequest().Text(), "one\ntwo")
}
