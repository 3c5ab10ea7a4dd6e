package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"agent/reins/engine"
	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/store/journal"
)

func delegate(prompt string) fakemodel.Step { return use("task", map[string]string{"prompt": prompt}) }

func TestASubtaskAsksThroughItsParentAndIsUndoneWithIt(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, approving(engine.ApproveAsk), func(c *engine.Config) { c.Checks.Files = []string{"last.txt"} })
	r.put("a.txt", "marker-31\n")
	r.server.Script(delegate("Tidy a.txt."),
		read("a.txt"), shell("mkdir out"), delegate("Another."), write("a.txt", "tidy\n"), fakemodel.Say("It is tidy."),
		shell("mkdir out/more"), write("last.txt", "x\n"))
	r.send("The crate is 9035.")
	r.answer(r.asked(), engine.Answer{Choice: engine.AlwaysInSession})
	r.contains(last[journal.Asked](r).Why, "sub-task")
	r.answer(r.asked(), engine.Answer{Choice: engine.AlwaysInSession})
	r.ends(journal.Completed)

	equal(r, r.outcomes(), "ok ok ok")
	equal(r, strings.Contains(r.server.Requests()[1].Text(), "9035"), false)
	r.contains(r.server.Requests()[4].News(), "no tool")
	r.contains(r.lastRequest().Text(), "It is tidy.", "changed a.txt")
	equal(r, strings.Contains(r.lastRequest().Text(), "marker-31"), false)
	equal(r, r.latest.Task.Spent.Calls, 7)

	child, err := r.engine.History().Session(all[journal.Result](r)[0].Subtask.Session)
	r.must(err)
	equal(r, child.Parent, r.session.ID())
	equal(r, child.Limit.Rounds, 24)
	equal(r, child.State, journal.Completed)
	_, err = r.session.Files().Undo(engine.UndoOptions{})
	r.must(err)
	equal(r, r.file("a.txt")+r.file("last.txt"), "marker-31\n")
}

func TestASubtaskHasNoMoreRightsThanItsParent(t *testing.T) {
	for name, tweak := range map[string]func(*engine.Config){
		"read mode":   approving(engine.ApproveRead),
		"plan mode":   planning,
		"a deny rule": withRules("", "rm *"),
		"protected":   func(c *engine.Config) { c.Protect = []string{"a.txt"} },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, fakemodel.OpenAI, tweak, func(c *engine.Config) { c.Unattended = true })
			r.put("a.txt", "a\n")
			r.server.Script(delegate("Remove a.txt."), shell("rm a.txt"))
			r.run("Work.", journal.Completed)
			equal(r, r.outcomes()+r.file("a.txt"), "oka\n")
			equal(r, len(last[journal.Moved](r).Evidence.Files), 0)
		})
	}
}

func TestPausingAParentStopsItsSubtask(t *testing.T) {
	for name, step := range map[string]fakemodel.Step{"while it asks": shell("touch b.txt"), "while it thinks": hanging("Hmm")} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, fakemodel.OpenAI, approving(engine.ApproveEdits))
			r.server.Script(delegate("Work."), write("a.txt", "a\n"), step)
			r.send("Work.")
			if r.awaitFile("a.txt"); step.Hold == nil {
				r.asked()
			}
			r.must(r.session.Pause())
			r.ends(journal.Paused)
			r.contains(last[journal.Result](r).Output, "made a.txt")
			rows, err := r.engine.History().Recent("", 5)
			r.must(err)
			equal(r, len(rows) == 2 && rows[0].State == journal.Paused && rows[1].State == journal.Cancelled, true)
		})
	}
}

func TestASubtaskIsOfferedOnlyInALargeWorkspace(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, windowOf(32768))
	r.run("Hello.", journal.Completed)
	equal(r, last[journal.Prefix](r).Offers("task"), false)
	for n := range 201 {
		r.put(fmt.Sprint(n), "")
	}
	large := r.beside()
	large.run("Hello.", journal.Completed)
	equal(r, last[journal.Prefix](large).Offers("task"), true)
}

func TestASubtasksCommandIsItsParentsThoughThatHasAJob(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI)
	r.put("a.txt", "old\n")
	r.server.Script(fakemodel.Use("shell", `{"command": "echo up; sleep 600", "background": true}`), delegate("Work."), shell("echo new > a.txt"))
	r.run("Work.", journal.Completed)
	equal(r, last[journal.Moved](r).Evidence.Command, "echo new > a.txt")
	_, err := r.session.Files().Undo(engine.UndoOptions{})
	r.must(err)
	equal(r, r.file("a.txt"), "old\n")
}

func TestAHandOverWaitsForASubtask(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI)
	r.server.Script(delegate("Work."), shell("echo x > begun; sleep 0.3; echo x > ended"), fakemodel.Say("The helper's word."))
	r.send("Work.")
	r.awaitFile("begun")
	next := r.handOver()
	next.ends(journal.Completed)
	equal(r, next.outcomes()+r.file("ended"), "okx\n")
}
