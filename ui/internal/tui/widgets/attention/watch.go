package attention

import (
	"fmt"
	"time"

	"agent/reins/store/journal"
)

// Watch finds the news in the summaries of tasks, however often and from however many sources it is shown them.
type Watch struct {
	since time.Time
	last  map[string]journal.Summary // by task
}

// NewWatch returns a watch to which all that has happened so far is old.
func NewWatch() *Watch {
	return &Watch{since: time.Now(), last: map[string]journal.Summary{}}
}

// News says what the user should be called back for since the task was last shown, or returns "".
func (w *Watch) News(task journal.Summary) string {
	last, known := w.last[task.Task]
	if task.Updated.Before(last.Updated) { // the store lags behind a task that runs here
		return ""
	}
	if w.last[task.Task] = task; !known && task.Updated.Before(w.since) {
		return ""
	}
	if task.Limit != last.Limit { // it has been resumed, so all can happen again
		last = journal.Summary{}
	}
	moved := task.State != last.State
	switch {
	case task.State == journal.Waiting && (moved || task.Spent.Calls != last.Spent.Calls):
		return "needs you"
	case moved && (task.State == journal.Completed || task.State == journal.Failed):
		return string(task.State)
	case moved && Halted(task):
		return fmt.Sprintf("paused (%s)", task.Reason)
	case Stalled(task) && last.Stalled == "":
		return "stalled"
	case task.State.Active() && Costly(last) == "":
		return Costly(task)
	default:
		return ""
	}
}
