package eventlog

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

// Move changes the task's state, unless it is in that one.
func (l *Log) Move(to journal.State) {
	if l.Task().State != to {
		l.Record(journal.Moved{To: to})
	}
}

// Stop is the error that ends a task short of completion. Any part of the engine may return one.
type Stop struct {
	State  journal.State
	Reason journal.Reason
	Detail string // a sentence for the user
}

func (s *Stop) Error() string { return s.Detail }

// Pause stops a task so that it can be resumed.
func Pause(reason journal.Reason, detail string) *Stop { return &Stop{journal.Paused, reason, detail} }

// Fail stops a task so that it can be tried again.
func Fail(reason journal.Reason, detail string) *Stop { return &Stop{journal.Failed, reason, detail} }

// Cancel stops a task for good.
func Cancel(reason journal.Reason, detail string) *Stop {
	return &Stop{journal.Cancelled, reason, detail}
}
