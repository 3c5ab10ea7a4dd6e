//go:build unix

package workspace_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"agent/reins/engine/internal/workspace"
	"agent/reins/engine/internal/workspace/snapshot"
	"agent/reins/store/journal"
)

// rig is a real folder, and a store beside it.
type rig struct {
	testing.TB
	root, dataDir string
	store         *workspace.Store
	tweak         func(*workspace.Store)
	session, seen string
	uncovered     string // by the last call's snapshot
}

func newRig(tb testing.TB, tweak func(*workspace.Store)) *rig {
	if t, isTest := tb.(*testing.T); isTest {
		t.Parallel()
	}
	root, err := filepath.EvalSymlinks(tb.TempDir())
	r := &rig{TB: tb, root: root, dataDir: tb.TempDir(), session: "s", tweak: tweak}
	r.must(err)
	return r.reopen()
}

// reopen stands for a new process.
func (r *rig) reopen() *rig {
	if r.store = workspace.NewStore(r.dataDir); r.tweak != nil {
		r.tweak(r.store)
	}
	r.Cleanup(r.store.Close)
	return r
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) is(got, want string) {
	r.Helper()
	if got != want {
		r.Errorf("\n got %s\nwant %s", got, want)
	}
}

func (r *rig) files() *workspace.Workspace { return r.store.Workspace(r.root) }

// sh returns the output on one line.
func (r *rig) sh(script string) string {
	r.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = r.root
	output, err := cmd.CombinedOutput()
	if err != nil {
		r.Fatalf("%s: %v: %s", script, err, output)
	}
	return strings.Join(strings.Fields(string(output)), " ")
}

func (r *rig) begin() *workspace.Span {
	r.Helper()
	span, err := r.files().Begin(r.Context(), workspace.Caller{Session: r.session, TaskBegan: time.Now()})
	r.must(err)
	r.uncovered = strings.Join(span.Uncovered, "; ")
	return span
}

// call runs a script in a span, and returns its changes.
func (r *rig) call(script string) []journal.Change {
	r.Helper()
	span := r.begin()
	r.sh(script)
	r.must(span.End(r.Context()))
	return r.collect()
}

func (r *rig) collect() (changes []journal.Change) {
	for _, record := range r.files().Records(r.session, r.seen) {
		changes, r.seen = append(changes, record.Changes...), record.ID
	}
	return changes
}

func names(changes []journal.Change) string {
	var all []string
	for _, net := range journal.Net(changes) {
		all = append(all, strings.TrimSuffix(net.Name()+": "+net.Doubt, ": "))
	}
	return strings.Join(all, "; ")
}

func reversed(changes []journal.Change) (reversals []journal.Change) {
	for _, net := range journal.Net(changes) {
		reversals = append(reversals, net.Reversed())
	}
	return reversals
}

// undo returns what it left, and why.
func (r *rig) undo(changes []journal.Change) string {
	r.Helper()
	steps, err := r.files().Plan(r.Context(), reversed(changes), false)
	r.must(err)
	var due []journal.Change
	for _, step := range steps {
		if step.Due() {
			due = append(due, step.Change)
		}
	}
	made, err := r.files().Apply(r.Context(), r.session, due)
	r.must(err)
	var left []string
	for _, step := range append(steps, made...) {
		if step.Left != "" {
			left = append(left, step.Name()+": "+step.Left)
		}
	}
	return strings.Join(left, "; ")
}

func (r *rig) size() (bytes int64) {
	r.must(filepath.Walk(r.dataDir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			bytes += info.Size()
		}
		return err
	}))
	return bytes
}

func small(s *workspace.Store) {
	s.Limits.File, s.Limits.OptionalEntries = 100, 5
}

func TestAChangeThatKeepsSizeAndTimeIsSeen(t *testing.T) {
	r := newRig(t, nil)
	r.sh("echo 1 > a; touch -t 202001010000 a")
	for n := range 20 {
		r.is(names(r.call(fmt.Sprintf("echo %d > a; touch -t 202001010000 a", n%2*5))), "a")
	}
	r.is(names(r.call("touch a; cp a b; mv b a")), "")
}

func TestAnyNameAndALargeFileComeBack(t *testing.T) {
	r := newRig(t, nil)
	r.sh(`echo 1 > "$(printf 'new\nline\033[m')"; echo 2 > ./-rf; echo 3 > "$(printf 'caf\351')" || true; head -c 3000000 /dev/urandom > large; chmod 4750 large`)
	const state = "ls -l large | cut -c1-10; cksum ./*"
	before := r.sh(state)
	changes := r.call("rm ./*")
	r.is(r.reopen().undo(changes), "")
	r.is(r.sh(state), before)
}

func TestTheWorkspaceItselfComesBack(t *testing.T) {
	r := newRig(t, nil)
	r.sh("mkdir d; echo 1 > d/a")
	r.is(r.undo(r.call(`rm -rf "$PWD"`)), "")
	r.is(r.sh("cat d/a"), "1")
}

func TestHardLinksStayLinked(t *testing.T) {
	r := newRig(t, nil)
	r.sh("echo 1 > a; ln a b; echo 2 > c")
	r.is(r.undo(r.call("echo changed > a; ln -f a c")), "")
	r.is(r.sh("echo more >> a; cat b c"), "1 more 2")
}

func TestUndoWritesThroughNoLink(t *testing.T) {
	r, outside := newRig(t, nil), t.TempDir()
	r.sh("mkdir d; echo 1 > d/a")
	changes := r.call("rm d/a")
	r.sh("rmdir d; ln -s " + outside + " d")
	r.is(r.undo(changes), "d/a: d is not a folder now")
	r.is(r.sh("ls "+outside), "")
}

func TestAMoveIsNotHalfUndone(t *testing.T) {
	r := newRig(t, nil)
	r.sh("echo only > a")
	changes := r.call("mkdir d; mv a d/b")
	r.sh("echo mine > a")
	r.is(r.undo(changes), "a: it has changed since; d/: it holds other files; d/b: it cannot go back to a")
}

func TestABackupOutlastsAnOriginalThatCannotComeBack(t *testing.T) {
	r := newRig(t, nil)
	r.sh("echo only > notes")
	changes := r.call("mv notes old; echo fresh > notes")
	r.sh("echo mine >> notes")
	r.is(r.undo(changes), "notes: it has changed since; old: it cannot go back to notes")
}

func TestNothingIsRemovedIfAWriteFails(t *testing.T) {
	r := newRig(t, nil)
	r.sh("mkdir d; echo only > d/a")
	changes := r.call("gzip -c d/a > a.gz; rm d/a")
	r.sh("rmdir d; echo 1 > d")
	r.is(r.undo(changes), "a.gz: d/a could not be put back; d/a: d is not a folder now")
	r.sh("rm d")
	r.is(r.undo(changes)+r.sh("ls; cat d/a"), "d only")
}

func TestAWorkspaceThatHasMovedIsNotMadeAgain(t *testing.T) {
	r := newRig(t, nil)
	r.sh("echo 1 > a")
	changes := r.call("rm a")
	r.must(os.Rename(r.root, filepath.Join(t.TempDir(), "moved")))
	if _, err := r.files().Plan(t.Context(), reversed(changes), false); err == nil || !strings.Contains(err.Error(), "move it back") {
		t.Errorf("got %v", err)
	}
}

func TestTheSmallFilesOfAnIgnoredFolderAreCovered(t *testing.T) {
	r := newRig(t, func(s *workspace.Store) { s.Limits.OptionalBytes = 100 })
	r.sh("echo data > .gitignore; mkdir data; head -c 99 /dev/zero > data/a; echo notes > data/b")
	r.is(r.undo(r.call("rm -r data")), "data/a: no copy was kept (large, and ignored, hidden or mounted)")
	r.is(r.sh("cat data/b"), "notes")
}

func TestAKilledUndoIsFinishedFromAnyStage(t *testing.T) {
	for _, stage := range []string{"true", "rm x/a", "rm -r x", "rm -r x y; mkdir y", "rm -r x y; echo 1 > x; mkdir y; echo 2 > y/b"} {
		t.Run(stage, func(t *testing.T) {
			r := newRig(t, nil)
			r.sh("echo 1 > x; mkdir y; echo 2 > y/b; chmod 777 x y y/b")
			const state = "ls -ld x y y/b | cut -c1-10; cat x y/b"
			before := r.sh(state)
			changes := r.call("rm -r x y; mkdir x; echo 3 > x/a; echo 4 > y")
			r.sh(stage)
			_, err := r.files().Apply(t.Context(), r.session, reversed(changes))
			r.must(err)
			r.is(r.sh(state), before)
		})
	}
}

func TestIgnoredFoldersAreCoveredWhileSmall(t *testing.T) {
	r := newRig(t, small)
	r.sh("printf 'big/\\nbuild\\n.env\\n' > .gitignore; mkdir -p big/in build; echo 1 > .env; echo 1 > build/a; cd big/in; touch 1 2 3 4 5 6")
	r.is(r.undo(r.call("rm .env build/a; echo 1 > big/in/1")), "")
	const why = " (large, and ignored, hidden or mounted)"
	r.is(r.uncovered, "big/"+why)

	r.is(r.undo(r.call("echo 2 > build/a; cd build; touch 1 2 3 4 5 6")), "build/: no copy was kept"+why)
	r.is(r.sh("cat .env build/a"), "1 1")
	r.is(names(r.call("rm build/[1-5]")), "build/")
	r.is(names(r.call("rm build/6")), "build/6")
	r.is(r.uncovered, "big/"+why)
}

func TestWhatHasNoCopyIsNeverDeleted(t *testing.T) {
	for script, left := range map[string]string{
		"mv data d2; mv node_modules m":                  "",
		"mv node_modules/1 out":                          "node_modules/: no copy was kept (large, and ignored, hidden or mounted); out: it may not be this task's change, as it is older than the task, and came from a place that has no copy",
		"gzip data":                                      "data: no copy was kept (over 512 MB); data.gz: it may hold what data held, which cannot be put back",
		"gzip < data > z; true > data":                   "data: no copy was kept (over 512 MB); z: it may hold what data held, which cannot be put back",
		"cp -r big b; rm -r big b/[2-6] b/in":            "b/: it holds other files; b/1: it may hold what big/ held, which cannot be put back; big/: no copy was kept (large, and ignored, hidden or mounted)",
		"mv node_modules/2 .gitignore":                   ".gitignore: it may not be this task's change, as it is older than the task, and came from a place that has no copy; node_modules/: no copy was kept (large, and ignored, hidden or mounted)",
		"echo 1 > new; touch big/7":                      "big/: no copy was kept (large, and ignored, hidden or mounted)",
		"gzip < big/in/a > z; rm big/in/a; echo 1 > new": "z: it may hold what big/ held, which cannot be put back",
		"cp data more":                                   "more: no copy was kept (over 512 MB)",
	} {
		t.Run(script, func(t *testing.T) {
			r := newRig(t, small)
			r.sh("head -c 200 /dev/zero > data; mkdir node_modules; (cd node_modules; touch 1 2 3 4 5 6); cp -r node_modules big; mkdir big/in; touch big/in/a; echo big > .gitignore; sleep 0.1")
			if snapshot.BirthTime(r.root).IsZero() {
				t.Skip("this file system keeps no time of birth")
			}
			if r.is(r.undo(r.call(script)), left); left == "" {
				r.is(r.sh("ls . node_modules"), ".: big data node_modules node_modules: 1 2 3 4 5 6")
			}
		})
	}
}

func TestPastALimitTheShallowAndTheSmallAreCovered(t *testing.T) {
	r := newRig(t, func(s *workspace.Store) { s.Limits.Entries, s.Limits.Bytes = 10, 100 })
	r.sh("mkdir -p a/deep; echo 1 > a/deep/x; for n in 1 2 3 4 5 6 7 8; do echo $n > a/$n; done; head -c 99 /dev/zero > large")
	_, err := r.files().Scan(t.Context())
	r.must(err)
	r.is(r.undo(r.call("rm a/8")), "")
	r.is(r.uncovered, "large (past the limit of 4 GB); a/deep/ (past the limit of 250,000 files)")
}

func TestASocketOrAPipeIsNamedAndNotOpened(t *testing.T) {
	r := newRig(t, nil)
	r.sh("mkfifo pipe")
	r.is(r.undo(r.call("rm pipe; mkdir d; mkfifo d/new")), "pipe: no copy was kept (a socket, pipe or device)")
	r.is(r.uncovered+r.sh("ls"), "pipe (a socket, pipe or device)")
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root reads everything")
	}
	r := newRig(t, nil)
	r.sh("mkdir d shut; echo 1 > a; echo 2 > d/b; echo 3 > secret; chmod 0 secret shut")
	r.is(r.undo(r.call("rm -f secret; echo 3 > d/c; chmod 0 a; chmod a-w d")), "secret: no copy was kept (cannot be read)")
	r.is(r.uncovered, "secret (cannot be read); shut/ (cannot be read)")
	r.is(r.sh("chmod 700 shut; cat a d/*; touch d/e"), "1 2")
}

func TestAFileThatKeepsChangingIsNotPromised(t *testing.T) {
	r := newRig(t, nil)
	r.sh("head -c 30000000 /dev/zero > live")
	file, err := os.OpenFile(filepath.Join(r.root, "live"), os.O_WRONLY|os.O_APPEND, 0)
	r.must(err)
	done := make(chan struct{})
	go func() {
		defer close(done)
		for _, err := file.WriteString("x"); err == nil; _, err = file.WriteString("x") {
			time.Sleep(100 * time.Microsecond)
		}
	}()
	var gaps []string
	for try := 0; try < 20 && gaps == nil; try++ { // the writer may be kept waiting for a whole read
		gaps, err = r.files().Scan(t.Context())
		r.must(err)
	}
	r.must(file.Close())
	<-done
	r.is(fmt.Sprint(gaps), "[live (it changed while it was copied)]")
	r.call("true")
	r.is(r.uncovered, "")
}

func TestWithNoRoomNothingIsPromised(t *testing.T) {
	r := newRig(t, func(s *workspace.Store) { s.Cap = 1000 })
	r.sh("echo 1 > a; head -c 2000 /dev/urandom > b")
	r.is(r.undo(r.call("rm a b")), "b: no copy was kept (no room for a copy)")
	r.is(r.uncovered+r.sh("cat a"), "b (no room for a copy)1")
}

func TestAStoreThatCannotBeWrittenSaysSo(t *testing.T) {
	r := newRig(t, nil)
	r.must(os.WriteFile(filepath.Join(r.dataDir, "snapshots"), nil, 0o600))
	if _, err := r.files().Begin(t.Context(), workspace.Caller{}); err == nil || !strings.Contains(err.Error(), "REINS_HOME") {
		t.Errorf("got %v", err)
	}
}

func TestADamagedStoreRestoresNothingWrongAndStartsAgain(t *testing.T) {
	for _, name := range []string{"state", "copies/index", "copies/pack-1"} {
		for _, damage := range []string{"rm %s", "true > %s", "printf 'garbage, and more of it' | dd of=%s conv=notrunc 2>/dev/null"} {
			t.Run(fmt.Sprintf(damage, name), func(t *testing.T) {
				r := newRig(t, nil)
				r.sh("echo 1 > a")
				changes := r.call("echo 2 > a")
				r.sh("cd " + r.dataDir + "/snapshots/*; " + fmt.Sprintf(damage, name))
				if left := r.reopen().undo(changes); left == "" {
					r.is(r.sh("cat a"), "1")
				} else {
					r.is(r.sh("cat a"), "2")
				}
				r.sh("echo 1 > a")
				r.is(r.reopen().undo(r.call("rm a")), "")
				r.is(r.sh("cat a"), "1")
			})
		}
	}
}

func TestTheStoreIsNotInItsOwnSnapshot(t *testing.T) {
	r := newRig(t, nil)
	r.dataDir = filepath.Join(r.root, "data")
	r.is(names(r.reopen().call("echo 1 > a; echo 1 > data/reins.db")), "a")
}

func TestATaskInAFolderWithinCastsDoubtThere(t *testing.T) {
	r := newRig(t, nil)
	r.sh("mkdir inner")
	span, inner := r.begin(), *r
	inner.root, inner.session = filepath.Join(r.root, "inner"), "other"
	inner.call("echo 1 > a")
	r.sh("echo 1 > b")
	r.must(span.End(t.Context()))
	r.is(names(r.collect()), "b; inner/a: another task was running here at the same time")
	r.is(names(r.call("echo 2 > inner/a")), "inner/a")
}

// TestAbandon is a process that dies in a span.
func TestAbandon(t *testing.T) {
	root, dataDir, isChild := strings.Cut(os.Getenv("ABANDON"), "\n")
	if !isChild {
		t.Skip("only as a child")
	}
	r := (&rig{TB: t, root: root, dataDir: dataDir, session: "s"}).reopen()
	r.begin()
	r.sh("rm gone; echo 1 > made; sleep 0.3")
	syscall.Exit(0)
}

func TestWhatChangesAfterAKillIsInDoubt(t *testing.T) {
	r := newRig(t, nil)
	r.sh("echo 1 > gone; mkdir d; echo 2 > d/a")
	child := exec.Command(os.Args[0], "-test.run=^TestAbandon$")
	child.Env = append(os.Environ(), "ABANDON="+r.root+"\n"+r.dataDir)
	r.must(child.Run())
	r.sh("sleep 0.3; echo 1 > later; mv d e")
	_, err := r.store.Prune(t.Context())
	r.must(errors.Join(err, r.files().Settle(t.Context())))
	r.is(strings.ReplaceAll(names(r.collect()), ": it changed after reins had ended", "?"), "d/?; d/a?; e/?; e/a?; gone; later?; made")
	r.is(names(r.call("true")), "")
}

func TestPruneKeepsOnlyWhatAnUndoNeeds(t *testing.T) {
	exists := true
	r := newRig(t, func(s *workspace.Store) { s.Exists = func(string) bool { return exists } })
	r.sh("head -c 500000 /dev/urandom > a; head -c 2000000 /dev/urandom > b; head -c 100000 /dev/urandom > c")
	changes, first := r.call("rm c"), r.store
	pruned, err := r.reopen().store.Prune(t.Context())
	r.must(err)
	if size := r.size(); pruned.Bytes < 2_500_000 || size > 110_000 {
		t.Errorf("%+v, and %d bytes are left", pruned, size)
	}
	r.store = first // which must not trust the snapshot that it still holds
	r.is(r.undo(changes)+r.undo(r.call("rm a b"))+r.sh("cat a b c | wc -c"), "2600000")

	exists = false
	_, err = r.store.Prune(t.Context())
	if r.must(err); r.size() > 1000 {
		t.Errorf("%d bytes outlast their session", r.size())
	}
}

func TestCopiesExpireAndHaveACap(t *testing.T) {
	for name, c := range map[string]struct {
		age time.Duration
		cap int64
	}{"old": {workspace.Life + time.Hour, 1 << 30}, "near the cap": {48 * time.Hour, 250_000}} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, func(s *workspace.Store) { s.Cap = c.cap })
			r.sh("head -c 200000 /dev/urandom > a; echo 1 > b")
			old := r.call("rm a; echo 1 > new")
			records, _ := filepath.Glob(r.dataDir + "/snapshots/*/changes/*/*")
			r.must(os.Chtimes(records[0], time.Time{}, time.Now().Add(-c.age)))
			recent := r.call("rm b")
			if name == "old" {
				r.sh(`cd ` + r.dataDir + `/snapshots/*; sed 's/"pruned":"2/"pruned":"1/' state > s; mv s state`) // long ago
			}
			r.must(r.store.Tidy(t.Context()))
			r.is(r.undo(recent), "")
			r.is(r.undo(old), "a: its copy is gone; copies expire after 30 days, or sooner if they take too much room; new: it may hold what a held, which cannot be put back")
		})
	}
}

func BenchmarkACallIn20000Files(b *testing.B) {
	r := newRig(b, nil)
	for n := range 20_000 {
		path := filepath.Join(r.root, fmt.Sprint(n/400), fmt.Sprint(n/20), fmt.Sprint(n))
		r.must(errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(path), 0o644)))
	}
	r.call("true")
	for b.Loop() {
		span := r.begin()
		r.must(errors.Join(os.WriteFile(filepath.Join(r.root, "log"), []byte(time.Now().String()), 0o644), span.End(b.Context())))
	}
}
