package engine_test

import (
	"strings"
	"testing"

	"agent/reins/engine"
	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/store/journal"
)

func TestAWriteOverAnUnreadFileIsRefusedWithoutAsking(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, approving(engine.ApproveAsk))
	r.put("a.txt", "the only copy\n")
	r.server.Script(write("a.txt", "new\n"))
	r.run("Look around.", journal.Completed)
	equal(r, r.outcomes(), "error")
	equal(r, r.file("a.txt"), "the only copy\n")
}

func TestAReadInTheSameReplyHasNotBeenSeenYet(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI)
	r.put("a.txt", "old\n")
	r.server.Script(together(read("a.txt"), write("a.txt", "blind\n")), together(write("a.txt", "one\n"), write("a.txt", "two\n")))
	r.run("Go.", journal.Completed)
	equal(r, r.outcomes(), "ok error ok ok")
	equal(r, r.file("a.txt"), "two\n")
}

func TestWhatWasSeenHoldsForTheSessionInAnyProcess(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI)
	r.put("a.txt", "old\n")
	r.put("b.txt", "old\n")
	r.server.Script(read("a.txt"), read("b.txt"))
	r.run("Look around.", journal.Completed)
	r.put("b.txt", "the user's\n")

	stranger := r.beside()
	r.server.Script(write("a.txt", "another session's\n"))
	stranger.run("Go.", journal.Completed)
	equal(r, stranger.outcomes(), "error")

	later := r.elsewhere()
	r.server.Script(write("a.txt", "new\n"), write("b.txt", "new\n"))
	later.run("Go.", journal.Completed)
	equal(r, r.file("a.txt"), "new\n")
	equal(r, r.file("b.txt"), "the user's\n")
	r.contains(last[journal.Result](later).Output, "has changed since you last read it")
}

func TestAnAttachedFileIsSeenIfItCameWhole(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI)
	r.put("small.txt", "old\n")
	r.put("large.txt", strings.Repeat("a row\n", 20_000))
	r.server.Script(write("small.txt", "new\n"), write("large.txt", "new\n"))
	r.run("Replace @small.txt and @large.txt", journal.Completed)
	equal(r, r.outcomes(), "ok ok ok error")
}

func TestTheUserMayReplaceAnUnreadFile(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI)
	r.put("a.txt", "old\n")
	r.ownCall(write("a.txt", "new\n"))
	r.ends(journal.Completed)
	equal(r, r.file("a.txt"), "new\n")
}

func TestAGuidedModelCanDoWhatARefusalSays(t *testing.T) {
	r := newGuidedRig(t)
	r.put(".gitignore", "local.cfg\n")
	r.put("local.cfg", "port = 1\n")
	r.server.Form(fakemodel.Say(wantsAChange))
	r.server.Script(asJSON(write("local.cfg", "port = 2\n")), asJSON(read("local.cfg")), asJSON(write("local.cfg", "port = 2\n")))
	r.run("Set the port to 2.", journal.Completed)
	r.contains(r.offered(1), "read_file", "edit_file", "write_file")
	schema, _ := r.sent(1)
	equal(r, strings.Count(schema, `"local.cfg"`), 2) // for read_file and edit_file
	r.contains(schema, `"append"`)
	equal(r, r.outcomes(), "error ok ok")
	equal(r, r.file("local.cfg"), "port = 2\n")
}
