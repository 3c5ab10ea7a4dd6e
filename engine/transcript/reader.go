package transcript

import (
	"cmp"
	"fmt"

	"agent/reins/store/journal"
)

// memoryGuard is in the Guard of a stored hint that holds facts from memory, though no guard acted.
const memoryGuard = "memory"

// Reader turns one session's events into entries. It keeps only those that may still change, and the cost of an event
// does not grow with the session. The zero Reader is ready for the first event.
//
// Its fields say how the session stands after the events so far. Only Read writes them.
type Reader struct {
	Seq      int // of the latest event
	Prefix   journal.Prefix
	Plan     []journal.PlanItem // of the latest task
	Queued   []string           // the messages that have yet to join the task
	Question *Question          // nil unless a call waits for approval

	entries   int
	calls     map[string]*Entry // those with no result yet, by ID
	lastTyped bool              // the latest call to run was the user's own
	changes   changeSorter
	files     latestFiles
}

// Of returns the entries of a whole journal.
func Of(events []journal.Event) (entries []*Entry) {
	var reader Reader
	for _, event := range events {
		added, _ := reader.Read(event)
		entries = append(entries, added...)
	}
	return entries
}

// Read takes the next event. It returns the entries that the event adds, or else the earlier one that it alters in place.
func (r *Reader) Read(event journal.Event) (added []*Entry, changed *Entry) {
	r.Seq = event.Seq
	r.follow(event)
	switch body := event.Body.(type) {
	case journal.Asked, journal.Decided, journal.Intent, journal.Result:
		return nil, r.advanceCall(event)
	case journal.Changed:
		entry, isNew := r.changes.add(event.Call, r.calls[event.Call], body)
		if !isNew {
			return nil, entry
		}
		added = []*Entry{entry}
	case journal.Reply:
		added = r.reply(body)
	case journal.Moved:
		added = []*Entry{r.move(body)}
	default:
		if entry := r.simpleEntry(body); entry != nil {
			added = []*Entry{entry}
		}
	}
	for _, entry := range added {
		entry.Index, entry.Seq, entry.Time, entry.Task, entry.Round = r.entries, event.Seq, event.Time, event.Task, event.Round
		r.entries++
	}
	return added, nil
}

// ChangedFiles lists the files of the latest task that changed any, less those that have been put back.
// If some lines were not counted, no file has a count.
func (r *Reader) ChangedFiles() []journal.NetChange {
	return r.files.list()
}

// follow keeps how the session stands up to date.
func (r *Reader) follow(event journal.Event) {
	r.changes.follow(event)
	r.files.follow(event)
	switch body := event.Body.(type) {
	case journal.Started, journal.Forked:
		r.Plan, r.lastTyped = nil, false
	case journal.Restarted:
		r.Plan = nil
	case journal.Prefix:
		r.Prefix = body
	case journal.Queued:
		r.Queued = append(r.Queued, body.Text)
	case journal.Withdrawn:
		r.Queued = nil
	case journal.Message:
		if len(r.Queued) > 0 && r.Queued[0] == body.Text {
			r.Queued = r.Queued[1:]
		}
	case journal.Asked:
		r.Question = &Question{Asked: body, Call: event.Call, Seq: event.Seq}
	case journal.Decided:
		r.Question = nil
	case journal.Result:
		r.Question = nil
		if body.Plan != nil {
			r.Plan = body.Plan
		}
	}
}

func (r *Reader) reply(reply journal.Reply) (entries []*Entry) {
	if !reply.Staged {
		entries = append(entries, &Entry{Kind: Reply, Text: reply.Text, Detail: reply.Reasoning, Reply: &reply})
	}
	if r.calls == nil {
		r.calls = map[string]*Entry{}
	}
	for _, call := range reply.Calls {
		entry := &Entry{Kind: ToolCall, Call: &Call{Call: call, Status: Pending, Staged: reply.Staged}}
		r.calls[call.ID] = entry
		entries = append(entries, entry)
	}
	return entries
}

// advanceCall returns nil for a call that was made in an event of a type that this version does not know.
func (r *Reader) advanceCall(event journal.Event) *Entry {
	entry := r.calls[event.Call]
	if entry == nil {
		return nil
	}
	c := entry.Call
	switch body := event.Body.(type) {
	case journal.Asked:
		c.Status, c.Action, c.Asked, c.Diff = Waiting, &body.Action, &body, body.Diff
	case journal.Decided:
		c.Status, c.Action, c.Settled, c.Decision = Decided, &body.Action, &body.Action, &body
	case journal.Intent:
		c.Status, c.Action, c.Settled, c.Started = Running, &body.Action, &body.Action, event.Time
		c.Diff = cmp.Or(c.Diff, body.Diff) // a question has the whole diff, and an intent only its start
		c.Typed = c.Typed || body.Rule == "typed"
		r.lastTyped = c.Typed
	case journal.Result:
		c.Status, c.Result, c.Ended = Done, &body, event.Time
		delete(r.calls, event.Call)
	}
	return entry
}

func (r *Reader) move(moved journal.Moved) *Entry {
	move := &Move{Moved: moved, Typed: r.lastTyped}
	if moved.To.Active() {
		return &Entry{Kind: StateChange, Move: move}
	}
	if moved.To == journal.Cancelled {
		move.Unsent, r.Queued = r.Queued, nil
	}
	return &Entry{Kind: TaskStop, Text: StopText(moved.To, moved.Detail), Detail: moved.Report, Move: move}
}

// simpleEntry returns the entry of an event that stands alone, or nil if there is nothing to show.
func (r *Reader) simpleEntry(body journal.Body) *Entry {
	switch body := body.(type) {
	case journal.Started:
		return &Entry{Kind: TaskStart}
	case journal.Message:
		return &Entry{Kind: Message, Text: body.Text}
	case journal.Queued:
		return &Entry{Kind: Queued, Text: body.Text}
	case journal.Checked:
		return &Entry{Kind: Checks, Checks: body.Checks}
	case journal.Notice:
		return &Entry{Kind: Notice, Text: body.Text}
	case journal.Hint:
		return hintEntry(body)
	case journal.Prefix:
		return &Entry{Kind: ModelChange, Prefix: &body}
	case journal.SideRequest:
		entry := &Entry{Kind: SideRequest, SideRequest: &body}
		if body.Form != nil && r.Prefix.Explains() {
			entry.Text = "the request: " + body.Form.String()
		}
		return entry
	case journal.Compacted:
		return &Entry{Kind: Compaction, Text: CompactionText(body.Before, body.After), Detail: body.Digest, Compacted: &body}
	case journal.Escalated:
		return &Entry{Kind: Escalation, Text: EscalationText(body.Model, body.Why), Escalated: &body}
	case journal.Restarted:
		text := fmt.Sprintf("attempt %d of %d, with the files put back: %s", body.Attempt, body.Of, body.Why)
		return &Entry{Kind: Attempt, Text: text, Restarted: &body}
	case journal.Remembered:
		entry := &Entry{Kind: Memory, Text: MemoryAction(body) + ": " + body.Text, Remembered: &body}
		if body.Replaced != "" {
			entry.Detail = "in place of: " + body.Replaced
		}
		return entry
	case journal.Allowed:
		return &Entry{Kind: RuleChange, Text: "allowed from now on: " + body.Rule}
	case journal.Forbidden:
		return &Entry{Kind: RuleChange, Text: "denied from now on: " + body.Rule}
	case journal.Revoked:
		return &Entry{Kind: RuleChange, Text: "no longer a rule: " + body.Rule}
	case journal.Undone:
		if !body.Pending && len(body.Changes) > 0 {
			return &Entry{Kind: Undo, Undone: &body}
		}
	case journal.Forked:
		return &Entry{Kind: Fork, Forked: &body}
	}
	return nil
}

func hintEntry(hint journal.Hint) *Entry {
	entry := &Entry{Kind: Guard, Text: hint.Note, Detail: hint.Text, Hint: &hint}
	if hint.Guard == "" || hint.Guard == memoryGuard {
		entry.Kind = Context
	}
	if hint.Guard != "" && hint.Note != "" {
		entry.Text = GuardText(hint.Guard, hint.Note)
	}
	return entry
}
