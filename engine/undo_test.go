package engine_test

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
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

// tree returns the mode and content, or the target, of everything in the workspace but git's own, by path.
func (r *rig) tree() map[string]string {
	tree := map[string]string{}
	r.must(filepath.Walk(r.workspace, func(path string, info fs.FileInfo, err error) error {
		if err != nil || info.Name() == ".git" {
			return cmp.Or(err, filepath.SkipDir)
		}
		name, _ := filepath.Rel(r.workspace, path)
		content, _ := os.Readlink(path)
		if info.Mode().IsRegular() {
			content = r.file(name)
		}
		tree[name] = fmt.Sprint(info.Mode(), " ", content)
		return nil
	}))
	return tree
}

func (r *rig) hasTree(want map[string]string) {
	r.Helper()
	if got := r.tree(); !maps.Equal(got, want) {
		r.Fatalf("got  %q\nwant %q", got, want)
	}
}

// sh is the user at a shell in the workspace.
func (r *rig) sh(script string) string {
	r.Helper()
	cmd := exec.Command("sh", "-ec", gitAlone+script)
	cmd.Dir = r.workspace
	output, err := cmd.CombinedOutput()
	if err != nil {
		r.Fatalf("%s: %v: %s", script, err, output)
	}
	return string(output)
}

// gitAlone keeps git from the machine's settings.
const gitAlone = "export GIT_CONFIG_GLOBAL=/dev/null GIT_AUTHOR_NAME=a GIT_AUTHOR_EMAIL=a@b GIT_COMMITTER_NAME=a GIT_COMMITTER_EMAIL=a@b; "

// do runs a task of these commands.
func (r *rig) do(commands ...string) {
	r.Helper()
	for _, command := range commands {
		r.server.Script(shell(gitAlone + command))
	}
	r.server.Script(fakemodel.Say("Done."))
	r.run("Work.", journal.Completed)
}

func (r *rig) evidence() journal.Evidence { return *last[journal.Moved](r).Evidence }

// undo returns each file with its state and why it was left.
func (r *rig) undo(task string) string {
	r.Helper()
	changes, err := r.session.Files().Undo(engine.UndoOptions{Task: task})
	r.must(err)
	var files []string
	for _, file := range changes.Files {
		files = append(files, strings.TrimSuffix(fmt.Sprintf("%s %s: %s", file.Path, file.State, file.Left), ": "))
	}
	return strings.Join(files, "; ")
}

func TestUndoLeavesWhatOthersWrote(t *testing.T) {
	r, more := newRig(t, fakemodel.OpenAI, unguarded), make(chan struct{})
	r.put("seen", "0\n")
	held := shell("true > log.txt")
	held.Text, held.Hold = "Next.", more
	r.server.Script(read("seen"), write("mixed", "1\n"), write("later", "1\n"), shell("mkdir d"), held, read("mixed"), write("mixed", "3\n"), write("d/new", "1\n"))
	r.send("Work.")
	r.until(func() bool { return r.latest.Draft.Text != "" })

	changes, err := r.session.Files().Changes("")
	r.must(err)
	equal(r, changes.Files[1].Diff, "--- /dev/null\n+++ later\n@@ -0,0 +1 @@\n+1\n")
	_, err = r.session.Files().Undo(engine.UndoOptions{})
	r.contains(fmt.Sprint(err), "running")
	_, err = r.elsewhere().session.Files().Undo(engine.UndoOptions{})
	equal(r, errors.Is(err, store.ErrOwned), true)

	r.put("seen", "mine\n")
	r.put("mixed", "mine\n")
	close(more)
	r.ends(journal.Completed)
	r.put("later", "mine\n")
	equal(r, r.undo(""), "d/new put back; later changed since: it has changed since; log.txt put back; mixed put back")
	equal(r, r.file("seen")+r.file("mixed")+r.file("later"), "mine\nmine\nmine\n")
	equal(r, r.tree()["d"], "")

	r.run("What now?", journal.Completed)
	r.contains(r.lastRequest().News(), "undone", "d/new, log.txt, mixed", "What now?")
}

func TestTasksAreUndoneOneByOne(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, unguarded)
	_, err := r.session.Files().Undo(engine.UndoOptions{})
	equal(r, err, engine.ErrNoChanges)
	for _, content := range []string{"1", "2"} {
		r.server.Script(write("a", content), fakemodel.Say("Done."))
		r.run("Write "+content, journal.Completed)
	}
	r.run("Just talk.", journal.Completed)
	changes, err := r.session.Files().Undo(engine.UndoOptions{})
	r.must(err)
	equal(r, changes.Goal+" "+r.file("a"), "Write 2 1")
	r.undo(changes.Earlier)
	equal(r, len(r.tree()), 1)
}

func TestAFileWithTheKeyComesBackAndIsNeverShown(t *testing.T) {
	const key = "sk-0123456789abcdefghij"
	r := newRig(t, fakemodel.OpenAI, unguarded, func(c *engine.Config) { c.Model.APIKey = key })
	r.put(".env", "KEY="+key+"\nPASSWORD=hunter2\n")
	r.server.Script(shell("rm .env"))
	r.run("Work.", journal.Completed)
	changes, err := r.session.Files().Changes("")
	r.must(err)
	r.contains(changes.Files[0].Diff, "-KEY=HIDDEN_SECRET_")
	equal(r, r.undo("")+" "+r.file(".env"), ".env put back KEY="+key+"\nPASSWORD=hunter2\n")

	database, err := os.ReadFile(filepath.Join(r.config.DataDir, "reins.db"))
	r.must(err)
	equal(r, bytes.Contains(database, []byte(key)) || bytes.Contains(database, []byte("hunter2")), false)
	copies, err := os.Stat(filepath.Join(r.config.DataDir, "snapshots"))
	r.must(err)
	equal(r, copies.Mode().Perm(), 0o700)
}

func TestWhatIsShownOfACommand(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, unguarded)
	r.sh("mkdir src; seq 3 > src/a; echo b > b; echo c > c; ln -s b link")
	r.do("mv src lib; chmod 700 b; echo more >> c; ln -sfn c link; mkdir -p empty x/__pycache__; echo 1 > x/__pycache__/a.pyc")
	equal(r, strings.Join(r.evidence().Files, " "), "b c empty/ lib/a link src/a")
	changes, err := r.session.Files().Changes("")
	r.must(err)
	var diffs strings.Builder
	for _, file := range changes.Files {
		diffs.WriteString(file.Diff)
	}
	equal(r, diffs.String(), `--- b
+++ b
\ Mode 644, then 700
--- c
+++ c
@@ -1 +1,2 @@
 c
+more
--- /dev/null
+++ empty/
\ A new folder
--- src/a
+++ lib/a
\ Moved
--- link
+++ link
@@ -1 +1 @@
-a link to b
+a link to c
`)
	equal(r, journal.TallyOf(last[journal.Changed](r).Changes), journal.Tally{Files: 5, Added: 2, Removed: 1})
}

func TestATaskThatLeftOnlyByProductsIsPassedOver(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, unguarded)
	r.do("echo 1 > a")
	r.do("mkdir __pycache__; echo 1 > __pycache__/a.pyc; echo 1 > b; rm b")
	if all[journal.Intent](r)[0].Sandboxed {
		equal(r, r.undo(""), "a put back")
	}
	equal(r, len(r.evidence().Files), 0)
}

func TestUndoDoesNotPassOverWorkOnACache(t *testing.T) {
	for name, step := range map[string]fakemodel.Step{"removed": shell("rm -r .cache"), "written": write(".cache/new", "1")} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, fakemodel.OpenAI, unguarded)
			r.do("mkdir .cache; echo 1 > .cache/a; echo 1 > good")
			before := r.tree()
			r.server.Script(step)
			r.run("Work.", journal.Completed)
			r.contains(r.undo(""), ".cache/", "put back")
			r.hasTree(before)
		})
	}
}

func TestUndoStopsAtATaskThatMayHaveChangedWhatIsNotCovered(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, unguarded, approving(engine.ApproveEdits))
	r.sh("mkdir node_modules; cd node_modules; seq 1001 | xargs touch")
	r.server.Script(write("report", "good"), fakemodel.Say("Done."))
	r.run("Write.", journal.Completed)
	good := r.latest.Task.Task

	r.server.Script(shell("echo broken > node_modules/1"))
	r.send("Break.")
	call := r.asked()
	const gap = "node_modules/ (large, and ignored, hidden or mounted)"
	equal(r, strings.Join(last[journal.Asked](r).Uncovered, "; "), gap)
	r.answer(call, engine.Answer{Choice: engine.Yes})
	r.ends(journal.Completed)
	equal(r, strings.Join(r.evidence().Uncovered, "; "), gap)

	changes, err := r.session.Files().Undo(engine.UndoOptions{})
	r.must(err)
	equal(r, fmt.Sprint(len(changes.Files), changes.Uncovered, changes.Earlier == good, r.file("report")), "0 ["+gap+"] truegood")
}

func TestACheckIsPartOfItsTask(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, unguarded, func(c *engine.Config) { c.Checks.Commands = []string{"echo tidy > a"} })
	r.put("a", "messy")
	r.run("Work.", journal.Completed)
	equal(r, fmt.Sprint(r.evidence().Files), "[a]")
	equal(r, r.undo("")+" "+r.file("a"), "a put back messy")
}

func TestACommandThatBreaksAFileIsSentBack(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI)
	r.sh(`echo '{}' > a.json; echo '{' > b.json; echo 'for f in *.json; do echo , >> $f; done' > break.sh`)
	r.server.Script(shell("sh break.sh"))
	r.run("Work.", journal.Failed)
	equal(r, len(r.evidence().Checks), 1)
	r.contains(last[journal.Moved](r).Detail, "syntax a.json")
}

func TestAnInterruptedCommandSaysWhatItChanged(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, unguarded)
	r.server.Script(shell("echo 1 > half; sleep 600"))
	r.send("Work.")
	r.awaitFile("half")
	r.session.Pause()
	r.ends(journal.Paused)
	r.contains(last[journal.Result](r).Output, "It had made half.")
	r.contains(last[journal.Moved](r).Report, "Files changed: `half`")
	equal(r, r.undo(""), "half put back")
}

func TestAJobsChangesAreSureOnlyWhileTheModelWaits(t *testing.T) {
	r, signals, more := newRig(t, fakemodel.OpenAI, unguarded), t.TempDir(), make(chan struct{})
	job := fmt.Sprintf(`{"background":true,"command":"echo up; until test -e %s/go; do sleep 0.01; done; echo 1 > built; sleep 600"}`, signals)
	held := shell(fmt.Sprintf("touch %s/go; until test -s built; do sleep 0.01; done", signals))
	held.Text, held.Hold = "Next.", more
	r.server.Script(fakemodel.Use("shell", job), held)
	r.send("Work.")
	r.until(func() bool { return r.latest.Draft.Text != "" })
	r.put("whose", "mine")
	close(more)
	r.ends(journal.Completed)
	equal(r, fmt.Sprint(r.evidence().Files, r.evidence().Unsure), "[built] [whose]")
	equal(r, r.undo(""), "built put back; whose changed: it may not be this task's change, as it changed between calls, while a background command ran")

	_, err := r.session.Files().Undo(engine.UndoOptions{Unsure: true})
	r.must(err)
	equal(r, len(r.tree()), 1)
	r.undo("")
	equal(r, r.file("built")+r.file("whose"), "1\nmine")
}

func TestTwoTasksDoNotUndoEachOther(t *testing.T) {
	r, signals := newRig(t, fakemodel.OpenAI, unguarded), t.TempDir()
	r.server.Script(shell(fmt.Sprintf("echo 1 > early; until test -e %s/go; do sleep 0.01; done; echo 1 > late", signals)))
	r.send("Work slowly.")
	r.awaitFile("early")

	other := r.elsewhere().beside()
	other.server.Script(write("d/written", "2"), shell("echo 2 > either"), fakemodel.Say("Done."))
	other.run("Work quickly.", journal.Completed)
	r.must(os.WriteFile(filepath.Join(signals, "go"), nil, 0o644))
	r.ends(journal.Completed)

	const unsure = "either changed: it may not be this task's change, as another task was running here at the same time"
	equal(r, r.undo(""), "early put back; "+unsure+"; late put back")
	equal(r, other.undo(""), "d/written put back; "+unsure)
}

func TestRewindAndItsUndo(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, unguarded)
	r.do("echo 1 > a; echo 1 > b")
	second := r.tree()
	r.do("rm b; echo 2 >> a")
	r.do("mkdir d; echo 3 > d/c")
	r.put("mine", "x")
	second["mine"] = r.tree()["mine"]
	end := r.tree()
	var tallies []journal.Tally
	checkpoints, err := r.session.Files().Checkpoints()
	r.must(err)
	for _, checkpoint := range checkpoints {
		tallies = append(tallies, checkpoint.Changed)
	}
	equal(r, fmt.Sprint(tallies), "[{2 2 0 0 false} {2 1 1 0 false} {1 1 0 0 false}]")

	preview, err := r.session.Files().PreviewRewind(2)
	r.must(err)
	equal(r, len(preview.Files), 3)
	r.hasTree(end)
	_, err = r.session.Files().Rewind(2)
	r.must(err)
	r.hasTree(second)
	r.undo("")
	r.hasTree(end)

	fork, _, err := r.session.ForkWithFiles(2)
	r.watch(fork, err)
	r.hasTree(second)
	r = r.elsewhere()
	r.undo("")
	r.hasTree(end)
	_, err = r.session.Files().Rewind(1) // with what its parent did later
	r.must(err)
	equal(r, len(r.tree()), 2)
}

func TestATaskOfStoreFormat1IsUndone(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, unguarded)
	r.config.DataDir = t.TempDir()
	sample, err := os.ReadFile("testdata/format-1.db")
	r.must(err)
	r.must(os.WriteFile(filepath.Join(r.config.DataDir, "reins.db"), sample, 0o600))
	stored, err := store.Open(r.config.DataDir)
	r.must(err)
	rows, err := stored.Sessions()
	r.must(err)
	events, _, err := stored.Events(rows[0].Session, 0)
	r.must(err)
	moved := events[len(events)-1] // at the sample's own time, so that its copies never expire
	moved.Seq, moved.Body = moved.Seq+1, journal.Opened{Workspace: r.workspace}
	r.must(stored.Append(rows[0], []journal.Event{moved}))
	r.sh("mkdir -p d/e; echo new > d/e/new.txt; echo three > a.txt; chmod 640 a.txt")

	r.start()
	r.watch(r.engine.Open(rows[0].Session))
	var patch strings.Builder
	_, err = r.session.Files().WriteWholePatch(&patch)
	r.must(err)
	r.contains(patch.String(), "-one\n+three\n", "+new\n", "deleted file mode 100755")
	_, err = r.session.Files().Rewind(1)
	r.must(err)
	r.hasTree(map[string]string{".": r.tree()["."], "a.txt": "-rw-r----- one\n", "run.sh": "-rwxr-x--- true\n"})
}

func TestAFolderThatStaysIsNamed(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, unguarded)
	r.do("mkdir -p app/in; echo 1 > app/in/m.py")
	r.put("app/in/mine", "1")
	equal(r, r.undo(""), "app/in/m.py put back; app/ changed: it holds other files")
}
