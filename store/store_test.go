package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"

	"agent/reins/store/internal/database"
	"agent/reins/store/journal"
)

var noon = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

func open(t *testing.T, dir string) *Store {
	t.Helper()
	s, err := Open(dir)
	must(t, err)
	return s
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Fatalf("got error %v; want one with %q", err, part)
	}
}

func row(session, task string, state journal.State, minute int) journal.Summary {
	return journal.Summary{Session: session, Task: task, State: state, Updated: noon.Add(time.Duration(minute) * time.Minute)}
}

func numbered(first int, bodies ...journal.Body) (events []journal.Event) {
	for i, body := range bodies {
		events = append(events, journal.Event{Seq: first + i, Time: noon, Task: "t", Round: i, Call: "c", Body: body})
	}
	return events
}

// everyKind starts with the content of testdata/format-1.db as it is read now, and format-2.db has the rest too.
// So a new kind goes at its end.
func everyKind() []journal.Event {
	action := journal.Action{Tool: "shell", Subject: "rm 文件", Effect: "risky", Why: "it deletes", Command: true, Sandboxed: true, Objection: "a test"}
	old := func(hash string) journal.File {
		return journal.File{Kind: journal.Regular, Mode: 0o755, AnyMode: true, Hash: hash, Uncopied: "why"}
	}
	change := journal.Change{Path: "d/a", Before: old("1"), After: old("2"), Added: 3, Removed: 4}
	changes := []journal.Change{change, {Path: "d", After: journal.File{Kind: journal.Folder, AnyMode: true}}}
	index := journal.Change{
		Path: "caf\xe9/.git/index", Doubt: "why", ByProduct: true, Git: true, Reflog: 5,
		Before: journal.File{Kind: journal.Regular, Mode: 0o644, Size: 6, Hash: "1", Staged: "2", Inode: 7}, After: journal.File{Kind: journal.Link, Hash: "3"},
	}
	check := journal.Check{Kind: "command", Subject: "make", Passed: true, Detail: "fine"}
	return numbered(1,
		journal.Opened{Workspace: "/shop"},
		journal.Started{Goal: "Tidy up"},
		journal.Granted{Limit: journal.Budget{Rounds: 1, Tokens: 2, Calls: 3, Time: 4}},
		journal.Prefix{Model: "m", Mode: "native", Window: 8192, System: "Be brief.", Tools: []journal.Tool{{Name: "shell", Description: "Runs.", Schema: json.RawMessage(`{"type":"object"}`)}}},
		journal.Queued{Text: "later"},
		journal.Message{Text: strings.Repeat("long <text> \x1b\n", 500)},
		journal.Reply{
			Text: "On it.", Reasoning: "Hm.", ReasoningField: "reasoning", CutOff: true, Interrupted: true,
			Calls: []journal.Call{{ID: "c", Name: "shell", Arguments: "{broken"}},
			Usage: journal.Usage{Prompt: 1, Cached: 2, Completion: 3, FirstToken: 4, Writing: 5},
		},
		journal.Asked{Action: action, Diff: "@@\n+a\n", Always: []string{"rm *"}},
		journal.Decided{Action: action, Approved: true, Authority: journal.Authority{By: "user"}},
		journal.Intent{Action: action, Authority: journal.Authority{By: "user", Rule: "yes"}, Change: &change, Assumed: changes},
		journal.Changed{Changes: changes, Uncounted: true},
		journal.Result{Outcome: journal.OK, Output: "gone", Note: "exit 0", Seen: map[string]string{"a": "2"}, Kept: "out", Plan: []journal.PlanItem{{Text: "Go", Done: true}}},
		journal.Notice{Text: "Nearly there."},
		journal.Hint{Guard: "stall", Note: "stalled", Text: "Try another way."},
		journal.Escalated{Model: "large", Why: "it stalled"},
		journal.SideRequest{Purpose: "judge", Model: "small", Text: "yes", Usage: journal.Usage{Prompt: 1, Estimate: 2, Cost: 0.5}},
		journal.Required{Commands: []string{"make"}, Outputs: []string{"ls"}, Files: []string{"a"}, Schema: json.RawMessage(`{"type":"array"}`)},
		nil, // format 1's baseline of a file, which its changes tell now
		journal.Checked{Checks: []journal.Check{check}},
		journal.Compacted{Dropped: []int{6}, Trimmed: map[int]string{12: "cut"}, Summary: "So far.", Digest: "All so far.", Before: 9, After: 4},
		journal.Remembered{Fact: "1", Text: "Use tabs.", Everywhere: true, Replaced: "Use spaces.", Forgotten: true},
		journal.Allowed{Rule: "rm *"},
		journal.Moved{
			To: journal.Paused, Reason: journal.OverBudget, Detail: "why", Report: "what",
			Evidence: &journal.Evidence{Files: []string{"a"}, Command: "make", Status: "exit 0", Checks: []journal.Check{check}},
		},
		journal.Undone{Task: "t", Changes: changes, Redo: true, Pending: true},
		journal.Undone{Task: "t", Changes: changes},
		journal.Forked{Session: "parent", Title: "Tidy up (fork)", Draft: "Tidy more"},
		journal.Renamed{Title: "Spring clean"},
		journal.Withdrawn{},
		journal.Loaded{
			Skill: "report", Version: "1.0", Hash: "ab", Folder: "/skills/report", Files: []string{"form.md"}, Text: "Write it.",
			Scripts: []string{"git_log"}, Tools: []string{"files__read"}, Checks: journal.Required{Files: []string{"report.md"}},
		},
		journal.Changed{ID: "01", Task: "earlier", Began: noon, Changes: []journal.Change{index}},
		journal.Undone{Task: "r", Changes: []journal.Change{index}, Pending: true, Rewind: 2},
		journal.Moved{To: journal.Paused, Evidence: &journal.Evidence{Unsure: []string{"b"}, Git: true, Uncovered: []string{"big/ (why)"}}},
		journal.Forked{Session: "parent", Title: "Tidy up (fork)", Later: []journal.Change{index}},
		journal.Baseline{Command: "make test", Passed: true},
		journal.Restarted{Attempt: 2, Of: 8, From: 6, Why: "it failed"},
		journal.Setup{Approval: "edits", Plans: true, Folders: []string{"/lib"}},
		journal.Forbidden{Rule: "git push *"},
		journal.Revoked{Rule: "rm *"},
	)
}

func TestEventsComeBackAsTheyWentIn(t *testing.T) {
	t.Parallel()
	dir, want := t.TempDir(), everyKind()
	must(t, open(t, dir).Append(row("s", "t", journal.Paused, 0), want))
	for _, skip := range []int{0, 5} {
		got, _, err := open(t, dir).Events("s", skip)
		must(t, err)
		if !reflect.DeepEqual(got, want[skip:]) {
			t.Errorf("after %d: got %+v", skip, got)
		}
	}
}

func TestAStaleAppendChangesNothing(t *testing.T) {
	t.Parallel()
	s := open(t, t.TempDir())
	must(t, s.Append(row("s", "t", journal.Paused, 0), numbered(1, journal.Notice{}, journal.Notice{})))
	for _, first := range []int{2, 4} {
		if err := s.Append(row("s", "t", journal.Failed, 1), numbered(first, journal.Notice{})); !errors.Is(err, ErrStale) {
			t.Errorf("appending event %d: %v", first, err)
		}
	}
	must(t, s.Append(row("s", "t", journal.Paused, 2), numbered(3, journal.Notice{})))
}

func TestEventsFromALaterVersionAreSkipped(t *testing.T) {
	t.Parallel()
	s := open(t, t.TempDir())
	must(t, s.Append(row("s", "t", journal.Paused, 0), numbered(1, journal.Notice{}, journal.Notice{}, journal.Notice{Text: "kept"})))
	must(t, s.db.Update(func(tx *bolt.Tx) error {
		entries := tx.Bucket(journalsBucket).Bucket([]byte("s"))
		return errors.Join(
			entries.Put(database.NumberKey(1), withChecksum([]byte("\t1\ts\t2026-01-01T12:00:00Z\tt\t0\t\thologram\t{}"))),
			entries.Put(database.NumberKey(2), withChecksum([]byte("\t2\ts\t2026-01-01T12:00:00Z\tt\t0\t\tnotice\t[]"))))
	}))
	events, _, err := s.Events("s", 0)
	must(t, err)
	if len(events) != 3 || events[0].Body != nil || events[1].Body != nil || events[2].Body != (journal.Notice{Text: "kept"}) {
		t.Errorf("got %+v", events)
	}
}

func TestANewerStoreIsRefused(t *testing.T) {
	t.Parallel()
	s := open(t, t.TempDir())
	must(t, s.db.Update(func(tx *bolt.Tx) error { return tx.Bucket(database.MetaBucket).Put([]byte("version"), []byte("99")) }))
	_, err := s.Sessions()
	wantError(t, err, "newer reins")
	wantError(t, s.Append(row("s", "t", journal.Paused, 0), numbered(1, journal.Notice{})), "newer reins")
}

func TestALargeValueIsStoredOnce(t *testing.T) {
	t.Parallel()
	s, large := open(t, t.TempDir()), journal.Message{Text: strings.Repeat("x", 1<<20)}
	for i := range 20 {
		must(t, s.Append(row(fmt.Sprint(i), "t", journal.Paused, i), numbered(1, large)))
	}
	if info, _ := os.Stat(s.db.Path()); info.Size() > 4<<20 {
		t.Errorf("20 copies of 1 MB took %d bytes", info.Size())
	}
}

func TestListsGiveTheLatestRowsFirst(t *testing.T) {
	t.Parallel()
	s := open(t, t.TempDir())
	for _, r := range []journal.Summary{
		row("a", "a1", journal.Completed, 0), row("b", "b1", journal.Paused, 1),
		row("a", "a2", journal.Completed, 2), row("b", "b1", journal.Completed, 3),
	} {
		must(t, s.Append(r, nil))
	}
	names := func(rows []journal.Summary, err error) (tasks []string) {
		must(t, err)
		for _, r := range rows {
			tasks = append(tasks, r.Task)
		}
		return tasks
	}
	if got := fmt.Sprint(names(s.Sessions()), names(s.Tasks(10)), names(s.Tasks(1))); got != "[b1 a2] [b1 a2 a1] [b1]" {
		t.Errorf("got %s", got)
	}
}

func TestFindTakesAnUnambiguousStart(t *testing.T) {
	t.Parallel()
	s := open(t, t.TempDir())
	for _, id := range []string{"abc1", "abd2"} {
		must(t, s.Append(row(id, id, journal.Completed, 0), nil))
	}
	if id, err := s.Find("abd"); id != "abd2" {
		t.Errorf("got %q, %v", id, err)
	}
	for prefix, want := range map[string]string{"ab": "abc1 or abd2", "z": "reins sessions", "": "reins sessions"} {
		_, err := s.Find(prefix)
		wantError(t, err, want)
	}
}

func TestAnUnfinishedTaskWithNoOwnerIsPaused(t *testing.T) {
	t.Parallel()
	s := open(t, t.TempDir())
	claim, err := s.Claim("s")
	must(t, err)
	must(t, s.Append(row("s", "t", journal.Executing, 0), numbered(1, journal.Notice{})))
	if rows, _ := s.Tasks(1); rows[0].State != journal.Executing {
		t.Errorf("owned: %+v", rows[0])
	}
	if _, err := open(t, s.dir).Claim("s"); !errors.Is(err, ErrOwned) {
		t.Errorf("a second claim: %v", err)
	}
	must(t, claim.Close())
	if rows, _ := s.Tasks(1); rows[0].State != journal.Paused || rows[0].Reason != journal.Interrupted {
		t.Errorf("abandoned: %+v", rows[0])
	}
}

func TestWritersAndReadersShareTheFile(t *testing.T) {
	t.Parallel()
	const writers, each = 6, 10
	dir := t.TempDir()
	var group sync.WaitGroup
	for w := range writers {
		s, id := open(t, dir), fmt.Sprint(w)
		group.Go(func() {
			for seq := 1; seq <= each; seq++ {
				claim, err := s.Claim(id)
				if err != nil {
					t.Error(err)
					return
				}
				appended := s.Append(row(id, id, journal.Planning, seq), numbered(seq, journal.Notice{}))
				_, listed := s.Tasks(writers)
				if err := errors.Join(appended, listed, claim.Close()); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	for w := range writers {
		if events, _, err := open(t, dir).Events(fmt.Sprint(w), 0); len(events) != each {
			t.Errorf("writer %d has %d events: %v", w, len(events), err)
		}
	}
}

func TestOnlyTheOwnerCanRead(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "data")
	must(t, open(t, dir).Append(row("s", "t", journal.Planning, 0), numbered(1, journal.Notice{})))
	_, err := open(t, dir).Sessions()
	must(t, err)
	var seen int
	must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if seen++; err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is %s", path, info.Mode())
		}
		return err
	}))
	if seen != 5 {
		t.Errorf("saw %d files and folders", seen)
	}
}
