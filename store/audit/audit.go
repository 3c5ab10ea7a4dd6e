// Package audit records every tool call: who allowed it, and how it ended. The record outlives the call's session.
//
// It is only ever appended to. Each event about a call adds a line (lines.go), in the transaction that stores the event,
// and Log.Entries joins the lines of each call into entries.
package audit

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"iter"
	"maps"
	"math"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"

	"agent/reins/store/internal/database"
	"agent/reins/store/journal"
)

// Entry is a call and its outcome. A call with several steps, such as a fetch that is redirected, has an entry for each.
type Entry struct {
	Time      time.Time `json:"time"`            // of the decision, or else of the call
	User      string    `json:"user"`            // of the operating system
	Model     string    `json:"model,omitempty"` // empty if the user or reins made the call
	Workspace string    `json:"workspace"`
	Session   string    `json:"session"`
	Task      string    `json:"task"`
	Call      string    `json:"call,omitempty"`
	Tool      string    `json:"tool,omitempty"`
	Subject   string    `json:"subject,omitempty"`
	Effect    string    `json:"effect,omitempty"`   // empty if the call failed before its effect was known
	Decision  string    `json:"decision,omitempty"` // "allowed" or "denied"; empty if none was made
	By        string    `json:"by,omitempty"`       // as in journal.Authority, or "guard"
	Rule      string    `json:"rule,omitempty"`
	From      string    `json:"from,omitempty"`    // where the user answered
	Reason    string    `json:"reason,omitempty"`  // the user's
	Outcome   string    `json:"outcome,omitempty"` // a journal.Outcome, or "continued" if a further step ran; empty if none is recorded
	Note      string    `json:"note,omitempty"`
}

const (
	allowed   = "allowed"
	denied    = "denied"
	continued = "continued"

	batchSize = 2000 // lines read in one transaction
)

// Log reads the audit.
type Log struct {
	db *database.DB
}

// New returns the audit in a database. Outside the store, use Store.Audit.
func New(db *database.DB) Log {
	return Log{db}
}

// Entries yields the entries of all sessions, removed ones too, the latest calls first. An error ends it.
func (l Log) Entries() iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		pending := map[string][]line{} // by call, until its first line is read
		yieldCall := func(call string) bool {
			for _, entry := range slices.Backward(join(pending[call])) {
				if !yield(entry, nil) {
					return false
				}
			}
			delete(pending, call)
			return true
		}
		for end := uint64(math.MaxUint64); end > 0; {
			lines, start, err := l.linesBefore(end)
			if err != nil {
				yield(Entry{}, err)
				return
			}
			for _, line := range lines {
				call := line.Session + " " + line.Call
				pending[call] = slices.Insert(pending[call], 0, line)
				if (line.Kind == calledLine || line.Kind == undoLine) && !yieldCall(call) {
					return
				}
			}
			end = start
		}
		for _, call := range slices.Sorted(maps.Keys(pending)) { // their first lines were lost to damage
			if !yieldCall(call) {
				return
			}
		}
	}
}

// linesBefore returns a batch of lines, newest first, and the number of the oldest. That is 0 if no more are left.
func (l Log) linesBefore(end uint64) (lines []line, start uint64, err error) {
	err = l.db.View(func(tx *bolt.Tx) error {
		lines, start = nil, 0
		cursor := database.Cursor(tx.Bucket(Bucket))
		first := cursor.Prev
		if key, _ := cursor.Seek(database.NumberKey(end)); key == nil {
			first = cursor.Last
		}
		for key, value := first(); key != nil && start == 0; key, value = cursor.Prev() {
			var stored line
			if err := json.Unmarshal(value, &stored); err != nil {
				return database.Damaged(err)
			}
			if lines = append(lines, stored); len(lines) == batchSize {
				start = binary.BigEndian.Uint64(key)
			}
		}
		return nil
	})
	return lines, start, err
}

// join makes a call's entries from its lines. The result goes to the last step that ran, or else to the last that was decided.
func join(lines []line) []Entry {
	var steps []Entry
	ran := -1
	for i, line := range lines {
		line.Model = lines[0].Model
		switch line.Kind {
		case decidedLine, undoLine:
			steps = append(steps, line.Entry)
		case startedLine:
			if ran >= 0 {
				steps[ran].Outcome = continued
			}
			if i > 0 && lines[i-1].Kind == decidedLine && lines[i-1].Decision == allowed { // the same step
				steps = steps[:len(steps)-1]
			}
			steps, ran = append(steps, line.Entry), len(steps)
		}
	}
	if len(steps) == 0 {
		steps = append(steps, lines[0].Entry)
	}
	if end := lines[len(lines)-1]; end.Kind == endedLine {
		if ran < 0 {
			ran = len(steps) - 1
		}
		steps[ran].Outcome, steps[ran].Note = end.Outcome, end.Note
	}
	for i := range steps {
		steps[i].fillImplied()
	}
	return steps
}

// fillImplied gives a denial its outcome, and a guard's refusal its decision.
func (e *Entry) fillImplied() {
	if e.Decision == denied {
		e.Outcome = cmp.Or(e.Outcome, string(journal.Denied))
	}
	if e.Outcome == string(journal.Refused) && e.Decision == "" {
		e.Decision, e.By = denied, "guard"
	}
}
