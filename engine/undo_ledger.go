package engine

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"agent/reins/store/journal"
)

// ledger is what one task has done to files, by the journal.
type ledger struct {
	task, goal string
	files      map[string]entry
	undone     []journal.Change // by the user, if that is the last thing that happened to them
	commands   int
	updated    time.Time
}

// entry is all of a task's changes to one file, as one.
type entry struct {
	journal.Change
	midway bool // something else changed the file between two of them, so Before is from then
}

// ledgers returns one for each task that has changed files, the most recently changed or undone last.
func ledgers(events []journal.Event, workspace string) []*ledger {
	byTask := map[string]*ledger{}
	writing := map[string]journal.Event{} // the intents to write that have no result yet, by call
	for _, event := range events {
		if byTask[event.Task] == nil {
			byTask[event.Task] = &ledger{task: event.Task, files: map[string]entry{}}
		}
		switch l := byTask[event.Task]; body := event.Body.(type) {
		case journal.Started:
			l.goal = body.Goal
		case journal.Intent:
			if body.Change != nil {
				writing[event.Call] = event
			} else if body.Command && body.Effect != "read" {
				l.commands++
			}
		case journal.Result:
			if intent, isWrite := writing[event.Call].Body.(journal.Intent); isWrite && body.Outcome == journal.OK {
				l.add(event.Time, *intent.Change)
			}
			delete(writing, event.Call)
		case journal.Altered:
			l.add(event.Time, body.Changes...)
		case journal.Undone:
			byTask[body.Task].undo(event.Time, body)
		}
	}
	for _, event := range writing {
		if change := event.Body.(journal.Intent).Change; holds(workspace, change.Path, change.After) {
			byTask[event.Task].add(event.Time, *change)
		}
	}
	changed := slices.DeleteFunc(slices.Collect(maps.Values(byTask)), func(l *ledger) bool { return len(l.entries()) == 0 })
	slices.SortFunc(changed, func(a, b *ledger) int { return a.updated.Compare(b.updated) })
	return changed
}

// add takes in changes by the task. If it was undone and has gone on, the undo is now part of its past.
func (l *ledger) add(at time.Time, changes ...journal.Change) {
	for _, change := range slices.Concat(l.undone, changes) {
		net, known := l.files[change.Path]
		if known && net.After == change.Before {
			net.After, net.Mode, net.Uncopied = change.After, cmp.Or(change.Mode, net.Mode), cmp.Or(net.Uncopied, change.Uncopied)
		} else { // to go back any further would lose what the other did
			net = entry{Change: change, midway: known && net.Before != change.Before}
		}
		l.files[change.Path] = net
	}
	l.undone, l.updated = nil, at
}

func (l *ledger) undo(at time.Time, body journal.Undone) {
	switch l.updated = at; {
	case body.Pending || len(body.Changes) == 0:
	case body.Redo:
		l.undone = nil
	default:
		l.undone = body.Changes
	}
}

// entries returns the files that the task left different, by path.
func (l *ledger) entries() []entry {
	entries := slices.DeleteFunc(slices.Collect(maps.Values(l.files)), func(e entry) bool { return e.Before == e.After })
	slices.SortFunc(entries, func(a, b entry) int { return strings.Compare(a.Path, b.Path) })
	return entries
}
