package changes

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"agent/reins/engine"
	"agent/reins/engine/internal/lists"
	"agent/reins/store/journal"
	"agent/reins/tools"
)

// This file reads a journal for what each task has done to files.

// taskChanges is what one task, or one rewind, has done to files, by the journal.
type taskChanges struct {
	task, goal string
	rewind     int
	changes    []journal.Change
	undone     []journal.Change // by the user, if that is the last thing that happened to them
	failed     bool             // that undo put back only some files, so the next one tries the rest
	uncovered  []string
	unconfined int // its calls that could write outside the workspace
	updated    time.Time
}

// changesByTask returns one for each task of the session's own that may have changed files, the latest last.
func changesByTask(events []journal.Event) []*taskChanges {
	var all []*taskChanges
	byTask := map[string]*taskChanges{}
	of := func(task string) *taskChanges {
		if byTask[task] == nil {
			byTask[task] = &taskChanges{task: task}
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
	all = slices.DeleteFunc(all, func(t *taskChanges) bool { return !t.counts() })
	slices.SortStableFunc(all, func(a, b *taskChanges) int { return a.updated.Compare(b.updated) })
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
func (t *taskChanges) begin(at time.Time, intent journal.Intent) {
	mayChangeAnything, gaps := intent.Effect != string(tools.Read) && (intent.Command || intent.Source != ""), intent.Uncovered
	unconfined := mayChangeAnything && !intent.Sandboxed
	if unconfined {
		t.unconfined++
	}
	if mayChangeAnything && !intent.Watched {
		gaps = []string{"./ (an older reins ran its commands, and saw only the files that they named)"}
	}
	if t.uncovered = journal.WithGaps(t.uncovered, gaps); unconfined || len(gaps) > 0 {
		t.updated = at
	}
}

// add takes in changes by the task. If it was undone and has surely gone on, the undo is now part of its past.
func (t *taskChanges) add(at time.Time, changes []journal.Change) {
	if at.Before(t.updated) && t.undone != nil { // by a command that it left in the background
		return
	}
	t.changes, t.undone = journal.Joined(journal.Joined(t.changes, t.undone), changes), nil
	t.uncovered = journal.WithGaps(t.uncovered, journal.GapsLeftBy(changes))
	if at.After(t.updated) && slices.ContainsFunc(changes, journal.Change.IsWork) {
		t.updated = at
	}
}

func (t *taskChanges) undo(at time.Time, body journal.Undone) {
	if body.Rewind > 0 {
		t.rewind, t.goal = body.Rewind, rewindGoal(body.Rewind)
	}
	if !body.Pending {
		t.failed = body.Failed && !body.Redo && body.Rewind == 0 && len(body.Changes) > 0
	}
	switch t.updated = at; {
	case body.Pending || len(body.Changes) == 0:
	case body.Rewind > 0:
		t.changes = slices.Clip(body.Changes)
	case body.Redo:
		t.undone = nil
	default:
		t.undone = journal.Joined(t.undone, body.Changes)
	}
}

// counts is false only if the task has surely left every file as it was. An undo must not pass over one that may not have.
func (t *taskChanges) counts() bool {
	return t.unconfined > 0 || len(t.uncovered) > 0 || t.rewind > 0 ||
		slices.ContainsFunc(journal.Net(t.changes), func(net journal.NetChange) bool { return net.IsWork() })
}

func findTask(events []journal.Event, task string) (found *taskChanges, summary engine.Changes, err error) {
	all := changesByTask(events)
	i := len(all) - 1
	if task != "" {
		i = slices.IndexFunc(all, func(t *taskChanges) bool { return t.task == task })
	}
	if i < 0 {
		return nil, summary, engine.ErrNoChanges
	}
	t := all[i]
	summary = engine.Changes{Task: t.task, Goal: t.goal, Rewind: t.rewind, Undone: t.undone != nil, Uncovered: t.uncovered, Unconfined: t.unconfined, Updated: t.updated}
	for _, earlier := range all[:i] {
		if earlier.undone == nil && len(earlier.changes) > 0 {
			summary.Earlier = earlier.task
		}
	}
	return t, summary, nil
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

// In returns all that some events tell of, in order: by tasks, by undos and rewinds, and by a fork's parent.
func In(events []journal.Event) (changes []journal.Change) {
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

// Net adds up changes, and leaves out the paths that are as they were.
func Net(changes []journal.Change) (left []journal.Change) {
	for _, net := range journal.Net(changes) {
		left = append(left, net.Change)
	}
	return left
}

// EventsBefore returns those before a message, counted from 1, and its text; 0 takes them all.
// It leaves out the start of a task that the message began, or resumed.
func EventsBefore(events []journal.Event, message int) (history []journal.Event, text string, err error) {
	if message == 0 {
		return events, "", nil
	}
	count := 0
	for i, event := range events {
		if body, isMessage := event.Body.(journal.Message); isMessage {
			if count++; count == message {
				for i > 1 && leadsToAMessage(events[i-1].Body) {
					i--
				}
				return slices.Clip(events[:i]), body.Text, nil
			}
		}
	}
	return nil, "", fmt.Errorf("%w: the session has %s", engine.ErrNoSuchMessage, lists.Plural(count, "message"))
}

func leadsToAMessage(body journal.Body) bool {
	switch body := body.(type) {
	case journal.Started, journal.Granted, journal.Setup, journal.Notice:
		return true
	case journal.Moved:
		return body.To == journal.Parsing
	default:
		return false
	}
}
