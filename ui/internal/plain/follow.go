package plain

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"agent/reins/engine"
	"agent/reins/engine/transcript"
	"agent/reins/store/journal"
	"agent/reins/ui/internal/label"
)

const noOneToAsk = "there is no one here to approve that; --approve edits lets changes to files run unasked, and --approve all commands too"

// follower turns a session's transcript into Events, as it grows.
type follower struct {
	session string
	reader  transcript.Reader
	state   journal.Session // for the schema and the form, which no entry shows
	task    journal.Summary
	moved   journal.Moved // the task's latest move
	reply   string        // the model's latest
	retryAt time.Time     // of the last retry that was reported

	background []*transcript.Changes // reported at the end, since each may grow until then
	explained  bool                  // noOneToAsk has been printed
}

// newFollower reads a session's past without reporting it. It may hold calls whose outcomes are still to come.
func newFollower(session string, past engine.Update) *follower {
	f := &follower{session: session}
	f.read(past)
	f.background, f.explained = nil, false
	return f
}

func (f *follower) read(update engine.Update) (events []Event) {
	f.task = update.Task
	for _, event := range update.Events {
		f.state.Apply(event)
		base := Event{Session: f.session, Task: event.Task, Round: event.Round, State: f.moved.To, Time: event.Time}
		entries, changed := f.reader.Read(event)
		for _, entry := range entries {
			if e := f.added(base, entry); e.Type != "" {
				events = append(events, e)
			}
		}
		if asked, isAsked := event.Body.(journal.Asked); isAsked {
			base.Type, base.Text = typeNotice, fmt.Sprintf("it waits for approval of %s; `reins tasks approve %s` gives that", short(asked.Tool+" "+asked.Subject), f.session)
			events = append(events, base)
		}
		switch _, onlyFiles := event.Body.(journal.Changed); {
		case changed == nil:
		case changed.Kind == transcript.FilesChanged:
			f.noteBackground(changed.Changes)
		case !onlyFiles:
			events = append(events, f.callAdvanced(base, changed.Call)...)
		}
	}
	if draft := update.Draft; draft.Retry != "" && !draft.RetryAt.Equal(f.retryAt) {
		f.retryAt = draft.RetryAt
		retry := f.now(typeRetry)
		retry.Text, retry.Wait = draft.Retry, max(0, time.Until(draft.RetryAt).Round(100*time.Millisecond).Seconds())
		events = append(events, retry)
	}
	return events
}

// added fills in the event of a new entry. Its Type stays empty if there is none to print.
func (f *follower) added(e Event, entry *transcript.Entry) Event {
	e.line = entry.Text
	switch entry.Kind {
	case transcript.TaskStart:
		f.moved, f.reply = journal.Moved{To: journal.Idle}, ""
	case transcript.FilesChanged:
		f.noteBackground(entry.Changes)
	case transcript.StateChange, transcript.TaskStop:
		f.moved = entry.Move.Moved
		e.Type, e.State, e.Reason, e.Detail = typeState, f.moved.To, f.moved.Reason, f.moved.Detail
	case transcript.Message:
		e.Type, e.Text = typeMessage, entry.Text
	case transcript.Reply:
		reply := entry.Reply
		f.reply = reply.Text
		e.Type, e.Text, e.Reasoning, e.Why = typeReply, reply.Text, reply.Reasoning, reply.Reason
		e.Usage, e.Garbled, e.Babbled = usageOf(reply.Usage), reply.Garbled, reply.Babbled
	case transcript.ToolCall:
		e = callEvent(e, typeCall, entry.Call)
	case transcript.Notice:
		e.Type, e.Text = typeNotice, entry.Text
	case transcript.ModelChange:
		e.Type, e.Model, e.Mode = typeModel, entry.Prefix.Model, entry.Prefix.Mode
	case transcript.Guard, transcript.Context:
		e.Type, e.Guard, e.Note, e.Text = typeHint, entry.Hint.Guard, entry.Hint.Note, entry.Hint.Text
	case transcript.Checks:
		e.Type, e.Checks = typeChecked, checksOf(entry.Checks)
	case transcript.Escalation:
		e.Type, e.Model, e.Detail = typeEscalated, entry.Escalated.Model, entry.Escalated.Why
	case transcript.Attempt:
		e.Type, e.Attempt, e.Detail = typeAttempt, entry.Restarted.Attempt, entry.Restarted.Why
	case transcript.SideRequest:
		request := entry.SideRequest
		e.Type, e.Purpose, e.Model, e.Text = typeSideRequest, request.Purpose, request.Model, request.Text
		e.Usage, e.Form = usageOf(request.Usage), request.Form
		if entry.Text != "" { // under --explain
			e.Why = request.Form.String()
		}
	case transcript.Compaction:
		e.Type, e.Before, e.After, e.Text = typeCompacted, entry.Compacted.Before, entry.Compacted.After, entry.Detail
	case transcript.Memory:
		e.Type, e.Note, e.Text = typeMemory, transcript.MemoryAction(*entry.Remembered), entry.Remembered.Text
	}
	return e
}

// callEvent gives what a call turned out to mean, or else its arguments.
func callEvent(e Event, kind Type, call *transcript.Call) Event {
	e.Type, e.Call, e.Tool, e.Repairs, e.Staged, e.Why = kind, call.ID, call.Name, call.Repairs, call.Staged, call.Reason
	if call.Settled == nil {
		e.Arguments = call.Arguments
	} else {
		e.Subject, e.Effect = call.Settled.Subject, call.Settled.Effect
	}
	return e
}

func (f *follower) callAdvanced(base Event, call *transcript.Call) []Event {
	if call.Status == transcript.Running {
		return []Event{callEvent(base, typeStart, call)}
	}
	if call.Status != transcript.Done {
		return nil
	}
	e := callEvent(base, typeOutcome, call)
	e.Outcome, e.Note, e.Output = call.Result.Outcome, call.Result.Note, call.Result.Output
	e.Changed, e.line = CountsOf(call.Changes), label.ChangesSize(call.Changes)
	for _, item := range call.Result.Plan {
		e.Plan = append(e.Plan, PlanItem(item))
	}
	if d := call.Decision; d == nil || d.By != "unattended" || d.Objection != "" || f.explained {
		return []Event{e}
	}
	f.explained = true
	base.Type, base.Text = typeNotice, noOneToAsk
	return []Event{e, base}
}

func (f *follower) noteBackground(changes *transcript.Changes) {
	if !slices.Contains(f.background, changes) {
		f.background = append(f.background, changes)
	}
}

func (f *follower) backgroundChanges() (events []Event) {
	for _, changes := range f.background {
		if !changes.Empty() {
			e := f.now(typeChanged)
			e.Call, e.Changed, e.Text = changes.Call, CountsOf(changes), label.ChangesLine(changes)
			events = append(events, e)
		}
	}
	return events
}

func (f *follower) result() Event {
	spent := f.task.Spent
	e := f.now(typeResult)
	e.Reason, e.Detail, e.Model, e.Mode = f.moved.Reason, f.moved.Detail, f.task.Model, f.task.Mode
	evidence := *cmp.Or(f.moved.Evidence, &journal.Evidence{})
	e.line = label.Evidence(evidence)
	e.Ending = &Ending{
		Report: f.moved.Report,
		Spent: Spent{
			Rounds: spent.Rounds, Tokens: spent.Tokens, Calls: spent.Calls, Seconds: spent.Time.Round(time.Millisecond).Seconds(), Cost: spent.Cost,
		},
		Checked: len(evidence.Checks) > 0, Evidence: evidenceOf(evidence), hasSchema: len(f.state.Required.Schema) > 0,
	}
	if e.State == journal.Completed {
		e.Answer = f.reply
	} else if e.Reason == journal.Unchanged || e.Reason == journal.Unproven {
		e.Reply = f.reply
	}
	if request := f.state.Request; request.Formed > 0 {
		e.Form = &request.Form
	}
	return e
}

// now starts an event that has none behind it in the journal.
func (f *follower) now(kind Type) Event {
	return Event{Type: kind, Session: f.session, Task: f.task.Task, Round: f.task.Spent.Rounds, State: f.moved.To, Time: time.Now()}
}
