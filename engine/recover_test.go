package engine_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"agent/reins/engine"
	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/store"
	"agent/reins/store/journal"
)

// killedAt opens the session from a store that has only its events up to the first of a kind.
// It has the copies of files, but no record of a change that those events do not have.
func killedAt[B journal.Body](r *rig) *rig {
	r.must(r.engine.Close()) // a snapshot may still be under way
	r.must(os.MkdirAll(filepath.Join(r.config.DataDir, "snapshots"), 0o700))
	r = r.elsewhere()
	events := r.events[:1+slices.IndexFunc(r.events, func(event journal.Event) bool { _, is := event.Body.(B); return is })]
	state := journal.Session{Task: journal.Summary{Session: r.session.ID()}}
	for _, event := range events {
		state.Apply(event)
	}
	whole := r.config.DataDir
	r.config.DataDir = r.TempDir()
	r.must(os.CopyFS(filepath.Join(r.config.DataDir, "snapshots"), os.DirFS(filepath.Join(whole, "snapshots"))))
	records, _ := filepath.Glob(filepath.Join(r.config.DataDir, "snapshots/*/changes"))
	for _, folder := range records {
		r.must(os.RemoveAll(folder))
	}
	stored, err := store.Open(r.config.DataDir)
	r.must(err)
	r.must(stored.Append(state.Task, events))
	return r.elsewhere()
}

func TestAnOpenWriteIsSettledByItsFile(t *testing.T) {
	for name, c := range map[string]struct{ found, want string }{
		"not yet made": {"old", "ok new"},
		"made":         {"new", "ok new"},
		"overtaken":    {"mine", "unknown mine"},
		"with no copy": {"old", "skipped old"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, fakemodel.OpenAI, unguarded)
			r.put("a", "old")
			r.server.Script(use("edit_file", map[string]string{"path": "a", "old_string": "old", "new_string": "new"}))
			r.run("Work.", journal.Completed)

			r.put("a", c.found)
			if r = killedAt[journal.Intent](r); name == "with no copy" {
				r.must(os.RemoveAll(filepath.Join(r.config.DataDir, "snapshots")))
			}
			r.run("", journal.Completed)
			equal(r, r.outcomes()+" "+r.file("a"), c.want)
			if c.want == "ok new" {
				equal(r, r.undo("")+" "+r.file("a"), "a put back old")
			}
		})
	}
}

func TestAnOpenReadWasNotRun(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, unguarded)
	r.put("a", "x")
	r.server.Script(read("a"))
	r.run("Work.", journal.Completed)
	r = killedAt[journal.Intent](r)
	r.run("", journal.Completed)
	equal(r, r.outcomes(), "skipped")
}

func TestAKillWhileAFurtherStepWaitsKeepsTheEarlierResult(t *testing.T) {
	first, second := newSite(t), newSite(t)
	first.onward.Store(second)
	r := newRig(t, fakemodel.OpenAI, approving(engine.ApproveAsk), withRules(first.rule(), ""))
	r.server.Script(use("fetch", map[string]string{"url": first.URL}))
	r.send("Work.")
	r.asked()
	r.must(r.session.Pause())
	r.ends(journal.Paused)

	r = killedAt[journal.Asked](r)
	r.run("", journal.Completed)
	equal(r, r.outcomes(), "error")
	r.contains(r.lastRequest().News(), "redirects to "+second.URL)
	equal(r, first.visits.Load()+second.visits.Load(), 1)
}

func TestAnUndoThatWasKilledIsFinished(t *testing.T) {
	for name, goOn := range map[string]func(*rig){
		"by undo": func(r *rig) { equal(r, r.undo(""), "a put back; d/b put back") },
		"by a message": func(r *rig) {
			r.run("Hello.", journal.Completed)
			r.contains(r.lastRequest().News(), "undone", "a, d/b")
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, fakemodel.OpenAI, unguarded)
			r.server.Script(write("a", "1"), write("d/b", "2"))
			r.run("Work.", journal.Completed)
			r.undo("")
			r.undo("")
			r.must(os.Remove(filepath.Join(r.workspace, "a"))) // as far as it had got
			r = killedAt[journal.Undone](r)
			goOn(r)
			equal(r, len(r.tree()), 1)
			r.undo("")
			equal(r, r.file("a")+r.file("d/b"), "12")
		})
	}
}

// spoil damages the database wherever it holds a text.
func (r *rig) spoil(text string) {
	path := filepath.Join(r.config.DataDir, "reins.db")
	file, err := os.ReadFile(path)
	r.must(err)
	equal(r, bytes.Contains(file, []byte(text)), true)
	r.must(os.WriteFile(path, bytes.ReplaceAll(file, []byte(text), make([]byte, len(text))), 0o600))
}

func TestAJournalOpensAtItsLastGoodEvent(t *testing.T) {
	for spoilt, want := range map[string]string{"\topened\t": "", "\tstarted\t": "", "\tintent\t": "unknown", "Nearly there": "ok"} {
		t.Run(spoilt, func(t *testing.T) {
			r := newRig(t, fakemodel.OpenAI, unguarded)
			r.server.Script(shell("echo sent >> ledger"), fakemodel.Say("Nearly there."))
			r.run("Work.", journal.Completed)
			r.spoil(spoilt)

			r = r.elsewhere()
			r.contains(last[journal.Notice](r).Text, "last good event", filepath.Join(r.config.DataDir, "tail-"))
			equal(r, r.outcomes(), want)
			r.run("Go on.", journal.Completed)
			equal(r, r.file("ledger"), "sent\n")
			equal(r, len(r.elsewhere().events), len(r.events))
		})
	}
}

func TestARunningTaskOutlivesItsDatabase(t *testing.T) {
	r, more := newRig(t, fakemodel.OpenAI, unguarded), make(chan struct{})
	held := write("b", "2")
	held.Text, held.Hold = "Next.", more
	r.server.Script(write("a", "1"), held)
	r.send("Work.")
	r.until(func() bool { return r.latest.Draft.Text != "" })
	r.must(os.Truncate(filepath.Join(r.config.DataDir, "reins.db"), 100))
	close(more)
	r.ends(journal.Completed)
	r.contains(last[journal.Notice](r).Text, "damaged", "reins.db.damaged-")
	equal(r, len(r.elsewhere().events), len(r.events))
}
