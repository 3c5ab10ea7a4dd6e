package audit

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"os"
	"os/user"
	"slices"
	"strconv"
	"strings"
	"sync"

	bolt "go.etcd.io/bbolt"

	"agent/reins/store/internal/database"
	"agent/reins/store/journal"
)

// Bucket maps a sequence number to a line.
var Bucket = []byte("audit")

// line is the part of an entry that one event supplies.
type line struct {
	Kind string `json:"line"`
	Entry
}

// The kinds of line. A call's lines come in this order, with a decision or a start for each of its steps.
const (
	calledLine  = "called"
	decidedLine = "decided"
	startedLine = "started"
	endedLine   = "ended"
	undoLine    = "undo" // a whole entry
)

// maxExcerpt bounds, in bytes, what the audit quotes of a failure or of a call that never came to a decision.
const maxExcerpt = 300

var osUser = sync.OnceValue(func() string {
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return strconv.Itoa(os.Getuid())
})

// Append adds the lines for a task's new events.
func Append(tx *bolt.Tx, task journal.Summary, events []journal.Event) error {
	bucket := tx.Bucket(Bucket)
	bucket.FillPercent = 1 // nothing is ever inserted
	for _, event := range events {
		if decided, _ := event.Body.(journal.Decided); decided.Tool == journal.PlanTool && event.Call == "" {
			continue
		}
		for _, line := range linesOf(event.Body, task.Model) {
			line.Time, line.User, line.Workspace, line.Session = event.Time, osUser(), task.Workspace, task.Session
			line.Task, line.Call = cmp.Or(line.Task, event.Task), cmp.Or(line.Call, event.Call)
			value, err := json.Marshal(line)
			if err != nil {
				return err
			}
			seq, err := bucket.NextSequence()
			if err != nil {
				return err
			}
			if err := bucket.Put(database.NumberKey(seq), value); err != nil {
				return err
			}
		}
	}
	return nil
}

// IsValid reports whether an entry of a damaged Bucket is worth keeping.
func IsValid(entry database.Entry) bool {
	var stored line
	return len(entry.Key) == database.NumberSize && json.Unmarshal(entry.Value, &stored) == nil && stored.Session != "" && stored.Kind != ""
}

// ResetSequence makes the next line follow the last one that a repair has kept.
func ResetSequence(tx *bolt.Tx) error {
	bucket := tx.Bucket(Bucket)
	if last, _ := database.Cursor(bucket).Last(); last != nil {
		return bucket.SetSequence(binary.BigEndian.Uint64(last))
	}
	return bucket.SetSequence(0)
}

func linesOf(body journal.Body, model string) (lines []line) {
	switch body := body.(type) {
	case journal.Reply:
		if body.Staged {
			model = ""
		}
		for _, call := range body.Calls {
			lines = append(lines, line{calledLine, Entry{Model: model, Call: call.ID, Tool: excerpt(call.Name), Subject: excerpt(call.Target())}})
		}
	case journal.Decided:
		entry := decision(body.Action, body.Authority, body.Approved)
		entry.Reason = body.Reason
		lines = append(lines, line{decidedLine, entry})
	case journal.Intent:
		lines = append(lines, line{startedLine, decision(body.Action, body.Authority, true)})
	case journal.Result:
		entry := Entry{Outcome: string(body.Outcome), Note: excerpt(body.Note)}
		if body.Outcome != journal.OK {
			entry.Note = excerpt(cmp.Or(body.Note, withoutCall(body.Output)))
		}
		lines = append(lines, line{endedLine, entry})
	case journal.Undone:
		return undoLines(body)
	}
	return lines
}

func decision(action journal.Action, authority journal.Authority, approved bool) Entry {
	entry := Entry{Tool: action.Tool, Subject: action.Subject, Effect: action.Effect, Decision: denied, By: authority.By, Rule: authority.Rule, From: authority.From}
	if approved {
		entry.Decision = allowed
	}
	return entry
}

func undoLines(undone journal.Undone) (lines []line) {
	if undone.Pending {
		return nil
	}
	action := journal.Action{Tool: "undo", Effect: "write"}
	if undone.Redo {
		action.Tool = "redo"
	}
	nets := journal.Net(undone.Changes)
	changes := journal.Visible(nets)
	if slices.ContainsFunc(nets, func(net journal.NetChange) bool { return net.Git }) {
		changes = append(changes, journal.NetChange{Change: journal.Change{Path: ".git"}})
	}
	for _, change := range changes {
		action.Subject = change.Path
		entry := decision(action, journal.Authority{By: "user"}, true)
		entry.Task, entry.Outcome = undone.Task, string(journal.OK)
		lines = append(lines, line{undoLine, entry})
	}
	return lines
}

// withoutCall cuts a refusal before the call that it suggests instead, since that may hold a file's content.
func withoutCall(refusal string) string {
	if words, _, found := strings.Cut(refusal, `{"`); found {
		return words + "…"
	}
	return refusal
}

// excerpt returns the start of a text's first line.
func excerpt(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	if line = line[:min(len(line), maxExcerpt)]; len(line) < len(strings.TrimSpace(text)) {
		return strings.ToValidUTF8(line, "") + "…"
	}
	return line
}
