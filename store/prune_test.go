package store

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"agent/reins/store/journal"
)

func daysAgo(session string, state journal.State, days int) journal.Summary {
	return journal.Summary{Session: session, Task: session, State: state, Updated: time.Now().AddDate(0, 0, -days)}
}

func hasCopy(t *testing.T, s *Store, content string) bool {
	t.Helper()
	stored, err := s.Copy(hashOf(content))
	must(t, err)
	return stored != nil && string(stored) == content
}

func TestCopiesExpireUnlessKeptAgain(t *testing.T) {
	t.Parallel()
	s := open(t, t.TempDir())
	keepCopies(t, s, daysAgo("a", journal.Completed, 40), "old", "shared", "")
	if !hasCopy(t, s, "old") || !hasCopy(t, s, "") {
		t.Fatal("a copy was not kept")
	}
	keepCopies(t, s, daysAgo("b", journal.Completed, 20), "shared")
	must(t, s.Append(daysAgo("c", journal.Completed, 0), nil))
	if hasCopy(t, s, "old") || !hasCopy(t, s, "shared") {
		t.Error("the wrong copies expired")
	}
	if must(t, s.Remove("b")); hasCopy(t, s, "shared") {
		t.Error("a copy outlived its sessions")
	}
}

func TestPruneFreesWhatNothingNeeds(t *testing.T) {
	t.Parallel()
	s := open(t, t.TempDir())
	shared := journal.Message{Text: strings.Repeat("shared ", 1000)}
	for _, task := range []journal.Summary{
		daysAgo("done", journal.Completed, 1), daysAgo("paused", journal.Paused, 1), daysAgo("old", journal.Paused, 9), daysAgo("running", journal.Planning, 9),
	} {
		must(t, s.Append(task, numbered(1, shared, journal.Message{Text: strings.Repeat("of "+task.Session+" ", 1<<17)})))
		must(t, os.MkdirAll(s.OutputFolder(task.Session), 0o700))
	}
	claim, err := s.Claim("running")
	must(t, err)
	defer claim.Close()
	if err := s.Remove("running"); !errors.Is(err, ErrOwned) {
		t.Errorf("removing a running session: %v", err)
	}
	pruned, err := s.Prune(time.Now().AddDate(0, 0, -7))
	must(t, err)
	outputs, _ := filepath.Glob(filepath.Join(s.OutputFolder(""), "*"))
	file, _ := os.ReadFile(s.db.Path())
	tasks, _ := s.Tasks(10)
	events, _, err := s.Events("done", 0)
	must(t, err)
	if pruned.Sessions != 1 || pruned.Bytes < 1<<19 || len(tasks) != 3 || len(events) != 2 || bytes.Contains(file, []byte("of old")) {
		t.Errorf("%+v, leaving %d tasks", pruned, len(tasks))
	}
	if fmt.Sprint(outputs) != fmt.Sprint([]string{s.OutputFolder("paused"), s.OutputFolder("running")}) {
		t.Errorf("outputs: %v", outputs)
	}
}

func TestPruningBesideWritersLosesNothing(t *testing.T) {
	t.Parallel()
	dir, events := t.TempDir(), history()[:30]
	var writers sync.WaitGroup
	for _, session := range []string{"a", "b"} {
		writers.Go(func() {
			for i := range events {
				err := open(t, dir).Append(daysAgo(session, journal.Paused, 0), events[i:i+1])
				if i%4 == 0 && err == nil {
					_, err = open(t, dir).Prune(time.Time{})
				}
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	if s := open(t, dir); goodStart(t, s, "a")+goodStart(t, s, "b") != 2*len(events) || setAside(s) != nil {
		t.Error("events were lost, or the file was damaged")
	}
}
