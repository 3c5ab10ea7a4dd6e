//go:build unix

package ui_test

import (
	"strings"
	"testing"

	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/ui/internal/tui/termtest"
)

const statusCounts = `[\d.]+k? tokens|[▰▱]+ \d+%`

func TestEachKindOfApprovalHasItsScreen(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.model.Script(writeFile("cart.txt", "total = 2\n"), shell("make test"))
	screen := u.console("Fix the cart")
	screen.WaitFor("y yes")
	screen.Golden("approval-change", statusCounts)
	screen.Type("y")
	screen.WaitFor("e edit")
	screen.Golden("approval-command", statusCounts, sandboxed)
	screen.Press("r", termtest.Enter, "Too slow")
	screen.Golden("approval-reason", statusCounts, sandboxed)
}

func TestAFactIsAddedOnTheMemoryScreen(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	screen := u.console()
	send(screen, "/memory")
	screen.WaitFor("Nothing yet")
	screen.Press(termtest.Ctrl('a'))
	send(screen, "The cart is counted in guineas")
	screen.WaitFor("ctrl+p pin")
	screen.Golden("memory")
	screen.Press(termtest.Esc)
	send(screen, "How is the cart counted?")
	screen.WaitFor("All finished.")
	contains(t, u.lastRequest().Text(), "guineas")
}

func TestLinesAndALargePasteAreSentAsWritten(t *testing.T) {
	t.Parallel()
	u, log := newUser(t, fakemodel.OpenAI), numbered("\tat frame %d\n", 300)
	screen := u.console()
	screen.Press("Why", termtest.AltEnter, "this?", termtest.Ctrl('j'))
	screen.Paste(log)
	waitForLine(screen, `› Why\n +this\?\n +\[pasted 300 lines\]`)
	screen.Press(termtest.Enter)
	screen.WaitFor("All finished.")
	contains(t, u.lastRequest().Text(), "Why\nthis?\n"+strings.TrimSuffix(log, "\n"))
}

func TestTheHeaderCountsWhatStoppedOutOfSight(t *testing.T) {
	t.Parallel()
	u, away := newUser(t, fakemodel.OpenAI), make(chan struct{})
	u.model.Script(fakemodel.Step{Text: "## Plums\n\nThere are **four**.", Hold: away})
	screen := u.console("Count the plums")
	screen.WaitFor("There are")
	screen.Press(termtest.Ctrl('n'))
	screen.WaitFor("1 running")
	close(away)
	screen.WaitFor("1 done (ctrl+t)")
	send(screen, "/tasks")
	screen.WaitFor("· Plums There are four.")
	screen.Press(termtest.Enter)
	screen.WaitFor("› Count the plums")
	screen.WaitFor("Send a message")
	screen.Press(termtest.Ctrl('n'))
	screen.WaitFor("Ask a question")
	if strings.Contains(screen.Screen(), "1 done") {
		t.Errorf("it is still counted:\n%s", screen.Screen())
	}
}

func TestATaskIsCancelledFromTheDashboard(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI, fakemodel.WithModels("fake"))
	u.model.Script(hanging("Working"))
	screen := u.dashboard()
	startTask(screen, "s", "Rename the whole API")
	waitForLine(screen, `▸ Rename the whole API +work +planning`)
	screen.Type("x")
	screen.WaitFor("again to cancel")
	screen.Type("x")
	waitForLine(screen, `▸ Rename the whole API +work +cancelled`)
}

func TestANearlySpentBudgetAndItsPauseCallTheUserBack(t *testing.T) {
	t.Parallel()
	u, noticed := newUser(t, fakemodel.OpenAI), make(chan struct{})
	u.configure("[ui]\nnotify = \"desktop\"\n")
	last := shell("echo e")
	last.Hold = noticed
	u.model.Script(shell("echo a"), shell("echo b"), shell("echo c"), shell("echo d"), last)
	screen := u.console("--max-rounds", "5")
	screen.Press(focusOut)
	send(screen, "Work")
	screen.Until("a notice of the budget", func(string) bool { return strings.Contains(screen.Output(), "of its round budget used: Work") })
	screen.Press(termtest.Ctrl('n'))
	screen.WaitFor("1 running")
	close(noticed)
	screen.WaitFor("1 paused (ctrl+t)")
	screen.Until("a notice of the pause", func(string) bool { return strings.Contains(screen.Output(), "reins: paused") })
}

func TestTheDashboardGivesTheWholeCauseOfAPause(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI, fakemodel.WithModels("fake"))
	u.configure("model.retries = 0")
	u.model.Script(fakemodel.Step{Status: 500, Error: "the runner has terminated: ENOMEM"})
	screen := u.dashboard()
	startTask(screen, "s", "Work")
	screen.WaitFor("Paused: ")
	screen.WaitFor("ENOMEM")
}
