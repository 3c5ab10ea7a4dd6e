package dashboard

import (
	"cmp"
	"time"

	"agent/reins/engine/transcript"
	"agent/reins/store/journal"
	"agent/reins/ui/internal/label"
)

// story is what the transcript says of one task, beyond its summary.
type story struct {
	task string
	read int       // how many of its session's events
	upTo time.Time // the summary's Updated when they were read

	plan     []journal.PlanItem
	timeline []moment
	guards   []moment
	tokens   []int // by round, from 1
	ending   string
	asked    *transcript.Question // nil once it is answered

	reader  transcript.Reader
	rows    map[*transcript.Entry]int // the place in the timeline of each entry that may change
	context int                       // the tokens in the window
}

// moment is one line of the past. Its texts are not yet cleaned.
type moment struct {
	at         time.Time
	mark       mark
	text, note string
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

func clip(text string) string {
	return text[:min(len(text), longestText)]
}

func (m moment) words() (text, note string) {
	return m.text, m.note
}

func (s *story) take(events []journal.Event) {
	if s.rows == nil {
		s.rows = map[*transcript.Entry]int{}
	}
	s.read += len(events)
	for _, event := range events {
		question := s.reader.Question
		added, changed := s.reader.Read(event)
		if event.Task == s.task && s.reader.Question != question {
			s.asked = s.reader.Question
		}
		for _, entry := range added {
			if s.countTokens(entry); entry.Task == s.task {
				s.add(entry)
			}
		}
		if row, shown := s.rows[changed]; shown {
			s.update(&s.timeline[row], changed)
		}
	}
}

// countTokens counts as the budget does: the completion, and the part of the prompt that was not sent before,
// even by an earlier task.
func (s *story) countTokens(e *transcript.Entry) {
	if e.Kind == transcript.ModelChange {
		s.context = 0
	}
	if e.Kind != transcript.Reply {
		return
	}
	usage := e.Reply.Usage
	if e.Task == s.task && e.Round > 0 {
		s.tokens = append(s.tokens, make([]int, max(0, e.Round-len(s.tokens)))...)
		s.tokens[e.Round-1] += max(0, usage.Prompt-s.context) + usage.Completion
	}
	if usage.Prompt > 0 {
		s.context = usage.Prompt + usage.Completion
	}
}

func (s *story) add(e *transcript.Entry) {
	switch e.Kind {
	case transcript.Message:
		s.timeline = append(s.timeline, moment{at: e.Time, mark: said, text: clip(e.Text)})
	case transcript.Reply:
		if len(e.Reply.Calls) == 0 && e.Text != "" {
			s.timeline = append(s.timeline, moment{at: e.Time, mark: answered, text: clip(e.Text)})
		}
	case transcript.ToolCall, transcript.FilesChanged:
		s.rows[e] = len(s.timeline)
		s.timeline = append(s.timeline, moment{at: e.Time})
		s.update(&s.timeline[s.rows[e]], e)
	case transcript.Guard, transcript.Escalation:
		s.addGuard(e.Time, e.Text)
	case transcript.Checks:
		for _, check := range e.Checks {
			if !check.Passed {
				s.addGuard(e.Time, "check failed: "+label.Check(check))
			}
		}
	case transcript.StateChange, transcript.TaskStop:
		s.ending = e.Move.Detail
		if reason := e.Move.Reason; reason == journal.Guarded || reason == journal.Unchanged || reason == journal.OverBudget {
			s.addGuard(e.Time, e.Text)
		}
	}
}

func (s *story) addGuard(at time.Time, text string) {
	if text != "" {
		s.guards = append(s.guards, moment{at: at, mark: guarded, text: clip(text)})
	}
}

// update writes the line of an entry that is new or has changed.
func (s *story) update(line *moment, e *transcript.Entry) {
	if e.Kind == transcript.FilesChanged {
		line.mark, line.text = altered, label.ChangesLine(e.Changes)
		return
	}
	call, note := e.Call, ""
	line.mark, line.text = underWay, clip(call.Name)
	if call.Action != nil {
		line.text = call.Action.Tool + " " + clip(call.Action.Subject)
	}
	if result := call.Result; result != nil {
		delete(s.rows, e)
		line.mark, note = worked, result.Note
		if result.Outcome != journal.OK {
			line.mark, note = wentBad, cmp.Or(result.Note, string(result.Outcome))
		}
		if result.Outcome == journal.Refused {
			s.addGuard(call.Ended, "refused: "+result.Note)
		}
		if result.Plan != nil {
			s.plan = result.Plan
		}
	}
	line.note = label.Beside(note, label.ChangesSize(call.Changes))
}
