package store

import (
	"cmp"
	"encoding/json"
	"os"
	"os/user"
	"slices"
	"strconv"
	"strings"
	"sync"

	bolt "go.etcd.io/bbolt"

	"agent/reins/store/journal"
)

// auditLine is the part of an entry that one event knows. Lines are only ever added, and Audit joins those of a call.
type auditLine struct {
	Line string `json:"line"`
	AuditEntry
}

// The kinds of line. A call's come in this order, with a decision or a start for each step that it takes.
const (
	calledLine  = "called"
	decidedLine = "decided"
	startedLine = "started"
	endedLine   = "ended"
	undoLine    = "undo" // a whole entry
)

// longestRemark bounds, in bytes, what the audit quotes of a failure or of a call that never came to a decision.
const longestRemark = 300

var osUser = sync.OnceValue(func() string {
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return strconv.Itoa(os.Getuid())
})

func putAudit(tx *bolt.Tx, task journal.Summary, events []journal.Event) error {
	audit := tx.Bucket(auditBucket)
	audit.FillPercent = 1 // nothing is ever inserted
	for _, event := range events {
		for _, line := range auditLines(event.Body, task.Model) {
			line.Time, line.User, line.Workspace, line.Session = event.Time, osUser(), task.Workspace, task.Session
			line.Task, line.Call = cmp.Or(line.Task, event.Task), cmp.Or(line.Call, event.Call)
			value, err := json.Marshal(line)
			if err != nil {
				return err
			}
			seq, err := audit.NextSequence()
			if err != nil {
				return err
			}
			if err := audit.Put(numberKey(seq), value); err != nil {
				return err
			}
		}
	}
	return nil
}

func auditLines(body journal.Body, model string) (lines []auditLine) {
	switch body := body.(type) {
	case journal.Reply:
		if body.Staged {
			model = ""
		}
		for _, call := range body.Calls {
			lines = append(lines, auditLine{calledLine, AuditEntry{Model: model, Call: call.ID, Tool: remark(call.Name), Subject: remark(call.Target())}})
		}
	case journal.Decided:
		entry := decision(body.Action, body.Authority, body.Approved)
		entry.Reason = body.Reason
		lines = append(lines, auditLine{decidedLine, entry})
	case journal.Intent:
		lines = append(lines, auditLine{startedLine, decision(body.Action, body.Authority, true)})
	case journal.Result:
		entry := AuditEntry{Outcome: string(body.Outcome), Note: remark(body.Note)}
		if body.Outcome != journal.OK {
			entry.Note = remark(cmp.Or(body.Note, withoutCall(body.Output)))
		}
		lines = append(lines, auditLine{endedLine, entry})
	case journal.Undone:
		return undoLines(body)
	}
	return lines
}

func decision(action journal.Action, authority journal.Authority, allowed bool) AuditEntry {
	entry := AuditEntry{Tool: action.Tool, Subject: action.Subject, Effect: action.Effect, Decision: denied, By: authority.By, Rule: authority.Rule}
	if allowed {
		entry.Decision = approved
	}
	return entry
}

func undoLines(undone journal.Undone) (lines []auditLine) {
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
		lines = append(lines, auditLine{undoLine, entry})
	}
	return lines
}

// withoutCall cuts a refusal where it spells out a call to try instead, which may hold a file's content.
func withoutCall(refusal string) string {
	if words, _, found := strings.Cut(refusal, `{"`); found {
		return words + "…"
	}
	return refusal
}

// remark returns the start of a text's first line.
func remark(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	if line = line[:min(len(line), longestRemark)]; len(line) < len(strings.TrimSpace(text)) {
		return strings.ToValidUTF8(line, "") + "…"
	}
	return line
}
