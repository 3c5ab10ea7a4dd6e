package store

import (
	"fmt"
	"strings"
	"testing"

	"agent/reins/store/journal"
)

func TestAnOverviewKeepsEveryUnfinishedSessionAsTheStoreChanges(t *testing.T) {
	t.Parallel()
	s := open(t, t.TempDir())
	overview := s.Overview(2)
	expect := func(want string) {
		t.Helper()
		for _, o := range []*Overview{overview, s.Overview(2)} {
			rows, err := o.Read()
			must(t, err)
			var got []string
			for _, r := range rows {
				got = append(got, r.Task+":"+string(r.State))
			}
			if strings.Join(got, " ") != want {
				t.Fatalf("got %v; want %s", got, want)
			}
		}
	}
	expect("")

	claim, err := s.Claim("running")
	must(t, err)
	old, calls := row("old", "old", journal.Paused, 0), row("calls", "calls", journal.Completed, 9)
	old.Title, calls.CallsOnly = `"state":"completed"`, true
	for _, r := range []journal.Summary{old, row("running", "running", journal.Planning, 1), calls, row("fork", "", "", 10)} {
		must(t, s.Append(r, nil))
	}
	for i := range 3 {
		must(t, s.Append(row(fmt.Sprint("s", i), fmt.Sprint("t", i), journal.Completed, 2+i), nil))
	}
	expect("t2:completed t1:completed running:planning old:paused")
	must(t, s.Append(row("s2", "again", journal.Failed, 11), nil))
	expect("again:failed t1:completed running:planning old:paused")
	must(t, claim.Close())
	expect("again:failed t1:completed running:paused old:paused")
	must(t, s.Remove("old"))
	must(t, s.Remove("s1"))
	expect("again:failed t0:completed running:paused")
}
