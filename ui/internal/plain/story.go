package plain

import (
	"cmp"
	"slices"
	"time"

	"agent/reins/engine"
	"agent/reins/store/journal"
	"agent/reins/ui/internal/changeset"
	"agent/reins/ui/internal/label"
)

const noOneToAsk = "there is no one here to approve that; --approve edits lets changes to files run unasked, and --approve all commands too"

// story turns a session's updates into Events.
type story struct {
	session string
	task    journal.Summary
	moved   journal.Moved
	reply   string
	folded  journal.Session
	calls   map[string]Event // what is known of each call that has no result yet
	retryAt time.Time
	changes changeset.Tracker
	apart   []*changeset.Set // told at the end, since each may grow until then

	denied, hinted bool // a call was denied for want of someone to ask; noOneToAsk has been said
}

// newStory takes up a session after its past, which may hold calls whose outcomes are still to come.
func newStory(session string, past engine.Update) *story {
	s := &story{session: session, calls: map[string]Event{}}
	s.tell(past)
	s.denied, s.hinted, s.apart = false, false, nil
	return s
}

func (s *story) tell(update engine.Update) []Event {
	s.task = update.Task
	var events []Event
	for _, entry := range update.Events {
		s.folded.Apply(entry)
		if set, _ := s.changes.Apply(entry); set != nil && set.Apart && !slices.Contains(s.apart, set) {
			s.apart = append(s.apart, set)
		}
		events = append(events, s.translate(entry)...)
	}
	if draft := update.Draft; draft.Retry != "" && !draft.RetryAt.Equal(s.retryAt) {
		s.retryAt = draft.RetryAt
		retry := s.now(typeRetry)
		retry.Text, retry.Wait = draft.Retry, max(0, time.Until(draft.RetryAt).Round(100*time.Millisecond).Seconds())
		events = append(events, retry)
	}
	return events
}

func (s *story) translate(entry journal.Event) []Event {
	e := s.calls[entry.Call]
	e.Session, e.Task, e.Round, e.State, e.Time = s.session, entry.Task, entry.Round, s.moved.To, entry.Time
	switch body := entry.Body.(type) {
	case journal.Started:
		s.moved, s.reply = journal.Moved{To: journal.Idle}, ""
		return nil
	case journal.Moved:
		s.moved = body
		e.Type, e.State, e.Reason, e.Detail = typeState, body.To, body.Reason, body.Detail
	case journal.Message:
		e.Type, e.Text = typeMessage, body.Text
	case journal.Notice:
		e.Type, e.Text = typeNotice, body.Text
	case journal.Prefix:
		e.Type, e.Model, e.Mode = typeModel, body.Model, body.Mode
	case journal.Hint:
		e.Type, e.Guard, e.Note, e.Text = typeHint, body.Guard, body.Note, body.Text
	case journal.Checked:
		e.Type, e.Checks = typeChecked, checksOf(body.Checks)
	case journal.Escalated:
		e.Type, e.Model, e.Detail = typeEscalated, body.Model, body.Why
	case journal.SideRequest:
		e.Type, e.Purpose, e.Model, e.Text, e.Usage = typeAside, body.Purpose, body.Model, body.Text, usageOf(body.Usage)
		if e.Form = body.Form; e.Form != nil && s.folded.Prefix.Explains() {
			e.Why = e.Form.String()
		}
	case journal.Compacted:
		e.Type, e.Before, e.After, e.Text = typeCompacted, body.Before, body.After, body.Digest
	case journal.Remembered:
		e.Type, e.Note, e.Text = typeMemory, label.Remembering(body), body.Text
	case journal.Reply:
		return s.replied(e, body)
	case journal.Intent:
		e = s.learn(e, body.Action)
		e.Type = typeStart
	case journal.Decided:
		s.learn(e, body.Action)
		s.denied = s.denied || body.By == "unattended" && body.Objection == ""
		return nil
	case journal.Result:
		return s.ended(e, body)
	default:
		return nil
	}
	return []Event{e}
}

func (s *story) replied(base Event, reply journal.Reply) []Event {
	if !reply.Staged {
		s.reply = reply.Text
	}
	e := base
	e.Type, e.Text, e.Reasoning, e.Why = typeReply, reply.Text, reply.Reasoning, reply.Reason
	e.Usage, e.Garbled, e.Babbled = usageOf(reply.Usage), reply.Garbled, reply.Babbled
	var events []Event
	if !reply.Staged {
		events = append(events, e)
	}
	for _, call := range reply.Calls {
		e = base
		e.Type, e.Call, e.Tool, e.Arguments = typeCall, call.ID, call.Name, call.Arguments
		e.Repairs, e.Staged, e.Why = call.Repairs, reply.Staged, call.Reason
		s.calls[call.ID] = e
		events = append(events, e)
	}
	return events
}

func usageOf(usage journal.Usage) *Usage {
	return &Usage{Prompt: usage.Prompt, Cached: usage.Cached, Completion: usage.Completion, Cost: usage.Cost}
}

// learn keeps what a call turned out to mean, in place of its arguments.
func (s *story) learn(call Event, action journal.Action) Event {
	call.Arguments, call.Subject, call.Effect = "", action.Subject, action.Effect
	s.calls[call.Call] = call
	return call
}

func (s *story) ended(e Event, result journal.Result) []Event {
	delete(s.calls, e.Call)
	e.Type, e.Outcome, e.Note, e.Output = typeOutcome, result.Outcome, result.Note, result.Output
	e.Changed, e.changed = s.changes.Of(e.Call).Counts(), s.changes.Of(e.Call).Summary()
	for _, item := range result.Plan {
		e.Plan = append(e.Plan, PlanItem{Text: item.Text, Done: item.Done})
	}
	if !s.denied || s.hinted {
		return []Event{e}
	}
	hint := Event{Type: typeNotice, Session: e.Session, Task: e.Task, Round: e.Round, State: e.State, Time: e.Time, Text: noOneToAsk}
	s.hinted = true
	return []Event{e, hint}
}

func (s *story) changedApart() (events []Event) {
	for _, set := range s.apart {
		if e := s.now(typeChanged); set.Summary() != "" {
			e.Call, e.Changed, e.Text = set.Call, set.Counts(), set.Line()
			events = append(events, e)
		}
	}
	return events
}

func (s *story) result() Event {
	spent := s.task.Spent
	e := s.now(typeResult)
	e.Reason, e.Detail, e.Model, e.Mode = s.moved.Reason, s.moved.Detail, s.task.Model, s.task.Mode
	evidence := *cmp.Or(s.moved.Evidence, &journal.Evidence{})
	e.Ending = &Ending{
		Report: s.moved.Report,
		Spent: Spent{
			Rounds: spent.Rounds, Tokens: spent.Tokens, Calls: spent.Calls, Seconds: spent.Time.Round(time.Millisecond).Seconds(), Cost: spent.Cost,
		},
		Checked: len(evidence.Checks) > 0, Evidence: evidenceOf(evidence),
		summary: label.Evidence(evidence), shaped: len(s.folded.Required.Schema) > 0,
	}
	if e.State == journal.Completed {
		e.Answer = s.reply
	} else if e.Reason == journal.Unchanged || e.Reason == journal.Unproven {
		e.Reply = s.reply
	}
	if request := s.folded.Request; request.Formed > 0 {
		e.Form = &request.Form
	}
	return e
}

func (s *story) now(kind Type) Event {
	return Event{Type: kind, Session: s.session, Task: s.task.Task, Round: s.task.Spent.Rounds, State: s.moved.To, Time: time.Now()}
}
