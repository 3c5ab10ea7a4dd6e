package engine

import (
	"time"

	"agent/reins/store/journal"
	"agent/reins/tools"
)

// ending is why a task stops short of completion.
type ending struct {
	state  journal.State
	reason journal.Reason
	detail string
}

func (e *ending) Error() string { return e.detail }

var (
	interrupted = &ending{journal.Paused, journal.Interrupted, "the task was interrupted"}
	cancelled   = &ending{journal.Cancelled, journal.Interrupted, "the task was cancelled"}
	crashed     = &ending{journal.Paused, journal.Interrupted, "reins ended while the task was running"}
)

// What the model is told of a call that a stop overtook.
var (
	notRun = journal.Result{
		Outcome: journal.Skipped, Note: "not run",
		Output: "This call was not run: the task stopped first. Make it again if it is still needed.",
	}
	outcomeUnknown = journal.Result{
		Outcome: journal.Unknown, Note: "interrupted",
		Output: "This call was interrupted while it ran, so it may have done all, part or none of its work. Check before you repeat it.",
	}
)

// cutShort is the result of a call that was interrupted after it had made some changes.
func cutShort(changes []journal.Change) journal.Result {
	result := outcomeUnknown
	if done := doneIn(changes); done != "" {
		result.Output += " It had " + done + "."
	}
	return result
}

func (l *log) stop(end *ending) {
	l.stopAt(time.Now(), end)
}

// stopAt gives each open call its result, and moves the task to its ending with a report.
func (l *log) stopAt(at time.Time, end *ending) {
	for _, step := range l.session().Steps {
		switch {
		case step.Result != nil:
		case step.Intent != nil && step.Intent.Effect != string(tools.Read):
			l.add(journal.Event{Time: at, Call: step.ID, Body: cutShort(step.Changes)})
		default:
			l.add(journal.Event{Time: at, Call: step.ID, Body: notRun})
		}
	}
	moved := journal.Moved{To: end.state, Reason: end.reason, Detail: end.detail, Evidence: new(l.session().Evidence())}
	moved.Report = report(l.session(), moved)
	l.add(journal.Event{Time: at, Body: moved})
}
