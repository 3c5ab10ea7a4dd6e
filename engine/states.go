package engine

import (
	"fmt"
	"slices"

	"agent/reins/store/journal"
)

// moves is every change of state that a task may make, besides stopping short, which any active one may.
// A file that a new message names is read before the model is asked, so parsing and reflecting lead to the gate too.
// A call that has run may have a further step to ask about, and the user's own call is its task's last act.
var moves = map[journal.State][]journal.State{
	journal.Idle:       {journal.Parsing},
	journal.Parsing:    {journal.Planning, journal.Waiting, journal.Executing, journal.Observing},
	journal.Planning:   {journal.Waiting, journal.Executing, journal.Observing, journal.Reflecting},
	journal.Waiting:    {journal.Executing, journal.Observing},
	journal.Executing:  {journal.Observing, journal.Waiting},
	journal.Observing:  {journal.Planning, journal.Waiting, journal.Executing, journal.Reflecting},
	journal.Reflecting: {journal.Planning, journal.Waiting, journal.Executing, journal.Observing, journal.Completed},
	journal.Paused:     {journal.Parsing, journal.Cancelled},
}

var shortStops = []journal.State{journal.Paused, journal.Failed, journal.Cancelled}

// mustAllow panics at a move that the table lacks: that is a bug, and fails the task.
func mustAllow(from, to journal.State) {
	stopsShort := from.Active() && slices.Contains(shortStops, to)
	if !stopsShort && !slices.Contains(moves[from], to) {
		panic(fmt.Sprintf("a task cannot move from %s to %s", from, to))
	}
}

func (l *log) move(to journal.State) {
	if l.task().State != to {
		l.record(journal.Moved{To: to})
	}
}
