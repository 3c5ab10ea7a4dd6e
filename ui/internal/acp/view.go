package acp

import (
	"cmp"
	"slices"
	"strings"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"agent/reins/engine"
	"agent/reins/engine/transcript"
	"agent/reins/store/journal"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
)

// outputInterval keeps a command that prints without pause from flooding the editor.
const outputInterval = 100 * time.Millisecond

// view is what the editor has been shown of a session. It sends what each update adds to that.
type view struct {
	session *session
	reader  transcript.Reader

	moved    journal.Moved        // the task's latest move
	question *transcript.Question // nil unless the task waits for an answer
	standIn  sdk.ToolCallId       // the call that is shown for a question that belongs to none
	running  *transcript.Call
	output   string // of that call
	plan     []journal.PlanItem
	retryAt  time.Time

	text, reasoning stream

	turnBegan time.Time // zero in a playback
	runsHere  bool      // this process runs the turn's task
	awaitsOwn bool      // the turn's own message, which the editor shows by itself, has yet to be read
}

func newView(s *session) *view {
	return &view{
		session:   s,
		text:      stream{send: func(text string) { s.send(sdk.UpdateAgentMessageText(text)) }},
		reasoning: stream{send: func(text string) { s.send(sdk.UpdateAgentThoughtText(text)) }},
	}
}

func (v *view) beginTurn(began time.Time, message string, runsHere bool) {
	v.turnBegan, v.runsHere, v.awaitsOwn = began, runsHere, strings.TrimSpace(message) != ""
	v.text.restart()
	v.reasoning.restart()
}

func (v *view) show(update engine.Update) {
	v.showEvents(update.Events)
	draft := update.Draft
	if draft.Retry != "" && !draft.RetryAt.Equal(v.retryAt) {
		v.retryAt = draft.RetryAt
		v.notice("trying again: " + draft.Retry)
	}
	v.reasoning.grow(draft.Reasoning)
	v.text.grow(draft.Text)
	if v.running != nil && v.running.Status == transcript.Running && update.Output != "" && update.Output != v.output {
		v.output = update.Output
		call := v.describe(v.running)
		call.addText(cells.Clean(v.output))
		v.session.send(call.change())
		time.Sleep(outputInterval)
	}
}

// showEvents reads them all first, so that each call is sent once, as it stands. It skips those that it has had before.
func (v *view) showEvents(events []journal.Event) {
	var entries []*transcript.Entry
	isNew := map[*transcript.Entry]bool{}
	for _, event := range events {
		if event.Seq <= v.reader.Seq {
			continue
		}
		added, changed := v.reader.Read(event)
		for _, entry := range added {
			entries, isNew[entry] = append(entries, entry), true
		}
		if _, isListed := isNew[changed]; changed != nil && !isListed {
			entries, isNew[changed] = append(entries, changed), false
		}
		v.followQuestion(event)
	}
	for _, entry := range entries {
		v.showEntry(entry, isNew[entry])
	}
	v.showPlan()
}

// followQuestion ends a question at any move too, since one that belongs to no call gets no result when its task stops.
func (v *view) followQuestion(event journal.Event) {
	switch body := event.Body.(type) {
	case journal.Asked:
		v.endQuestion(false)
		v.question = v.reader.Question
	case journal.Decided:
		v.endQuestion(body.Approved)
	case journal.Result, journal.Moved:
		v.endQuestion(false)
	}
}

func (v *view) endQuestion(approved bool) {
	if v.standIn != "" {
		v.session.send(sdk.UpdateToolCall(v.standIn, sdk.WithUpdateStatus(endStatus(approved))))
	}
	v.question, v.standIn = nil, ""
}

// showQuestion returns the call that the waiting question is about. If it has none, one is shown in its place.
func (v *view) showQuestion() toolCall {
	call := v.describeQuestion(v.question)
	if v.question.Call == "" && v.standIn == "" {
		v.standIn = call.id
		v.session.send(call.start())
	}
	return call
}

func (v *view) showEntry(entry *transcript.Entry, isNew bool) {
	switch entry.Kind {
	case transcript.Message, transcript.Queued:
		v.showMessage(entry)
	case transcript.Reply:
		v.reasoning.finish(entry.Detail)
		v.text.finish(entry.Text)
	case transcript.ToolCall:
		v.showCall(entry.Call, isNew)
	case transcript.StateChange, transcript.TaskStop:
		v.moved = entry.Move.Moved
		v.reasoning.finish("")
		v.text.finish("")
		if entry.Kind == transcript.TaskStop {
			v.showStop(entry)
		}
	case transcript.Checks:
		for _, check := range entry.Checks {
			if !check.Passed {
				v.notice("✗ " + label.Check(check) + ": " + cells.Cut(cells.Line(check.Detail), titleWidth))
			}
		}
	case transcript.FilesChanged:
		if isNew {
			v.notice(label.ChangesLine(entry.Changes))
		}
	case transcript.Notice, transcript.Guard, transcript.Compaction, transcript.Attempt, transcript.Escalation, transcript.Memory:
		v.notice(entry.Text)
	}
}

// showMessage shows those that the editor did not send. In a turn, any such is queued first, and is shown then.
func (v *view) showMessage(entry *transcript.Entry) {
	inTurn := !v.turnBegan.IsZero() && !entry.Time.Before(v.turnBegan)
	switch {
	case inTurn && v.awaitsOwn:
		v.awaitsOwn = false
	case inTurn == (entry.Kind == transcript.Queued):
		v.text.restart()
		v.reasoning.restart()
		v.session.send(sdk.UpdateUserMessageText(cells.Clean(entry.Text)))
	}
}

func (v *view) showCall(call *transcript.Call, isNew bool) {
	if call.Status == transcript.Running {
		v.running, v.output = call, ""
	}
	if described := v.describe(call); isNew {
		v.session.send(described.start())
	} else {
		v.session.send(described.change())
	}
}

// showStop says what was verified, or why the task is not complete.
func (v *view) showStop(entry *transcript.Entry) {
	switch move := entry.Move; {
	case entry.Detail != "": // the report, which starts with the reason
		v.text.finish(entry.Detail)
	case move.To != journal.Completed:
		v.notice(cmp.Or(entry.Text, string(move.To)))
	case move.Evidence != nil && !move.Typed:
		v.notice(label.Evidence(*move.Evidence))
	}
}

func (v *view) showPlan() {
	if slices.Equal(v.plan, v.reader.Plan) {
		return
	}
	v.plan = v.reader.Plan
	entries := []sdk.PlanEntry{}
	for _, item := range v.plan {
		status := sdk.PlanEntryStatusPending
		if item.Done {
			status = sdk.PlanEntryStatusCompleted
		}
		entries = append(entries, sdk.PlanEntry{Content: cells.Line(item.Text), Priority: sdk.PlanEntryPriorityMedium, Status: status})
	}
	v.session.send(sdk.UpdatePlan(entries...))
}

// notice shows reins' own words. They are fenced, since they quote paths and commands that are not Markdown.
func (v *view) notice(text string) {
	if text != "" {
		v.text.insertParagraph(fenced("reins: " + cells.Clean(text)))
	}
}
