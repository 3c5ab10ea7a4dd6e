package dashboard

import (
	"cmp"
	"time"

	"agent/reins/engine/transcript"
	"agent/reins/store/journal"
	"agent/reins/ui/internal/label"
)

// taskLog is what the transcript says of one task, beyond its summary.
type taskLog struct {
	task string
	read int       // how many of its session's events
	upTo time.Time // the summary's Updated when they were read

	plan     []journal.PlanItem
	timeline []logLine
	guards   []logLine
	tokens   []int // by round, from 1
	ending   string
	asked    *transcript.Question // the open one, if any

	reader  transcript.Reader
	rows    map[*transcript.Entry]int // the place in the timeline of each entry that may change
	context int                       // the tokens in the window
}

// logLine is one line of the timeline or of the guards. Its texts are not yet cleaned.
type logLine struct {
	at         time.Time
	mark       mark
	text, note string
}

type mark string

const (
	markMessage mark = "›"
	markAnswer  mark = "·"
	markRunning mark = "…"
	markOK      mark = "✓"
	markFailed  mark = "✗"
	markGuard   mark = "!"
	markChanged mark = "±"
)

// maxText is more of a message than a line can show, in bytes.
const maxText = 1000

func clip(text string) string {
	return text[:min(len(text), maxText)]
}

func (l *taskLog) apply(events []journal.Event) {
	if l.rows == nil {
		l.rows = map[*transcript.Entry]int{}
	}
	l.read += len(events)
	for _, event := range events {
		question := l.reader.Question
		added, changed := l.reader.Read(event)
		if event.Task == l.task && l.reader.Question != question {
			l.asked = l.reader.Question
		}
		for _, entry := range added {
			if l.countTokens(entry); entry.Task == l.task {
				l.add(entry)
			}
		}
		if row, shown := l.rows[changed]; shown {
			l.update(&l.timeline[row], changed)
		}
	}
}

// countTokens counts as the budget does: the completion, and the part of the prompt that was not sent before,
// even by an earlier task.
func (l *taskLog) countTokens(e *transcript.Entry) {
	if e.Kind == transcript.ModelChange {
		l.context = 0
	}
	if e.Kind != transcript.Reply {
		return
	}
	usage := e.Reply.Usage
	if e.Task == l.task && e.Round > 0 {
		l.tokens = append(l.tokens, make([]int, max(0, e.Round-len(l.tokens)))...)
		l.tokens[e.Round-1] += max(0, usage.Prompt-l.context) + usage.Completion
	}
	if usage.Prompt > 0 {
		l.context = usage.Prompt + usage.Completion
	}
}

func (l *taskLog) add(e *transcript.Entry) {
	switch e.Kind {
	case transcript.Message:
		l.timeline = append(l.timeline, logLine{at: e.Time, mark: markMessage, text: clip(e.Text)})
	case transcript.Reply:
		if len(e.Reply.Calls) == 0 && e.Text != "" {
			l.timeline = append(l.timeline, logLine{at: e.Time, mark: markAnswer, text: clip(e.Text)})
		}
	case transcript.ToolCall, transcript.FilesChanged:
		l.rows[e] = len(l.timeline)
		l.timeline = append(l.timeline, logLine{at: e.Time})
		l.update(&l.timeline[l.rows[e]], e)
	case transcript.Guard, transcript.Escalation, transcript.Attempt:
		l.addGuard(e.Time, e.Text)
	case transcript.Checks:
		for _, check := range e.Checks {
			if !check.Passed {
				l.addGuard(e.Time, "check failed: "+label.Check(check))
			}
		}
	case transcript.StateChange, transcript.TaskStop:
		l.ending = e.Move.Detail
		if reason := e.Move.Reason; reason == journal.Guarded || reason == journal.Unchanged || reason == journal.OverBudget {
			l.addGuard(e.Time, e.Text)
		}
	}
}

func (l *taskLog) addGuard(at time.Time, text string) {
	if text != "" {
		l.guards = append(l.guards, logLine{at: at, mark: markGuard, text: clip(text)})
	}
}

// update writes the line of an entry that is new or has changed.
func (l *taskLog) update(line *logLine, e *transcript.Entry) {
	if e.Kind == transcript.FilesChanged {
		line.mark, line.text = markChanged, label.ChangesLine(e.Changes)
		return
	}
	call, note := e.Call, ""
	line.mark, line.text = markRunning, clip(call.Name)
	if call.Action != nil {
		line.text = call.Action.Tool + " " + clip(call.Action.Subject)
	}
	if result := call.Result; result != nil {
		delete(l.rows, e)
		line.mark, note = markOK, result.Note
		if result.Outcome != journal.OK {
			line.mark, note = markFailed, cmp.Or(result.Note, string(result.Outcome))
		}
		if result.Outcome == journal.Refused {
			l.addGuard(call.Ended, "refused: "+result.Note)
		}
		if result.Plan != nil {
			l.plan = result.Plan
		}
	}
	line.note = label.Beside(note, label.ChangesSize(call.Changes))
}
