package trace

import (
	"fmt"
	"strings"
	"time"

	"agent/reins/engine/internal/prompt/window"
	"agent/reins/store/journal"
)

// mostNote is how much of a message or an error a Note keeps, in characters.
const mostNote = 200

// Reader turns a session's events into steps. Its zero value is ready for the first.
type Reader struct {
	prefix   journal.Prefix
	state    journal.State
	run      run
	mark     time.Time // of the task's last event
	open     *Step     // the one under way: a task does one thing at a time
	calls    map[string]Step
	unheard  []journal.Event // by the model
	messages []journal.Event // of this run
	reply    *journal.Reply  // the last of this run
}

// Active reports whether the events so far leave a task at work.
func (r *Reader) Active() bool { return r.state.Active() }

// UnderWay returns the step that has begun and not ended, if there is one.
func (r *Reader) UnderWay(now time.Time) []Step {
	if r.open == nil || r.open.Type == Checks { // it is not known yet whether there are any
		return nil
	}
	return r.end(now, "running")
}

// Read returns the steps that the next event ends.
func (r *Reader) Read(event journal.Event) (steps []Step) {
	step := Step{Task: event.Task, Round: event.Round, Start: event.Time, run: r.run}
	switch body := event.Body.(type) {
	case journal.Queued, journal.Withdrawn, journal.Renamed: // the user's, at any moment
		return nil
	case journal.Started, journal.Forked:
		r.state, r.run, r.open, r.calls = journal.Idle, run{}, nil, nil
	case journal.Prefix:
		r.prefix, r.run.model = body, body.Model
	case journal.Moved:
		steps = r.moved(step, body)
	case journal.Reply:
		steps = r.replied(step, body)
	case journal.Asked, journal.Decided, journal.Intent, journal.Result:
		steps = r.called(event)
	case journal.Checked:
		steps = r.checked(step, body)
	case journal.SideRequest:
		steps = r.aside(step, body)
	default:
		if step = r.instant(step, event); step.Type != "" {
			steps = []Step{step}
		}
	}
	r.mark = event.Time
	if r.open != nil && r.open.Type == Model { // what came first in the round, such as compaction, is not the model's time
		r.open.Start, r.open.Name, r.open.Mode = event.Time, r.prefix.Model, r.prefix.Mode
	}
	return steps
}

// instant fills in a step that takes no time. Its Type stays empty if the event is no step.
func (r *Reader) instant(step Step, event journal.Event) Step {
	switch body := event.Body.(type) {
	case journal.Message:
		r.unheard, r.messages = append(r.unheard, event), append(r.messages, event)
		step.Type, step.Note = Message, brief(body.Text)
	case journal.Hint:
		if r.unheard = append(r.unheard, event); body.Guard == window.Recalled {
			step.Type, step.Note = Notice, noteOr(body.Note, body.Text)
		} else if body.Guard != "" {
			step.Type, step.Name, step.Note = Guard, body.Guard, noteOr(body.Note, body.Text)
		}
	case journal.Compacted:
		step.Type, step.Before, step.After = Compaction, body.Before, body.After
	case journal.Escalated:
		step.Type, step.Name, step.Note = Escalation, body.Model, body.Why
	case journal.Notice:
		step.Type, step.Note = Notice, brief(body.Text)
	}
	return step
}

// end closes the step under way.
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
	case r.open == nil:
	case r.open.Type == Checks:
		r.open = nil
	case r.open.Type == Pause:
		steps = r.end(step.Start, r.open.Outcome)
	case r.open.Type == Model && to.Reason != "" && to.Reason != journal.Interrupted:
		steps = r.end(step.Start, "error")
	case r.open.Type == Model || !to.To.Active():
		steps = r.end(step.Start, "interrupted")
	}
	if !r.state.Active() {
		r.run, r.messages, r.reply = run{r.run.number + 1, step.Start, r.prefix.Model}, nil, nil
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
	step.Type, step.Name, step.Outcome, step.Note = State, string(to.To), string(to.Reason), brief(to.Detail)
	if step.endsRun() {
		step.content = content{system: r.prefix.System, input: r.messages}
	}
	if to.To == journal.Completed {
		step.content.reply = r.reply
	}
	return append(steps, step)
}

func (r *Reader) replied(step Step, reply journal.Reply) []Step {
	r.expect(step, reply)
	if reply.Staged || r.open == nil || r.open.Type != Model {
		return nil
	}
	r.open.Usage, r.open.Why, r.open.Note = usageOf(reply.Usage), reply.Reason, reply.Garbled
	r.open.content, r.unheard, r.reply = content{input: r.unheard, reply: &reply}, nil, &reply
	return r.end(step.Start, outcomeOf(reply))
}

func outcomeOf(reply journal.Reply) string {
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

// checked ends where the judge began, whose time is a step of its own.
func (r *Reader) checked(step Step, body journal.Checked) []Step {
	if end := step.Start; r.open != nil && r.open.Type == Checks {
		if step, r.open = *r.open, nil; step.Seconds == 0 {
			step = step.until(end)
		}
	}
	step.Type, step.Outcome = Checks, "passed"
	for _, check := range body.Checks {
		if step.Checks = append(step.Checks, Check{check.Kind, check.Subject, check.Passed}); !check.Passed {
			step.Outcome = "failed"
		}
	}
	return []Step{step}
}

func (r *Reader) aside(step Step, body journal.SideRequest) []Step {
	end := step.Start
	if step.Start = end.Add(-body.Usage.FirstToken - body.Usage.Writing); step.Start.Before(r.mark) {
		step.Start = r.mark
	}
	if r.open != nil && r.open.Type == Checks && r.open.Seconds == 0 {
		*r.open = r.open.until(step.Start)
	}
	step.Type, step.Name, step.Subject, step.Usage = Aside, body.Model, body.Purpose, usageOf(body.Usage)
	if body.Form != nil {
		step.Note = body.Form.String()
	}
	step.content.reply = &journal.Reply{Text: body.Text}
	return []Step{step.until(end)}
}

func noteOr(note, text string) string {
	if note != "" {
		return note
	}
	return brief(text)
}

// brief puts the start of a text on one line.
func brief(text string) string {
	return fmt.Sprintf("%.*s", mostNote, strings.Join(strings.Fields(fmt.Sprintf("%.*s", 2*mostNote, text)), " "))
}
