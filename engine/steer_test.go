package engine_test

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"agent/reins/engine"
	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/store/journal"
)

// stops waits until no process works on the task.
func (r *rig) stops(want journal.State) {
	r.Helper()
	r.until(func() bool { return !r.latest.Elsewhere && !r.latest.Running })
	equal(r, r.latest.Task.State, want)
}

func TestAnotherEngineWatchesAndSteersATask(t *testing.T) {
	for name, folder := range map[string]string{"a short data folder": "", "one too long for a socket": strings.Repeat("long", 40)} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, fakemodel.OpenAI, approving(engine.ApproveAsk), func(c *engine.Config) { c.DataDir = filepath.Join(c.DataDir, folder) })
			more := make(chan struct{})
			first := shell("touch a.txt")
			first.Text, first.Hold = "Half a thought", more
			r.server.Script(first, write("b.txt", "b\n"), hanging("And on"))
			r.send("Work.")
			other := r.elsewhere()
			other.until(func() bool { return other.latest.Draft.Text == "Half a thought" })

			other.send("Not this one.")
			taken, err := other.session.TakeBack()
			r.must(err)
			equal(r, strings.Join(taken, "|"), "Not this one.")
			other.send("Mind the plums.")
			other.session.Settings().SetApproval(engine.ApproveEdits)
			other.until(func() bool { return other.session.Settings().Approval() == engine.ApproveEdits })
			close(more)

			question := other.asked()
			equal(r, errors.Is(other.session.Answer(question-1, yes), engine.ErrNotAsking), true)
			other.answer(question, engine.Answer{Choice: engine.Yes, From: "afar"})
			equal(r, errors.Is(other.session.Answer(question, yes), engine.ErrNotAsking), true)
			other.until(func() bool { return other.latest.Draft.Text == "And on" })
			r.must(other.session.Pause())
			other.stops(journal.Paused)

			equal(r, other.outcomes()+r.file("b.txt"), "ok okb\n")
			equal(r, last[journal.Decided](other).From, "afar")
			r.contains(r.lastRequest().Text(), "Mind the plums.")
			other.run("", journal.Completed)
		})
	}
}

func (r *rig) handOver() *rig {
	r.Helper()
	r.must(r.session.HandOver(r.Context()))
	next := r.elsewhere()
	r.must(next.session.TakeOver())
	return next
}

func TestATaskThatIsHandedOverKeepsItsQuestion(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, approving(engine.ApproveAsk))
	r.server.Script(together(shell("echo x >> ledger"), write("a.txt", "a\n")))
	r.send("Work.")
	before := r.asked()
	next := r.handOver()
	next.until(func() bool { return len(all[journal.Asked](next)) == 2 })
	equal(r, next.session.Answer(before, yes), engine.ErrNotAsking)
	next.answer(len(next.events), engine.Answer{Choice: engine.YesToAll})
	next.ends(journal.Completed)
	equal(r, next.outcomes()+r.file("ledger"), "ok okx\n")
	equal(r, len(r.server.Requests()), 2)
}

func TestAHandOverWaitsForTheRunningCommand(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI)
	r.server.Each(func(request fakemodel.Request) fakemodel.Step {
		if strings.Contains(request.Text(), "ended 42") {
			return fakemodel.Say("Done.")
		}
		return shell("echo x >> ledger; sleep 0.3; echo ended $((6*7))")
	})
	r.send("Work.")
	r.awaitFile("ledger")
	next := r.handOver()
	next.ends(journal.Completed)
	equal(r, next.outcomes()+r.file("ledger"), "okx\n")
}

func TestAReplyThatIsHandedOverIsAskedForAgain(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI)
	r.server.Script(hanging("Half a thought"))
	r.send("Work.")
	r.until(func() bool { return r.latest.Draft.Text == "Half a thought" })
	r.handOver().ends(journal.Completed)
	equal(r, r.lastRequest().Text(), r.server.Requests()[0].Text())
}

func TestEnginesShareAServersPlaces(t *testing.T) {
	r := newRig(t, fakemodel.Ollama)
	more := make(chan struct{})
	r.server.Script(fakemodel.Step{Text: "First", Hold: more})
	r.send("Work.")
	r.until(func() bool { return r.latest.Draft.Text == "First" })

	other := r.elsewhere()
	other.watch(other.engine.NewSession(r.workspace))
	other.send("Work too.")
	other.until(func() bool { return other.latest.Draft.Queued })
	equal(r, len(r.server.Requests()), 1)
	close(more)
	other.ends(journal.Completed)
}

func TestAHandOverKeepsSecretsAndChecksAndOwnsUpToStoppedJobs(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, approving(engine.ApproveAsk), withRules("sleep *", ""))
	r.put(".env", "DB_PASSWORD=plumtree9944xq\n")
	r.put("notes.txt", "It is plumtree9944xq.\n")
	r.server.Script(fakemodel.Use("shell", `{"command": "sleep 600", "background": true}`), shell("cp notes.txt copy.txt; cat copy.txt"))
	r.send("Work.")
	r.asked()
	r.session.Settings().SetChecks(journal.Required{Files: []string{"never.txt"}})
	next := r.handOver()
	next.until(func() bool { return len(all[journal.Asked](next)) == 2 })
	next.answer(len(next.events), yes)
	next.ends(journal.Failed)
	r.contains(r.lastRequest().Text(), "It is HIDDEN_SECRET", "background have been stopped")
	equal(r, strings.Contains(r.lastRequest().Text(), "plumtree"), false)
}

func TestAHandOverAtTheChecksFirstRunKeepsThatCheck(t *testing.T) {
	r := newRig(t, fakemodel.Ollama, inMode("guided"), approving(engine.ApproveAsk))
	r.put("Makefile", "test:\n\t@seq 100\n")
	r.put("a.sh", "a\n")
	r.server.Form(fakemodel.Say(`{"wants": "modify"}`))
	r.send("Change a.sh.")
	r.asked()
	next := r.handOver()
	next.until(func() bool { return len(all[journal.Asked](next)) == 2 })
	next.answer(len(next.events), yes)
	next.until(func() bool { return !next.latest.Running })
	equal(r, last[journal.Baseline](next).Command, "make test")
	equal(r, all[journal.Result](next)[1].Output, "98\n99\n100\n")
	r.contains(r.server.Requests()[0].News(), "Now do the request: Change a.sh.")
}
