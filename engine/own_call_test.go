package engine_test

import (
	"testing"

	"agent/reins/engine"
	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/store/journal"
)

func (r *rig) ownCall(step fakemodel.Step) {
	r.Helper()
	r.must(r.session.Call(step.Calls[0].Name, step.Calls[0].Arguments))
}

func TestTheUsersOwnCallNeedsNoModelAndIsSeenByALaterOne(t *testing.T) {
	onBothWires(t, func(r *rig) {
		r.ownCall(shell("echo made-$((6*7)) | tee a.txt"))
		r.ends(journal.Completed)
		equal(r, r.file("a.txt"), "made-42\n")
		equal(r, r.latest.Task.Goal, "!echo made-$((6*7)) | tee a.txt")
		equal(r, r.authorities(), "ran: user typed")
		equal(r, len(r.server.Requests()), 0)

		r.run("What did it print?", journal.Completed)
		r.contains(r.lastRequest().Text(), "made the next call themselves", "made-42", "What did it print?")
	}, approving(engine.ApproveRead))
}

func TestTheUsersOwnCallIsHeldToDenyRulesAndTheToolsOnOffer(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, withRules("", "rm *"), func(c *engine.Config) { c.Tools = []string{"shell"} })
	r.put("a.txt", "kept")
	for _, step := range []fakemodel.Step{shell("rm a.txt"), write("a.txt", "x"), fakemodel.Use("shell", "{")} {
		r.ownCall(step)
		r.ends(journal.Completed)
	}
	equal(r, r.outcomes(), "denied invalid invalid")
	equal(r, r.file("a.txt"), "kept")
}

func TestAnInterruptedOwnCallLeavesNothingToResume(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI)
	r.ownCall(shell("echo x > started; sleep 600"))
	r.awaitFile("started")
	equal(r, r.session.Call("shell", `{"command":"ls"}`) != nil, true)
	r.must(r.session.Pause())
	r.ends(journal.Cancelled)
	equal(r, r.outcomes(), "unknown")
}

func TestAPausedTaskOutlivesTheUsersOwnCall(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, approving(engine.ApproveAsk))
	r.server.Script(shell("touch a"))
	r.send("Fix the cart.")
	r.asked()
	r.must(r.session.Pause())
	r.ends(journal.Paused)

	r.ownCall(shell("echo seen-$((6*7))"))
	r.ends(journal.Paused)
	r.run("", journal.Completed)
	equal(r, r.latest.Task.Goal, "Fix the cart.")
	r.contains(r.lastRequest().Text(), "seen-42")
}

func TestTheUsersOwnCallDoesNotSwallowAWaitingMessage(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, func(c *engine.Config) { c.Guards.Completion = 0 })
	r.session.Settings().SetChecks(journal.Required{Commands: []string{"echo x > started; until test -e go; do sleep 0.01; done; false"}})
	r.send("Begin.")
	r.awaitFile("started")
	r.send("Count the plums.")
	r.put("go", "")
	r.ends(journal.Failed)

	r.session.Settings().SetChecks(journal.Required{})
	r.ownCall(shell("echo seen-$((6*7))"))
	r.ends(journal.Completed)
	equal(r, all[journal.Started](r)[1].Goal, "!echo seen-$((6*7))")
	equal(r, r.latest.Task.Goal, "Count the plums.")
	r.contains(r.lastRequest().Text(), "seen-42", "Count the plums.")
}
