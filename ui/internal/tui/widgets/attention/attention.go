// Package attention decides which tasks should stand out, and when to call the user back to one.
package attention

import (
	"fmt"
	"slices"
	"time"

	"agent/reins/store/journal"
)

// Nearly is the share of a budget from which a task is costly.
const Nearly = 0.8

// Share is how much of one budget a task has used since it began or was last resumed.
func Share[N int | time.Duration | float64](earlier, spent, limit N) float64 {
	if limit <= earlier {
		return 0
	}
	return float64(spent-earlier) / float64(limit-earlier)
}

// Costly says which budget an unfinished task has nearly used, or returns "".
func Costly(task journal.Summary) string {
	earlier, spent, limit := task.Earlier, task.Spent, task.Limit
	names, shares := []string{"round", "token", "tool call", "time", "cost"}, []float64{
		Share(earlier.Rounds, spent.Rounds, limit.Rounds), Share(earlier.Tokens, spent.Tokens, limit.Tokens),
		Share(earlier.Calls, spent.Calls, limit.Calls), Share(earlier.Time, spent.Time, limit.Time), Share(earlier.Cost, spent.Cost, limit.Cost),
	}
	most := slices.Max(shares)
	if most < Nearly || !task.State.Unfinished() {
		return ""
	}
	return fmt.Sprintf("%d%% of its %s budget used", int(min(most, 1)*100), names[slices.Index(shares, most)])
}

// Stalled reports whether a task is running and getting nowhere.
func Stalled(task journal.Summary) bool {
	return task.Stalled != "" && task.State.Active()
}

// Halted reports whether a task has paused without being told to.
func Halted(task journal.Summary) bool {
	return task.State == journal.Paused && task.Reason != journal.Interrupted
}

// Watch finds the news in the summaries of tasks, however often and from however many sources it is shown them.
type Watch struct {
	since time.Time
	last  map[string]journal.Summary // by session
}

// NewWatch returns a watch to which all that has happened so far is old.
func NewWatch() *Watch { return NewWatchSince(time.Now()) }

// NewWatchSince returns one to which only what happened before a time is old.
func NewWatchSince(since time.Time) *Watch {
	return &Watch{since: since, last: map[string]journal.Summary{}}
}

// News says what the user should be called back for since the task was last shown, or returns "".
func (w *Watch) News(task journal.Summary) string {
	last, known := w.last[task.Session]
	if task.Updated.Before(last.Updated) { // the store lags behind a task that runs here
		return ""
	}
	if known && task.Updated.Equal(last.Updated) && last.State.Active() && task.State == journal.Paused && task.Reason == journal.Interrupted {
		return "" // its owner has gone, which another source may not know yet
	}
	if w.last[task.Session] = task; !known && task.Updated.Before(w.since) {
		return ""
	}
	if task.Task != last.Task || task.Limit != last.Limit { // it is new, or has been resumed, so all can happen again
		last = journal.Summary{}
	}
	moved := task.State != last.State
	switch {
	case task.State == journal.Waiting && (moved || task.Spent.Calls != last.Spent.Calls || task.Spent.Time != last.Spent.Time):
		return "needs you" // the clock stands while a task waits, so it tells apart two questions of one call
	case task.Parent != "": // its parent goes on, and has the news
		return ""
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
