//go:build unix

package ui_test

import (
	"strings"
	"testing"

	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/ui/internal/tui/termtest"
)

func browse(screen *termtest.Terminal, until string) {
	screen.Press(termtest.Ctrl('o'))
	screen.WaitFor("Type to search")
	screen.WaitFor(until)
}

func TestFindASessionByItsTextAndForkIt(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.shop()
	u.write("reports/a.txt", "")
	u.model.Script(fakemodel.Say("第三季度的总价上涨了。"), fakemodel.Say("It rounds down."))
	u.run("run", "-C", "reports", "Weekly report").expect(0)

	screen := u.console()
	browse(screen, "Rounding is half up.")
	screen.Golden("sessions")
	screen.Type("总价")
	screen.WaitFor("1 found")
	screen.Press(termtest.Tab)
	screen.WaitFor("2 found")
	screen.Resize(140, 24)
	screen.Golden("sessions_search")

	screen.Press(termtest.Ctrl('u'))
	screen.Type("cart")
	screen.WaitFor("1 found")
	screen.Resize(80, 24)
	screen.Press(termtest.Ctrl('f'))
	screen.WaitFor("fork here")
	screen.Golden("sessions_fork")
	screen.Press(termtest.Enter)
	screen.WaitFor("Forked from session")
	screen.WaitFor("› How does it round?")
	send(screen, " Down?")
	screen.WaitFor("It rounds down.")
	sent := u.lastRequest().Text()
	if contains(t, sent, "ignored the discount", "How does it round? Down?"); strings.Contains(sent, "half up") {
		t.Errorf("the fork was sent:\n%s", sent)
	}
	quit(t, screen)
}

func TestResumeRenameExportAndDeleteASession(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	id := u.shop()
	u.model.Script(hanging("Still working"), fakemodel.Say("A fresh start."))

	screen := u.console()
	browse(screen, "Fix the cart")
	screen.Press(termtest.Enter)
	screen.WaitGone("Type to search")
	send(screen, "Go on")
	screen.WaitFor("Still working")

	browse(screen, "planning")
	screen.Press(termtest.Ctrl('x'))
	screen.WaitFor("this session is running")
	screen.Press(termtest.Ctrl('r'), termtest.Ctrl('u'))
	send(screen, "Pricing")
	screen.WaitFor("▸ Pricing")
	screen.Press(termtest.Ctrl('e'))
	screen.WaitFor("m Markdown")
	screen.Type("m")
	screen.WaitFor("Exported to")
	contains(t, u.read("reins-"+id+".md"), "# Pricing", "Go on")

	screen.Press(termtest.Esc)
	screen.WaitGone("Type to search")
	screen.Press(termtest.Esc)
	screen.WaitFor("paused")
	browse(screen, "paused")
	screen.Press(termtest.Ctrl('x'))
	screen.WaitFor("Delete “Pricing” for good?")
	screen.Press(termtest.Enter) // only y deletes
	screen.WaitGone("for good?")
	screen.Press(termtest.Ctrl('x'))
	screen.WaitFor("for good?")
	screen.Type("y")
	screen.WaitFor("No sessions in this folder yet.")

	screen.Press(termtest.Esc)
	screen.WaitGone("Type to search")
	send(screen, "Begin again")
	screen.WaitFor("A fresh start.")
	quit(t, screen)
	if list := u.sessions(); len(list) != 1 || list[0]["id"] == id || strings.Contains(u.lastRequest().Text(), "Fix the cart") {
		t.Errorf("the deleted session came back: %v", list)
	}
}
