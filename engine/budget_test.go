package engine_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"agent/reins/engine"
	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/store/journal"
)

func (r *rig) overspends(budget string) {
	r.Helper()
	r.run("Fill the folder.", journal.Paused)
	equal(r, r.latest.Task.Reason, journal.OverBudget)
	r.contains(last[journal.Moved](r).Detail, budget+" budget")
}

func TestTheRoundBudgetPausesWithAReportAndResumingRenewsIt(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, func(c *engine.Config) { c.Budget.Rounds = 5 })
	r.server.Script(shell("echo `date`; exit 7"))
	for n := range 7 {
		r.server.Script(write(fmt.Sprint(n, ".txt"), "x"))
	}
	r.overspends("round")
	equal(r, len(r.server.Requests()), 5)
	r.contains(last[journal.Moved](r).Report, "Fill the folder.", "`0.txt`", "`3.txt`", "`` echo `date`; exit 7 `` (exit 7)", "reins resume "+r.session.ID())
	equal(r, fmt.Sprint(all[journal.Notice](r)), "[{The task has used 80% of its round budget of 5.}]")

	task := r.latest.Task.Task
	r.run("Go on.", journal.Completed)
	equal(r, r.latest.Task.Task, task)
	equal(r, r.latest.Task.Goal, "Fill the folder.")
	equal(r, r.latest.Task.Limit.Rounds, 10)
	equal(r, r.file("6.txt"), "x")
}

func TestTheCallBudgetStopsInTheMiddleOfAReply(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, func(c *engine.Config) { c.Budget.Calls = 2 })
	r.server.Script(together(write("a", "x"), write("b", "x"), write("c", "x")))
	r.overspends("tool call")
	equal(r, r.outcomes(), "ok ok skipped")
	equal(r, r.file("c"), "")
}

func TestTheTokenBudgetPauses(t *testing.T) {
	r := newRig(t, fakemodel.Ollama, func(c *engine.Config) { c.Budget.Tokens = 5000 })
	for n := range 10 {
		r.server.Script(write(fmt.Sprint(n), strings.Repeat("word ", 800)))
	}
	r.overspends("token")
	if spent := r.latest.Task.Spent.Tokens; spent < 5000 || spent > 6500 {
		t.Errorf("it stopped at %d tokens", spent)
	}
}

func TestTheCostBudgetPauses(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, func(c *engine.Config) {
		c.Prices, c.Budget.Cost = map[string]engine.Price{"m": {Input: 100, Output: 1000}}, 0.01
	})
	r.server.Script(write("a", "x"))
	r.overspends("cost")
	usage := last[journal.Reply](r).Usage
	equal(r, r.latest.Task.Spent.Cost, float64(usage.Prompt*100+usage.Completion*1000)/1e6)
}

func TestTheTimeBudgetCutsAStepShort(t *testing.T) {
	for name, step := range map[string]fakemodel.Step{"a reply": hanging("Well"), "a command": shell("sleep 600")} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, fakemodel.OpenAI, func(c *engine.Config) { c.Budget.Time = 300 * time.Millisecond })
			r.server.Script(step)
			r.overspends("time")
		})
	}
}
