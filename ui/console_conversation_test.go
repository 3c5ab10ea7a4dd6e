//go:build unix

package ui_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/ui/internal/tui/termtest"
)

func numbered(format string, count int) string {
	var text []byte
	for n := range count {
		text = fmt.Appendf(text, format, n)
	}
	return string(text)
}

func waitForCopy(screen *termtest.Terminal, text string) {
	screen.Until("a copy of "+text, func(string) bool { return strings.Contains(screen.Output(), ansi.SetSystemClipboard(text)) })
}

func TestEachSilenceIsExplainedWithAClock(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.Ollama, fakemodel.WithPage("/api/ps", `{"models":[]}`))
	loaded, thought := make(chan struct{}), make(chan struct{})
	command := shell("echo started $((6*7)); until test -e go; do sleep 0.1; done")
	command.Hold = loaded
	u.model.Script(command, fakemodel.Step{Reasoning: "Let me see.", Hold: thought, Calls: shell("ls").Calls},
		fakemodel.Step{Status: 429, Error: "slow down", Header: http.Header{"Retry-After": {"100"}}})
	screen := u.console("--approve", "all", "Work")
	waitForLine(screen, `Loading the model · [1-9]\d*s`)
	close(loaded)
	waitForLine(screen, `shell  echo started.* running · [1-9]\d*s\n +│ started 42`)
	u.write("go", "")
	waitForLine(screen, `∴ Let me see.\n\n.*Thinking · \d+s`)
	close(thought)
	waitForLine(screen, `Trying again in 1m\d\ds \(esc stops\)`)
	screen.Press(termtest.Esc)
	screen.WaitFor("Enter resumes")

	u = newUser(t, fakemodel.OpenAI)
	u.model.Script(hanging(""))
	waitForLine(u.console("Work"), `Reading about [\d.]+k? tokens · \d+s`)
}

func TestAnEditAPlanAndTheChangedFilesShow(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.write("cart.py", "def total(items):\n    return sum(items)\n")
	u.model.Script(
		call("plan", map[string]string{"steps": "Take the discount off\nTell the user"}),
		call("edit_file", map[string]string{"path": "cart.py", "old_string": "sum(items)", "new_string": "sum(items) - 5"}),
		call("plan", map[string]string{"steps": "[x] Take the discount off\nTell the user"}),
		fakemodel.Step{Reasoning: "That should do.", Text: "It is five less.", Hold: make(chan struct{})},
	)
	screen := u.console("--approve", "edits", "Fix the total in cart.py")
	screen.WaitFor("It is five less.")
	waitForLine(screen, `plan 1/2  Tell the user ─+ cart.py \+1 −1`)
	screen.Golden("conversation", `[\d.]+k? tokens`, `\d+%`)
	screen.Press(termtest.Ctrl('l'))
	waitForLine(screen, `Plan 1/2\n \[x\] Take the discount off`)
	screen.Resize(200, 30)
	screen.WaitFor("│ Changed")
	screen.Golden("conversation-wide", `[\d.]+k? tokens`, `\d+%`)
}

func TestReasoningIsFoldedAndCanBeTurnedOff(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.configure("ui.reasoning = false")
	u.model.Script(fakemodel.Step{Reasoning: numbered("Step %d. ", 30) + "So be it.", Text: "Yes."})
	screen := u.console("Is it?")
	screen.WaitFor("completed")
	if strings.Contains(screen.Output(), "Step 1") {
		t.Error("the reasoning was shown")
	}
	send(screen, "/reasoning")
	waitForLine(screen, `Thought: Step 0.*…$`)
	screen.Press(termtest.Ctrl('r'))
	screen.WaitFor("So be it.")
}

func TestOneResultIsOpenedAndAnswersAreCopiedClean(t *testing.T) {
	t.Parallel()
	const code, reply = "if a {\n\tb(\"购物车\")\n}", "Use **this**:\n```go\nif a {\n\tb(\"购物车\")\n}\n```\nThen:\n```sh\ngo test\n```"
	u := newUser(t, fakemodel.OpenAI)
	u.write("a.txt", "plums\n")
	u.write("b.txt", "pears\n")
	u.model.Script(call("read_file", map[string]string{"path": "a.txt"}), call("read_file", map[string]string{"path": "b.txt"}), fakemodel.Say(reply))
	screen := u.console("Look")
	screen.WaitFor("completed")
	screen.Press(termtest.Ctrl('y'))
	waitForCopy(screen, reply)
	send(screen, "/copy code")
	waitForCopy(screen, "go test")
	screen.Press(termtest.Ctrl('s'), "1")
	waitForCopy(screen, code)
	screen.WaitFor("Copied code block 1 of 2: 3 lines")

	screen.Press(termtest.Up, termtest.Enter)
	waitForLine(screen, `a.txt.*\n ▌ ✓ read_file  b.txt.*\n ▌.*pears`)
	screen.Golden("selection", `[\d.]+k? tokens`, `\d+%`)
	screen.Type("thanks")
	screen.WaitFor("› thanks")
}

func TestSearchFindsFoldedTextAndWrappedChinese(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.write("a.txt", "the 购物车 is folded\n")
	u.model.Script(call("read_file", map[string]string{"path": "a.txt"}),
		fakemodel.Say(numbered("- item %d\n", 40)+"\n"+strings.Repeat("字", 37)+"购物车\n\n"+numbered("- entry %d\n", 40)))
	screen := u.console("Look")
	screen.WaitFor("completed")
	screen.Type("a draft")
	screen.Press(termtest.Ctrl('f'))
	screen.Type("购物车")
	waitForLine(screen, `(?s)▌ 字+购\n +物车.*find 购物车 +2 of 2`)
	contains(t, screen.Output(), "\x1b[7;4m购", "\x1b[7;4m物车")
	screen.Press(termtest.Enter)
	waitForLine(screen, `(?s)▌[^\n]*the 购物车 is folded.*1 of 2`)
	screen.Golden("search", `[\d.]+k? tokens`, `\d+%`)
	screen.Type("?")
	screen.WaitFor("no match")
	screen.Press(termtest.Backspace, termtest.Down, termtest.Esc)
	screen.WaitFor("› a draft")
	screen.WaitFor("is folded")
}

func TestScrollingHoldsItsPlaceAsAReplyEndsAndTheWindowChanges(t *testing.T) {
	t.Parallel()
	u, more := newUser(t, fakemodel.OpenAI), make(chan struct{})
	u.model.Script(fakemodel.Step{Reasoning: "Hm.", Text: numbered("Line %d has a few words in it, which wrap in a narrow window.\n", 80), Hold: more})
	screen := u.console("List them")
	screen.WaitFor("Line 79 ")
	screen.Press(termtest.PageUp)
	screen.WaitFor("more below")
	topLine := func(screen string) string { return strings.Split(screen, "\n")[2] }
	top := topLine(screen.Screen())
	close(more)
	screen.WaitFor("completed")
	for _, width := range []int{40, 100} {
		screen.Resize(width, 24)
		waitForLine(screen, fmt.Sprintf(`^ ─{%d} ↓ more below`, width-24))
		if now := topLine(screen.Screen()); !strings.HasPrefix(top, now) || !strings.Contains(now, "Line") {
			t.Errorf("at width %d the top line is %q, and was %q", width, now, top)
		}
	}
}

func TestDiffUndoAndTakingItBack(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.model.Script(writeFile("a.txt", "plums\n"), writeFile("b.txt", numbered("pear %d\n", 40)))
	screen := u.console("--approve", "edits")
	send(screen, "/undo")
	screen.WaitFor("No task in this session has changed a file")
	send(screen, "Write them")
	screen.WaitFor("completed")
	send(screen, "/diff")
	screen.WaitFor("Changes: Write them")
	screen.Golden("diff")
	screen.Press(termtest.End)
	screen.WaitFor("40 + pear 39")
	screen.Press(termtest.Esc)

	u.write("a.txt", "mine\n")
	undo := func(question string, key termtest.Key) {
		screen.WaitFor("? help")
		send(screen, "/undo")
		screen.WaitFor(question)
		screen.Press(key)
	}
	undo("put back 1 file?", "")
	screen.Golden("undo")
	screen.Press("n")
	undo("put back 1 file?", "y")
	waitForLine(screen, `undone: put back b.txt\n +Left a.txt: it has changed since`)
	if got := u.read("a.txt") + u.read("b.txt"); got != "mine\n" {
		t.Errorf("the files hold %q", got)
	}
	undo("Take the undo back", "y")
	screen.WaitFor("took the undo back")
	contains(t, u.read("b.txt"), "pear 39")
}

func TestYourOwnCommandShowsItsOutputUnfolded(t *testing.T) {
	t.Parallel()
	screen := newUser(t, fakemodel.OpenAI).console()
	send(screen, "!seq 10")
	screen.WaitFor("completed")
	waitForLine(screen, `you ran  seq 10 +exit 0\n +│ 1\n( +│ \d+\n){9}\n`)
}

func TestContextCompactAndAMessageThatIsTooLong(t *testing.T) {
	t.Parallel()
	u, summarised := newUser(t, fakemodel.OpenAI, fakemodel.WithWindow(8000)), make(chan struct{})
	for n := range 8 {
		name := fmt.Sprint(n, ".txt")
		u.write(name, numbered(name+" has a line %d\n", 50))
		u.model.Script(call("read_file", map[string]string{"path": name}))
	}
	u.model.Script(fakemodel.Say("All read."), fakemodel.Step{Text: "Eight files were read.", Hold: summarised})
	screen := u.console("Read them")
	screen.WaitFor("completed")
	send(screen, "/context")
	screen.WaitFor("of the window's 8.0k tokens")
	send(screen, "/compact")
	waitForLine(screen, `Compacting · [1-9]\d*s`)
	close(summarised)
	screen.WaitFor("compacted from")

	asked := len(u.model.Requests())
	screen.Paste(numbered("a line of the log %d\n", 3000))
	screen.Press(termtest.Enter)
	screen.WaitFor("Not sent")
	screen.WaitFor("› [pasted 3000 lines]")
	if len(u.model.Requests()) != asked {
		t.Error("the message was sent")
	}
}
