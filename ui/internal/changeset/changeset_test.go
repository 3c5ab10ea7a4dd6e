package changeset

import (
	"testing"

	"agent/reins/store/journal"
)

func made(path string) journal.Changed {
	return journal.Changed{Changes: []journal.Change{{Path: path, After: journal.File{Kind: journal.Regular, Hash: path}, Added: 2}}}
}

func TestAJobsChangesAddUpApartFromItsCall(t *testing.T) {
	var tracker Tracker
	var lines []*Set
	uncounted := made("c")
	uncounted.Uncounted = true
	for _, body := range []journal.Body{
		journal.Intent{Action: journal.Action{Subject: "make watch"}}, made("a"), journal.Result{}, made("b"), uncounted,
		journal.Started{}, made("d"),
	} {
		if set, isNew := tracker.Apply(journal.Event{Call: "1", Body: body}); isNew && set.Apart {
			lines = append(lines, set)
		}
	}
	if got := tracker.Of("1").Summary(); got != "1 file +2" {
		t.Errorf("the call changed %s", got)
	}
	if len(lines) != 2 || lines[0].Line() != "changed in the background by make watch: 2 files" || lines[1].Summary() != "1 file +2" {
		t.Errorf("got %+v", lines)
	}
}

func TestTheLatestFilesFollowAnUndoAndItsTakingBack(t *testing.T) {
	var latest Latest
	change := made("b").Changes[0]
	for i, step := range []struct {
		event journal.Event
		want  int
	}{
		{journal.Event{Task: "1", Body: made("old")}, 1},
		{journal.Event{Task: "2", Body: made("a")}, 1},
		{journal.Event{Task: "2", Body: made("b")}, 2},
		{journal.Event{Body: journal.Undone{Changes: []journal.Change{change.Reversed()}}}, 1},
		{journal.Event{Body: journal.Undone{Redo: true, Changes: []journal.Change{change}}}, 2},
		{journal.Event{Body: journal.Forked{}}, 0},
	} {
		if latest.Apply(step.event); len(latest.Files()) != step.want {
			t.Errorf("after step %d the files are %v", i, latest.Files())
		}
	}
}
