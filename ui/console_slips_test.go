//go:build unix

package ui_test

import (
	"strings"
	"testing"

	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/ui/internal/tui/termtest"
)

func TestKeysTypedBehindACommandFollowIt(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.model.Script(fakemodel.Say("Four plums."), fakemodel.Say("Two pears."))
	screen := u.console("Count the plums")
	screen.WaitFor("completed")
	screen.Press("/new" + termtest.Enter + "And the pears" + termtest.Enter)
	screen.WaitFor("Two pears.")
	if sent := u.lastRequest().Text(); strings.Contains(sent, "plums") {
		t.Errorf("the old session was sent:\n%s", sent)
	}
	screen.Press("/sessions" + termtest.Enter + "plums" + termtest.Enter)
	screen.WaitFor("Four plums.")
}

func TestAMistypedFileIsHeldBack(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.write("src/Cart.go", "inside the cart")
	u.write("Makefile", "")
	screen := u.console()
	for message, doubt := range map[string]string{
		"Read @src/crat.go, please": "There is no file src/crat.go. Did you mean src/Cart.go?",
		"Run @Makefiel now":         "There is no file Makefiel. Did you mean Makefile?",
		"看 @报告.md的内容 please":        "There is no file 报告.md; tab after a name completes it.",
	} {
		send(screen, message)
		screen.WaitFor(doubt)
		screen.Press(termtest.Ctrl('u'))
	}
	if len(u.model.Requests()) > 0 {
		t.Fatal("one was sent")
	}

	u.model.Script(fakemodel.Say("Made."), fakemodel.Say("Asked."))
	send(screen, "Make @new.txt now")
	screen.WaitFor("There is no file new.txt")
	screen.Press(termtest.Enter)
	screen.WaitFor("Made.")
	screen.WaitFor("completed")
	screen.Paste("\t@pasted.py\n")
	send(screen, "Ask @ann or ann@example.com of @types/node, @app.get('/'), @src/ and @src/Cart.go. Thanks")
	screen.WaitFor("Asked.")
	contains(t, u.lastRequest().Text(), "inside the cart")
}

func TestADeletedSessionComesBackOnlyByASecondEnter(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	id := u.shop()
	screen := u.console("--continue")
	screen.WaitFor("Rounding is half up.")
	u.run("sessions", "rm", id).expect(0)
	send(screen, "One more thing")
	screen.WaitFor("has been deleted in another terminal")
	screen.WaitFor("› One more thing")
	if list := u.sessions(); len(list) > 0 {
		t.Fatalf("it came back unasked: %v", list)
	}
	screen.Press(termtest.Enter)
	screen.WaitFor("All finished.")
	contains(t, u.run("sessions", "show", id).expect(0).stdout, "Rounding is half up.", "One more thing")
}

func TestTheWheelOutlivesReboundKeys(t *testing.T) {
	t.Parallel()
	const up, down termtest.Key = "\x1b[<64;9;9M", "\x1b[<65;9;9M"
	u := newUser(t, fakemodel.OpenAI)
	u.configure("[keys]\n'help.up' = 'u'\n'help.down' = 'd'\n'chat.page_up' = 'f5'")
	u.model.Script(fakemodel.Say(numbered("- item %d.\n", 40)))
	screen := u.console("List them")
	screen.WaitFor("completed")
	screen.Press(up)
	screen.WaitFor("more below")
	screen.Type("?")
	screen.WaitFor("1–20 of")
	screen.Press(down, down, down, up)
	screen.WaitFor("3–22 of")
}
