package trace

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"agent/reins/engine/transcript"
	"agent/reins/store/journal"
)

// Crashed is the reason given for a task whose process died.
const Crashed = "reins ended while the task was running"

// maxNote is how much of a message or an error a Note keeps, in characters.
const maxNote = 200

// Reader times the entries of a session's transcript, and so makes steps of them. Its zero value is ready for the first event.
type Reader struct {
	transcript transcript.Reader
	state      journal.State
	lastTime   time.Time // of the task's last event
	open       *Step     // the one under way: a task does one thing at a time
	run        run
	callsRun   run // the one in which the latest calls were made

	// These become the content of spans.
	unsent   []*transcript.Entry // what the model has not been sent yet
	messages []*transcript.Entry // the user's, in this run
	reply    *journal.Reply      // the last of this run
}

// Active reports whether the events so far leave a task at work.
func (r *Reader) Active() bool { return r.state.Active() }

// UnderWay returns the step that has begun and not ended, if there is one.
func (r *Reader) UnderWay(now time.Time) []Step {
	if r.isOpen(Checks) { // it is not known yet whether there are any
		return nil
	}
	return r.end(now, "running")
}

// Read returns the steps that the next event ends.
func (r *Reader) Read(event journal.Event) (steps []Step) {
	switch event.Body.(type) {
	case journal.Queued, journal.Withdrawn, journal.Renamed: // the user may cause these at any moment
		return nil
	case journal.Changed: // it is no step, and a large one is slow to add up
	default:
		added, changed := r.transcript.Read(event)
		for _, entry := range added {
			steps = append(steps, r.added(entry)...)
		}
		if changed != nil {
			steps = r.callAdvanced(changed, event.Time)
		}
	}
	r.lastTime = event.Time
	if r.isOpen(Model) { // what came first in the round, such as compaction, is not the model's time
		r.open.Start, r.open.Name, r.open.Mode = event.Time, r.transcript.Prefix.Model, r.transcript.Prefix.Mode
	}
	return steps
}

func (r *Reader) added(e *transcript.Entry) []Step {
	step := Step{Task: e.Task, Round: e.Round, Start: e.Time, run: r.run}
	switch e.Kind {
	case transcript.TaskStart, transcript.Fork:
		r.state, r.run, r.open = journal.Idle, run{}, nil
	case transcript.ModelChange:
		r.run.model = e.Prefix.Model
	case transcript.ToolCall:
		r.callsRun = r.run
	case transcript.StateChange, transcript.TaskStop:
		return r.moved(step, e.Move.Moved)
	case transcript.Reply:
		return r.replied(step, e.Reply)
	case transcript.Checks:
		step = r.checked(step, e.Checks)
	case transcript.SideRequest:
		step = r.sideRequest(step, e.SideRequest)
	case transcript.Message:
		r.unsent, r.messages = append(r.unsent, e), append(r.messages, e)
		step.Type, step.Note = Message, shortNote(e.Text)
	case transcript.Guard:
		r.unsent = append(r.unsent, e)
		step.Type, step.Name, step.Note = Guard, e.Hint.Guard, cmp.Or(e.Hint.Note, shortNote(e.Detail))
	case transcript.Context:
		r.unsent = append(r.unsent, e)
		if e.Hint.Guard != "" { // facts from memory
			step.Type, step.Note = Notice, cmp.Or(e.Hint.Note, shortNote(e.Detail))
		}
	case transcript.Compaction:
		step.Type, step.Before, step.After = Compaction, e.Compacted.Before, e.Compacted.After
	case transcript.Escalation:
		step.Type, step.Name, step.Note = Escalation, e.Escalated.Model, e.Escalated.Why
	case transcript.Notice, transcript.Attempt:
		step.Type, step.Note = Notice, shortNote(e.Text)
	}
	if step.Type == "" {
		return nil
	}
	return []Step{step}
}

func (r *Reader) isOpen(kind Type) bool {
	return r.open != nil && r.open.Type == kind
}

// end closes the step under way, if there is one.
func (r *Reader) end(at time.Time, outcome string) []Step {
	if r.open == nil {
		return nil
	}
	step := r.open.until(at)
	step.Outcome, r.open = outcome, nil
	return []Step{step}
}

func (r *Reader) moved(step Step, to journal.Moved) (steps []Step) {
	switch {
	case r.isOpen(Checks):
		r.open = nil
	case r.isOpen(Pause):
		steps = r.end(step.Start, r.open.Outcome)
	case r.isOpen(Model) && to.Reason != "" && to.Reason != journal.Interrupted:
		steps = r.end(step.Start, "error")
	case r.isOpen(Model) || !to.To.Active():
		steps = r.end(step.Start, "interrupted")
	}
	if !r.state.Active() {
		r.run, r.messages, r.reply = run{r.run.number + 1, step.Start, r.transcript.Prefix.Model}, nil, nil
	}
	r.state, step.run = to.To, r.run
	next := step
	switch to.To {
	case journal.Planning:
		next.Type, r.open = Model, &next
	case journal.Reflecting:
		next.Type, r.open = Checks, &next
	case journal.Paused:
		next.Type, next.Outcome, r.open = Pause, string(to.Reason), &next
	}
	step.Type, step.Name, step.Outcome, step.Note = State, string(to.To), string(to.Reason), shortNote(to.Detail)
	if step.endsRun() {
		step.content = content{system: r.transcript.Prefix.System, input: r.messages}
	}
	if to.To == journal.Completed {
		step.content.reply = r.reply
	}
	return append(steps, step)
}

func (r *Reader) replied(step Step, reply *journal.Reply) []Step {
	if !r.isOpen(Model) {
		return nil
	}
	r.open.Usage, r.open.Why, r.open.Note = usageOf(reply.Usage), reply.Reason, reply.Garbled
	r.open.content, r.unsent, r.reply = content{input: r.unsent, reply: reply}, nil, reply
	return r.end(step.Start, outcomeOf(reply))
}

func outcomeOf(reply *journal.Reply) string {
	switch {
	case reply.Interrupted:
		return "interrupted"
	case reply.Babbled:
		return "babbled"
	case reply.Garbled != "":
		return "garbled"
	case reply.CutOff:
		return "cut_off"
	case len(reply.Calls) > 0:
		return "calls"
	default:
		return "answer"
	}
}

// callAdvanced follows a call through the gate. One that runs in several parts, with approvals between, is a step for each.
func (r *Reader) callAdvanced(e *transcript.Entry, at time.Time) (steps []Step) {
	call := e.Call
	step := Step{Task: e.Task, Round: e.Round, Start: at, Call: call.ID, Name: call.Name, Subject: call.Subject(), run: r.callsRun}
	switch call.Status {
	case transcript.Waiting:
		if earlier := call.Asked.Earlier; earlier != nil {
			steps = r.endCall(at, earlier)
		}
		step.Type, r.open = Approval, &step
	case transcript.Decided:
		if call.Decision.Approved {
			return r.end(at, "approved")
		}
		return r.end(at, "denied")
	case transcript.Running:
		steps = r.end(at, string(journal.OK)) // the part before, if there was one
		r.openCall(step, call)
	case transcript.Done:
		r.unsent = append(r.unsent, e)
		if !r.isOpen(Tool) { // it never ran
			steps = r.end(at, "interrupted")
			r.openCall(step, call)
		}
		steps = append(steps, r.endCall(at, call.Result)...)
	}
	return steps
}

func (r *Reader) openCall(step Step, call *transcript.Call) {
	step.Type, step.Why, step.Repairs, step.Staged = Tool, call.Reason, call.Repairs, call.Staged
	step.invented = call.Action == nil && !r.transcript.Prefix.Offers(call.Name)
	step.content.arguments = call.Arguments
	r.open = &step
}

func (r *Reader) endCall(at time.Time, result *journal.Result) []Step {
	if r.open == nil {
		return nil
	}
	r.open.Note, r.open.content.output = result.Note, result.Output
	if result.Note == "" && result.Outcome != journal.OK {
		r.open.Note = shortNote(result.Output)
	}
	return r.end(at, string(result.Outcome))
}

// checked closes the step of the completion checks. It ends where the judge began, since the judge is a step of its own.
func (r *Reader) checked(step Step, checks []journal.Check) Step {
	if end := step.Start; r.isOpen(Checks) {
		if step, r.open = *r.open, nil; step.Seconds == 0 {
			step = step.until(end)
		}
	}
	step.Type, step.Outcome = Checks, "passed"
	for _, check := range checks {
		step.Checks = append(step.Checks, Check{check.Kind, check.Subject, check.Passed})
		if !check.Passed {
			step.Outcome = "failed"
		}
	}
	return step
}

// sideRequest works out when the request began, since only its end is in the journal.
func (r *Reader) sideRequest(step Step, request *journal.SideRequest) Step {
	end := step.Start
	if step.Start = end.Add(-request.Usage.FirstToken - request.Usage.Writing); step.Start.Before(r.lastTime) {
		step.Start = r.lastTime
	}
	if r.isOpen(Checks) && r.open.Seconds == 0 {
		*r.open = r.open.until(step.Start)
	}
	step.Type, step.Name, step.Subject, step.Usage = SideRequest, request.Model, request.Purpose, usageOf(request.Usage)
	if request.Form != nil {
		step.Note = request.Form.String()
	}
	step.content.reply = &journal.Reply{Text: request.Text}
	return step.until(end)
}

// shortNote puts the start of a text on one line.
func shortNote(text string) string {
	return fmt.Sprintf("%.*s", maxNote, strings.Join(strings.Fields(fmt.Sprintf("%.*s", 2*maxNote, text)), " "))
}
