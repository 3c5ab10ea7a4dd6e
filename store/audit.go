package store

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

	"agent/reins/store/journal"
)

// AuditEntry is a call and what became of it. A call that took a further step has an entry for each.
type AuditEntry struct {
	Time      time.Time `json:"time"`            // of the decision, or else of the call
	User      string    `json:"user"`            // of the operating system
	Model     string    `json:"model,omitempty"` // empty if the user or reins made the call
	Workspace string    `json:"workspace"`
	Session   string    `json:"session"`
	Task      string    `json:"task"`
	Call      string    `json:"call,omitempty"`
	Tool      string    `json:"tool,omitempty"`
	Subject   string    `json:"subject,omitempty"`
	Effect    string    `json:"effect,omitempty"`   // empty if the call did not get as far as having one
	Decision  string    `json:"decision,omitempty"` // "allowed" or "denied"; empty if it came to none
	By        string    `json:"by,omitempty"`       // as in journal.Authority, or "guard"
	Rule      string    `json:"rule,omitempty"`
	Reason    string    `json:"reason,omitempty"`  // the user's
	Outcome   string    `json:"outcome,omitempty"` // a journal.Outcome, or "continued" if a further step ran; empty if none is recorded
	Note      string    `json:"note,omitempty"`
}

const (
	approved  = "allowed"
	denied    = "denied"
	continued = "continued"

	auditBatch = 2000 // lines read in one turn at the database
)

// Audit yields the entries of every session that there has been, the latest calls first. An error ends it.
func (s *Store) Audit() iter.Seq2[AuditEntry, error] {
	return func(yield func(AuditEntry, error) bool) {
		later := map[string][]auditLine{} // the lines of calls whose first is yet to come
		whole := func(call string) bool {
			for _, entry := range slices.Backward(join(later[call])) {
				if !yield(entry, nil) {
					return false
				}
			}
			delete(later, call)
			return true
		}
		for end := uint64(math.MaxUint64); end > 0; {
			lines, start, err := s.auditBefore(end)
			if err != nil {
				yield(AuditEntry{}, err)
				return
			}
			for _, line := range lines {
				call := line.Session + " " + line.Call
				later[call] = slices.Insert(later[call], 0, line)
				if (line.Line == calledLine || line.Line == undoLine) && !whole(call) {
					return
				}
			}
			end = start
		}
		for _, call := range slices.Sorted(maps.Keys(later)) { // damage took their first lines
			if !whole(call) {
				return
			}
		}
	}
}

// auditBefore returns a batch of lines, newest first, and the number of the oldest; that is 0 if no more are left.
func (s *Store) auditBefore(end uint64) (lines []auditLine, start uint64, err error) {
	err = s.view(func(tx *bolt.Tx) error {
		lines, start = nil, 0
		cursor := cursorOn(tx.Bucket(auditBucket))
		first := cursor.Prev
		if key, _ := cursor.Seek(numberKey(end)); key == nil {
			first = cursor.Last
		}
		for key, value := first(); key != nil && start == 0; key, value = cursor.Prev() {
			var line auditLine
			if err := json.Unmarshal(value, &line); err != nil {
				return damage(err)
			}
			if lines = append(lines, line); len(lines) == auditBatch {
				start = binary.BigEndian.Uint64(key)
			}
		}
		return nil
	})
	return lines, start, err
}

// join makes a call's entries from its lines. Its result belongs to the last step that ran, or else to the last decided on.
func join(lines []auditLine) []AuditEntry {
	var steps []AuditEntry
	ran := -1
	for i, line := range lines {
		line.Model = lines[0].Model
		switch line.Line {
		case decidedLine, undoLine:
			steps = append(steps, line.AuditEntry)
		case startedLine:
			if ran >= 0 {
				steps[ran].Outcome = continued
			}
			if i > 0 && lines[i-1].Line == decidedLine && lines[i-1].Decision == approved { // the same step
				steps = steps[:len(steps)-1]
			}
			steps, ran = append(steps, line.AuditEntry), len(steps)
		}
	}
	if len(steps) == 0 {
		steps = append(steps, lines[0].AuditEntry)
	}
	if end := lines[len(lines)-1]; end.Line == endedLine {
		if ran < 0 {
			ran = len(steps) - 1
		}
		steps[ran].Outcome, steps[ran].Note = end.Outcome, end.Note
	}
	for i := range steps {
		steps[i].settle()
	}
	return steps
}

// settle fills in what a denial or a guard's refusal leaves unsaid.
func (e *AuditEntry) settle() {
	if e.Decision == denied {
		e.Outcome = cmp.Or(e.Outcome, string(journal.Denied))
	}
	if e.Outcome == string(journal.Refused) && e.Decision == "" {
		e.Decision, e.By = denied, "guard"
	}
}
