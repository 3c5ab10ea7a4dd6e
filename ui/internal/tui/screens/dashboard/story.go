package dashboard

import (
	"cmp"
	"slices"
	"time"

	"agent/reins/store/journal"
	"agent/reins/ui/internal/changeset"
	"agent/reins/ui/internal/label"
)

// story is what one task's events say, beyond its summary.
type story struct {
	task string
	read int       // how many of its session's events
	upTo time.Time // the summary's Updated when they were read

	plan     []journal.PlanItem
	timeline []moment
	guards   []moment
	tokens   []int // by round, from 1
	context  int
	ending   string
	changes  changeset.Tracker
	asked    *journal.Event // the question that is open
}

// moment is one line of the past. Its texts are not yet cleaned.
type moment struct {
	at         time.Time
	mark       mark
	call       string
	text, note string
	changed    *changeset.Set // by its call; or, if it is marked altered, by a job or the checks
}

type mark string

const (
	said     mark = "›"
	answered mark = "·"
	underWay mark = "…"
	worked   mark = "✓"
	wentBad  mark = "✗"
	guarded  mark = "!"
	altered  mark = "±"
)

// longestText is more of a message than a line can show, in bytes.
const longestText = 1000

func (s *story) take(events []journal.Event) {
	s.read += len(events)
	for _, event := range events {
		if changed, isNew := s.changes.Apply(event); isNew && event.Task == s.task {
			s.noteChanges(event.Time, changed)
		}
		if event.Task == s.task {
			s.apply(event)
		}
		switch body := event.Body.(type) { // earlier tasks leave their tokens in the window
		case journal.Prefix:
			s.context = 0
		case journal.Reply:
			if body.Usage.Prompt > 0 {
				s.context = body.Usage.Prompt + body.Usage.Completion
			}
		}
	}
}

func (s *story) apply(event journal.Event) {
	now := func(mark mark, text string) moment {
		return moment{at: event.Time, mark: mark, text: text[:min(len(text), longestText)]}
	}
	switch body := event.Body.(type) {
	case journal.Message:
		s.timeline = append(s.timeline, now(said, body.Text))
	case journal.Reply:
		s.spend(event.Round, body.Usage)
		if len(body.Calls) == 0 && body.Text != "" {
			s.timeline = append(s.timeline, now(answered, body.Text))
		}
		for _, call := range body.Calls {
			step := now(underWay, call.Name)
			step.call = call.ID
			s.timeline = append(s.timeline, step)
		}
	case journal.Asked:
		s.asked = &event
		s.describe(event.Call, body.Action)
	case journal.Decided:
		s.asked = nil
		s.describe(event.Call, body.Action)
	case journal.Intent:
		s.describe(event.Call, body.Action)
	case journal.Result:
		if s.end(event.Call, body); body.Outcome == journal.Refused {
			s.guards = append(s.guards, now(guarded, "refused: "+body.Note))
		}
	case journal.Hint:
		if body.Guard != "" && body.Guard != "memory" && body.Note != "" {
			s.guards = append(s.guards, now(guarded, body.Guard+": "+body.Note))
		}
	case journal.Checked:
		for _, check := range body.Checks {
			if !check.Passed {
				s.guards = append(s.guards, now(guarded, "check failed: "+label.Check(check)))
			}
		}
	case journal.Escalated:
		s.guards = append(s.guards, now(guarded, body.Model+" took over: "+body.Why))
	case journal.Moved:
		if s.ending = body.Detail; body.Reason == journal.Guarded || body.Reason == journal.Unchanged || body.Reason == journal.OverBudget {
			s.guards = append(s.guards, now(guarded, "paused: "+body.Detail))
		}
	}
}

func (s *story) noteChanges(at time.Time, set *changeset.Set) {
	if set.Apart {
		s.timeline = append(s.timeline, moment{at: at, mark: altered, changed: set})
	} else {
		s.step(set.Call).changed = set
	}
}

// words returns the moment's text and its note, with what has been changed so far.
func (m moment) words() (text, note string) {
	if m.mark == altered {
		return m.changed.Line(), ""
	}
	return m.text, label.Beside(m.note, m.changed.Summary())
}

// spend counts as the budget does: the completion, and the part of the prompt that was not sent before.
func (s *story) spend(round int, usage journal.Usage) {
	if round > 0 {
		s.tokens = append(s.tokens, make([]int, max(0, round-len(s.tokens)))...)
		s.tokens[round-1] += max(0, usage.Prompt-s.context) + usage.Completion
	}
}

func (s *story) describe(call string, action journal.Action) {
	s.step(call).text = action.Tool + " " + action.Subject[:min(len(action.Subject), longestText)]
}

func (s *story) end(call string, result journal.Result) {
	step := s.step(call)
	s.asked, step.mark, step.note = nil, worked, result.Note
	if result.Outcome != journal.OK {
		step.mark, step.note = wentBad, cmp.Or(result.Note, string(result.Outcome))
	}
	if result.Plan != nil {
		s.plan = result.Plan
	}
}

func (s *story) step(call string) *moment {
	for i := range slices.Backward(s.timeline) {
		if s.timeline[i].call == call {
			return &s.timeline[i]
		}
	}
	return &moment{}
}
