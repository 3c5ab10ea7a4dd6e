package engine

import (
	"cmp"
	"slices"
	"time"

	"agent/reins/store/journal"
	"agent/reins/tools"
)

// ledger is what one task, or one rewind, has done to files, by the journal.
type ledger struct {
	task, goal string
	rewind     int
	changes    []journal.Change
	undone     []journal.Change // by the user, if that is the last thing that happened to them
	failed     bool             // that undo met a fault, and got somewhere, so it is worth another try
	uncovered  []string
	unconfined int // its calls that could write outside the workspace
	updated    time.Time
}

// ledgers returns one for each task of the session's own that may have changed files, the latest last.
func ledgers(events []journal.Event) []*ledger {
	var all []*ledger
	byTask := map[string]*ledger{}
	of := func(task string) *ledger {
		if byTask[task] == nil {
			byTask[task] = &ledger{task: task}
			all = append(all, byTask[task])
		}
		return byTask[task]
	}
	var assumed assumedChanges
	for _, event := range sinceFork(events) {
		switch body := event.Body.(type) {
		case journal.Started:
			of(event.Task).goal = body.Goal
		case journal.Intent:
			of(event.Task).begin(event.Time, body)
		case journal.Changed:
			of(cmp.Or(body.Task, event.Task)).add(cmp.Or(body.Began, event.Time), body.Changes)
		case journal.Undone:
			of(body.Task).undo(event.Time, body)
		}
		if changes := assumed.madeBy(event); changes != nil {
			of(event.Task).add(event.Time, changes)
		}
	}
	all = slices.DeleteFunc(all, func(l *ledger) bool { return !l.counts() })
	slices.SortStableFunc(all, func(a, b *ledger) int { return a.updated.Compare(b.updated) })
	return all
}

// sinceFork leaves out the history that a fork took from its parent.
func sinceFork(events []journal.Event) []journal.Event {
	for i, event := range slices.Backward(events) {
		if _, isFork := event.Body.(journal.Forked); isFork {
			return events[i+1:]
		}
	}
	return events
}

// begin notes a call that could change what no snapshot shows.
func (l *ledger) begin(at time.Time, intent journal.Intent) {
	mayChangeAnything, gaps := intent.Effect != string(tools.Read) && (intent.Command || intent.Source != ""), intent.Uncovered
	unconfined := mayChangeAnything && !intent.Sandboxed
	if unconfined {
		l.unconfined++
	}
	if mayChangeAnything && !intent.Watched {
		gaps = []string{"./ (an older reins ran its commands, and saw only the files that they named)"}
	}
	if l.uncovered = journal.WithGaps(l.uncovered, gaps); unconfined || len(gaps) > 0 {
		l.updated = at
	}
}

// add takes in changes by the task. If it was undone and has surely gone on, the undo is now part of its past.
func (l *ledger) add(at time.Time, changes []journal.Change) {
	if at.Before(l.updated) && l.undone != nil { // by a command that it left in the background
		return
	}
	l.changes, l.undone = journal.Joined(journal.Joined(l.changes, l.undone), changes), nil
	l.uncovered = journal.WithGaps(l.uncovered, journal.GapsLeftBy(changes))
	if at.After(l.updated) && slices.ContainsFunc(changes, isWork) {
		l.updated = at
	}
}

func (l *ledger) undo(at time.Time, body journal.Undone) {
	if body.Rewind > 0 {
		l.rewind, l.goal = body.Rewind, rewindGoal(body.Rewind)
	}
	if !body.Pending {
		l.failed = body.Failed && !body.Redo && body.Rewind == 0 && len(body.Changes) > 0
	}
	switch l.updated = at; {
	case body.Pending || len(body.Changes) == 0:
	case body.Rewind > 0:
		l.changes = slices.Clip(body.Changes)
	case body.Redo:
		l.undone = nil
	default:
		l.undone = journal.Joined(l.undone, body.Changes)
	}
}

// counts is false only if the task has surely left every file as it was. An undo must not pass over one that may not have.
func (l *ledger) counts() bool {
	return l.unconfined > 0 || len(l.uncovered) > 0 || l.rewind > 0 ||
		slices.ContainsFunc(journal.Net(l.changes), func(net journal.NetChange) bool { return isWork(net.Change) })
}

// isWork is false for what a run of the tests leaves behind. A by-product's removal may have been the task's whole point.
func isWork(change journal.Change) bool {
	return !change.ByProduct || change.Git || !change.After.Exists()
}

// assumedChanges follows the writes of store format 1, which have no Changed of their own.
type assumedChanges struct {
	call    string
	changes []journal.Change
}

func (a *assumedChanges) madeBy(event journal.Event) []journal.Change {
	switch body := event.Body.(type) {
	case journal.Intent:
		a.call, a.changes = event.Call, body.Assumed
	case journal.Result:
		if event.Call == a.call && body.Outcome == journal.OK {
			return a.changes
		}
	}
	return nil
}

// changesIn returns all that some events tell of, in order: by tasks, by undos and rewinds, and by a fork's parent.
func changesIn(events []journal.Event) (changes []journal.Change) {
	var assumed assumedChanges
	for _, event := range events {
		switch body := event.Body.(type) {
		case journal.Changed:
			changes = append(changes, body.Changes...)
		case journal.Forked:
			changes = append(changes, body.Later...)
		case journal.Undone:
			if !body.Pending {
				changes = append(changes, body.Changes...)
			}
		}
		changes = append(changes, assumed.madeBy(event)...)
	}
	return changes
}

func plainChanges(nets []journal.NetChange) (changes []journal.Change) {
	for _, net := range nets {
		changes = append(changes, net.Change)
	}
	return changes
}

func findLedger(events []journal.Event, task string) (found *ledger, summary Changes, err error) {
	all := ledgers(events)
	i := len(all) - 1
	if task != "" {
		i = slices.IndexFunc(all, func(l *ledger) bool { return l.task == task })
	}
	if i < 0 {
		return nil, summary, ErrNoChanges
	}
	l := all[i]
	summary = Changes{Task: l.task, Goal: l.goal, Rewind: l.rewind, Undone: l.undone != nil, Uncovered: l.uncovered, Unconfined: l.unconfined, Updated: l.updated}
	for _, earlier := range all[:i] {
		if earlier.undone == nil && len(earlier.changes) > 0 {
			summary.Earlier = earlier.task
		}
	}
	return l, summary, nil
}
