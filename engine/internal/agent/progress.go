package agent

import (
	"slices"

	"agent/reins/engine/internal/check"
	"agent/reins/store/journal"
)

// progress follows which tests fail from one run of the task's check to the next.
// Where there are several faults, a change that mends one must outlast the attempt that made it.
type progress struct {
	messages int      // how many the task had at the last run
	kept     []string // those that fail with the files as an attempt starts from them, if that is known
	latest   []string
}

// note takes in what has failed in one run.
func (p *progress) note(session journal.Session, failures []string) {
	if p.messages != len(session.Messages) {
		*p = progress{messages: len(session.Messages)}
	}
	p.latest = slices.Sorted(slices.Values(failures))
	if start := session.Start; start.Seq == 0 || !slices.ContainsFunc(session.Steps[start.Steps:], journal.Step.Changed) {
		p.kept = p.latest
	}
}

// hasGained reports whether some tests have stopped failing, and none has begun to.
func (p *progress) hasGained() bool {
	isNew := func(test string) bool { _, found := slices.BinarySearch(p.kept, test); return !found }
	return len(p.latest) > 0 && len(p.latest) < len(p.kept) && !slices.ContainsFunc(p.latest, isNew)
}

// hasProgressed reports whether checks that have just run show the work so far to be worth keeping from a restart. Deleting a test is no gain.
func (s *state) hasProgressed(checks []journal.Check) bool {
	failsOtherwise := func(c journal.Check) bool { return failed(c) && c.Kind != "command" }
	changesTest := func(net journal.NetChange) bool { return check.IsTest(net.Path) }
	return s.maxAttempts() > 1 && s.progress.hasGained() && !slices.ContainsFunc(checks, failsOtherwise) &&
		!slices.ContainsFunc(journal.Visible(journal.Net(s.Log.State().Changes)), changesTest)
}

// keepProgress sends the model back with the failures that are left. Later attempts start from here.
func (s *state) keepProgress(checks []journal.Check) {
	s.progress.kept, s.failedChecks = s.progress.latest, 0
	s.Log.Record(journal.Hint{
		Guard: "completion", Note: "fewer tests fail, so the changes so far are kept", KeepsWork: true,
		Text: "That change was right, and other tests still fail. " + check.Hint(checks),
	})
}
