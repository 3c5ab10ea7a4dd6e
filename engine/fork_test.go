package engine_test

import (
	"errors"
	"strings"
	"testing"

	"agent/reins/engine"
	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/store/journal"
)

func TestAForkFromAMessageThatJoinedATaskIsANewTask(t *testing.T) {
	onBothWires(t, func(r *rig) {
		r.server.Script(write("a.txt", "1"), hanging("Next"), fakemodel.Say("Went on."), fakemodel.Say("Forked."))
		r.send("Write a.txt.")
		r.until(func() bool { return r.latest.Draft.Text != "" })
		r.send("And hurry.")
		r.must(r.session.Rename("While it runs"))
		if _, err := r.session.Fork(0); err == nil {
			r.Error("a task was forked in mid-step")
		}
		r.must(r.session.Pause())
		r.ends(journal.Paused)
		r.run("", journal.Completed)
		parent := r.latest.Task
		equal(r, parent.Title, "While it runs")

		r.watch(r.session.Fork(2))
		forked := last[journal.Forked](r)
		equal(r, forked.Session+"; "+forked.Title+"; "+forked.Draft, parent.Session+"; While it runs (fork); And hurry.")
		if _, err := r.session.Files().Undo(engine.UndoOptions{}); !errors.Is(err, engine.ErrNoChanges) || r.file("a.txt") != "1" {
			r.Errorf("the fork undid its parent's work: %v", err)
		}
		equal(r, r.session.Send(""), engine.ErrNothingToResume)
		r.run("Take your time.", journal.Completed)
		sent := r.lastRequest().Text()
		r.contains(sent, "Write a.txt.", "Take your time.")
		if task := r.latest.Task; strings.Contains(sent, "hurry") || task.Task == parent.Task || task.Spent.Calls > 0 {
			r.Errorf("%+v was sent:\n%s", task, sent)
		}
	}, approving(engine.ApproveAll))
}
