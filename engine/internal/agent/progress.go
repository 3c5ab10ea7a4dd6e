package agent

import (
	"slices"

	"agent/reins/engine/internal/check"
	"agent/reins/store/journal"
)

// progress follows which tests fail from one run of the task's check to the next.
// Where there are several faults, a change that mends one must outlast the attempt that made it.
type progress struct {
	kept   []string // those that fail with the files as an attempt starts from them
	latest []string
	hasRun bool
}

// note takes in the whole output of a failed check.
func (p *progress) note(output string) {
	if p.latest = check.FailedTests(output); !p.hasRun {
		p.kept, p.hasRun = p.latest, true
	}
}

// hasGained reports whether some tests have stopped failing, and none has begun to.
func (p *progress) hasGained() bool {
	isNew := func(test string) bool { _, found := slices.BinarySearch(p.kept, test); return !found }
	return len(p.latest) > 0 && len(p.latest) < len(p.kept) && !slices.ContainsFunc(p.latest, isNew)
}

// hasProgressed reports whether the work so far is worth keeping from a restart. Deleting a test is no gain.
func (s *state) hasProgressed() bool {
	changesTest := func(net journal.NetChange) bool { return check.IsTest(net.Path) }
	return s.maxAttempts() > 1 && s.progress.hasGained() && !slices.ContainsFunc(journal.Visible(journal.Net(s.Log.State().Changes)), changesTest)
}

// keepProgress sends the model back with the failures that are left. Later attempts start from here.
func (s *state) keepProgress(checks []journal.Check) {
	s.progress.kept, s.failedChecks = s.progress.latest, 0
	s.Log.Record(journal.Hint{
		Guard: "completion", Note: "fewer tests fail, so the changes so far are kept", KeepsWork: true,
		Text: "That change was right, and other tests still fail. " + check.Hint(checks),
	})
}
