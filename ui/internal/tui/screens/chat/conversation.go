package chat

import (
	"slices"
	"time"

	"agent/reins/engine"
	"agent/reins/engine/transcript"
	"agent/reins/store/journal"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/screens/review"
)

// conversation is a session's transcript as blocks, with the chat's own notes among them.
type conversation struct {
	reader transcript.Reader
	blocks []*block

	draft   engine.Draft // the reply being streamed
	drafted int          // how many of the last blocks show it

	calls   map[*transcript.Entry]*callBlock // those with no result yet
	running *callBlock
	planner *callBlock // the latest to have set the plan
	diffs   []*inlineDiff
	reports []review.Report // those that wait for their events

	isPartial bool          // its start has been forgotten
	begun     bool          // it has a message, a reply or a call
	movedAt   time.Time     // when the task came to its present state
	usage     journal.Usage // of the last reply
}

func newConversation() *conversation {
	return &conversation{calls: map[*transcript.Entry]*callBlock{}}
}

// read takes in events, and returns the entries that they add.
func (c *conversation) read(events []journal.Event) (all []*transcript.Entry) {
	for _, event := range events {
		added, changed := c.reader.Read(event)
		for _, entry := range added {
			c.addEntry(entry)
		}
		if changed != nil {
			c.updateEntry(changed)
		}
		all = append(all, added...)
	}
	c.flushReports()
	return all
}

func (c *conversation) addEntry(e *transcript.Entry) {
	switch e.Kind {
	case transcript.TaskStart, transcript.Fork:
		c.planner = nil
	case transcript.Message:
		c.begun = true
		c.add(messageBlock(e.Text))
	case transcript.Reply:
		c.begun, c.usage = true, e.Reply.Usage
		c.add(replyBlocks(e.Detail, e.Text, false)...)
		if e.Reply.Reason != "" {
			c.add(quietBlock("·", "stops because: "+e.Reply.Reason))
		}
	case transcript.ToolCall:
		call := newCallBlock(e.Call)
		c.add(call.block)
		c.begun, c.calls[e], call.index = true, call, len(c.blocks)-1
	case transcript.FilesChanged:
		diff := newChangesLine(e.Changes)
		c.add(diff.block)
		diff.index, c.diffs = len(c.blocks)-1, append(c.diffs, diff)
	case transcript.StateChange:
		c.movedAt = e.Time
	case transcript.TaskStop:
		c.movedAt = e.Time
		c.add(stopBlocks(e.Move)...)
	case transcript.Checks:
		for _, check := range e.Checks {
			if !check.Passed {
				c.add(failedCheckBlock(check))
			}
		}
	default:
		if note := noteBlock(e); note != nil {
			c.add(note)
		}
	}
}

func (c *conversation) updateEntry(e *transcript.Entry) {
	if e.Kind == transcript.FilesChanged {
		for _, diff := range slices.Backward(c.diffs) {
			if diff.changes == e.Changes {
				diff.block.setText("", label.ChangesLine(e.Changes))
				break
			}
		}
		return
	}
	call := c.calls[e]
	if call.diff == nil && !call.Changes.Empty() {
		call.diff = &inlineDiff{changes: call.Changes, block: call.block, index: call.index}
		c.diffs = append(c.diffs, call.diff)
	}
	c.running, call.executing = nil, false
	switch call.Status {
	case transcript.Running:
		c.running = call
	case transcript.Done:
		delete(c.calls, e)
		if call.Result.Plan != nil {
			c.setPlanner(call)
		}
	}
	call.refresh()
}

// setPlanner folds the plan before, so that only the present one is a checklist.
func (c *conversation) setPlanner(call *callBlock) {
	if c.planner != nil {
		c.planner.planOutdated = true
		c.planner.refresh()
	}
	c.planner = call
}

// add puts blocks in the place of the draft, if there is one.
func (c *conversation) add(blocks ...*block) {
	c.setDraft(engine.Draft{})
	c.blocks = append(c.blocks, blocks...)
}

// addReport holds a report back until the events that it describes have arrived.
func (c *conversation) addReport(report review.Report) {
	c.reports = append(c.reports, report)
	c.flushReports()
}

func (c *conversation) flushReports() {
	for len(c.reports) > 0 && c.reports[0].After <= c.reader.Seq {
		c.add(reportBlock(c.reports[0]))
		c.reports = c.reports[1:]
	}
}

// showLive brings in what is not in the journal yet: the reply being streamed, and the running command's output.
func (c *conversation) showLive(latest engine.Update) {
	c.setDraft(latest.Draft)
	if call := c.running; call != nil {
		call.executing, call.liveOutput, call.block.lines = latest.Task.State == journal.Executing, latest.Output, nil
	}
}

// setDraft gives the reply being streamed the places that it will have once it is in the journal, so that nothing then moves.
func (c *conversation) setDraft(draft engine.Draft) {
	if draft.Text == c.draft.Text && draft.Reasoning == c.draft.Reasoning {
		return
	}
	settled := len(c.blocks) - c.drafted
	drafts := replyBlocks(draft.Reasoning, draft.Text, draft.Text == "")
	if len(drafts) == 2 && c.drafted == 2 && draft.Reasoning == c.draft.Reasoning {
		drafts[0] = c.blocks[settled] // it need not be drawn again
	}
	c.blocks, c.drafted, c.draft = append(c.blocks[:settled], drafts...), len(drafts), draft
}
