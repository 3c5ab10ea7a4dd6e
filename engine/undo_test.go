package engine_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agent/reins/engine"
	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/store"
	"agent/reins/store/journal"
)

func unguarded(c *engine.Config) {
	c.Guards = engine.Guards{}
}

// tree returns the mode and content of everything in the workspace, by path.
func (r *rig) tree() map[string]string {
	tree := map[string]string{}
	r.must(fs.WalkDir(os.DirFS(r.workspace), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil {
			info, _ := entry.Info()
			tree[path] = fmt.Sprint(info.Mode(), " ", r.file(path))
		}
		return err
	}))
	return tree
}

// undo returns each file with its state and why it was left.
func (r *rig) undo(task string) string {
	r.Helper()
	changes, err := r.session.Undo(task)
	r.must(err)
	var files []string
	for _, file := range changes.Files {
		files = append(files, strings.TrimSuffix(fmt.Sprintf("%s %s: %s", file.Path, file.State, file.Left), ": "))
	}
	return strings.Join(files, "; ")
}

func TestUndoAndRedoGiveBackEveryByte(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			r, dice := newRig(t, fakemodel.OpenAI, unguarded), rand.New(rand.NewPCG(seed, 2))
			r.put("a", "\xef\xbb\xbfone\r\ntwo")
			r.put("b", "")
			r.put("c", "#!/bin/sh\n")
			r.must(os.Chmod(filepath.Join(r.workspace, "c"), 0o750))
			before := r.tree()
			r.server.Script(read("a"), read("b"), read("c"))
			for n := range 8 {
				old, fresh := string(rune('a'+dice.IntN(3))), []string{"d/e/f", "d/g", "h"}[dice.IntN(3)]
				r.server.Script([]fakemodel.Step{
					write(fresh, fmt.Sprint(n)), shell("rm " + old), shell("for f in [abc]; do test -f $f && printf '\\0' >> $f; done"),
					shell("for f in [abc]; do test -f $f && x=$(tr a-y b-z < $f) && echo \"$x\" > $f; done"),
				}[dice.IntN(4)])
			}
			r.run("Work.", journal.Completed)
			after := r.tree()
			for _, want := range []map[string]string{before, after, before} {
				if r = r.elsewhere(); r.undo("") == "" || !maps.Equal(r.tree(), want) {
					t.Fatalf("got  %q\nwant %q", r.tree(), want)
				}
			}
		})
	}
}

func TestUndoLeavesWhatOthersWrote(t *testing.T) {
	r, more := newRig(t, fakemodel.OpenAI, unguarded), make(chan struct{})
	r.put("seen", "0\n")
	held := shell("true > log.txt")
	held.Text, held.Hold = "Next.", more
	r.server.Script(read("seen"), write("mixed", "1\n"), write("later", "1\n"), shell("mkdir d"), held, read("mixed"), write("mixed", "3\n"), write("d/new", "1\n"))
	r.send("Work.")
	r.until(func() bool { return r.latest.Draft.Text != "" })

	changes, err := r.session.Changes("")
	r.must(err)
	equal(r, changes.Files[0].Diff, "--- /dev/null\n+++ later\n@@ -0,0 +1 @@\n+1\n")
	_, err = r.session.Undo("")
	r.contains(fmt.Sprint(err), "running")
	_, err = r.elsewhere().session.Undo("")
	equal(r, errors.Is(err, store.ErrOwned), true)

	r.put("seen", "mine\n")
	r.put("mixed", "mine\n")
	close(more)
	r.ends(journal.Completed)
	r.put("later", "mine\n")
	equal(r, r.undo(""), "d/new put back; later changed since: it has changed since; log.txt put back; mixed put back")
	equal(r, r.file("seen")+r.file("mixed")+r.file("later"), "mine\nmine\nmine\n")
	r.contains(r.tree()["d"], "drwx")

	r.run("What now?", journal.Completed)
	r.contains(r.lastRequest().News(), "undone", "d/new, log.txt, mixed", "What now?")
}

func TestTasksAreUndoneOneByOne(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, unguarded)
	_, err := r.session.Undo("")
	equal(r, err, engine.ErrNoChanges)
	for _, content := range []string{"1", "2"} {
		r.server.Script(write("a", content), fakemodel.Say("Done."))
		r.run("Write "+content, journal.Completed)
	}
	r.run("Just talk.", journal.Completed)
	changes, err := r.session.Undo("")
	r.must(err)
	equal(r, changes.Goal+" "+r.file("a"), "Write 2 1")
	r.undo(changes.Earlier)
	equal(r, len(r.tree()), 1)
}

func TestNoCopyHoldsTheKey(t *testing.T) {
	const key = "sk-0123456789abcdefghij"
	r := newRig(t, fakemodel.OpenAI, unguarded, func(c *engine.Config) { c.Model.APIKey = key })
	r.put("a", "one "+key)
	r.put("b", "one")
	r.server.Script(use("edit_file", map[string]string{"path": "a", "old_string": "one", "new_string": "two"}), shell("cat a >> b"))
	r.run("Work.", journal.Completed)
	equal(r, r.undo(""), "a changed: no copy was kept, as it holds the server's key; b changed: no copy was kept, as it holds the server's key")
	database, err := os.ReadFile(filepath.Join(r.config.DataDir, "reins.db"))
	r.must(err)
	equal(r, bytes.Contains(database, []byte(key)), false)
}

func TestASecretIsStoredOnlyIfACommandChangesIt(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, unguarded)
	r.put(".env", "PASSWORD=hunter2\n")
	r.server.Script(shell(". ./.env && touch ran"))
	r.run("Work.", journal.Completed)
	database, err := os.ReadFile(filepath.Join(r.config.DataDir, "reins.db"))
	r.must(err)
	equal(r, r.outcomes(), "ok")
	equal(r, bytes.Contains(database, []byte("hunter2")), false)

	r.server.Script(shell("rm .env"))
	r.run("Tidy up.", journal.Completed)
	equal(r, r.elsewhere().undo("")+" "+r.file(".env"), ".env put back PASSWORD=hunter2\n")
}

func TestUndoCoversTheFilesThatAGlobNames(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, unguarded)
	r.put("small.log", "one\n")
	r.put("large.log", strings.Repeat("two\n", 1<<17))
	before := r.tree()
	r.server.Script(shell("rm *.log"))
	r.run("Work.", journal.Completed)
	equal(r, r.elsewhere().undo(""), "large.log put back; small.log put back")
	equal(r, maps.Equal(r.tree(), before), true)
}
