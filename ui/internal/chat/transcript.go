package chat

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"agent/reins/store/journal"
	"agent/reins/themes"
	"agent/reins/ui/internal/markdown"
)

// transcript turns a session's events into entries, the same way for a live session and a reopened one.
type transcript struct {
	look    look
	entries []*entry
	calls   map[string]*call // those without a result yet
	queued  []string
	since   time.Time     // when the task came to its present state
	usage   journal.Usage // of the last reply
	spoken  bool

	tail   []string  // what follows the entries: the reply being streamed, and the like
	height int       // of the last view
	top    *position // where the user has scrolled to; nil follows the end
}

func newTranscript(theme *themes.Theme) *transcript {
	return &transcript{look: look{theme: theme, markdown: markdown.New(theme)}, calls: map[string]*call{}}
}

func (t *transcript) apply(event journal.Event) {
	switch body := event.Body.(type) {
	case journal.Queued:
		t.queued = append(t.queued, body.Text)
	case journal.Message:
		if len(t.queued) > 0 && t.queued[0] == body.Text {
			t.queued = t.queued[1:]
		}
		t.spoken = true
		t.add(messageEntry(body.Text))
	case journal.Reply:
		t.reply(body)
	case journal.Asked:
		t.updateCall(event.Call, func(c *call) { c.action = body.Action })
	case journal.Decided:
		t.updateCall(event.Call, func(c *call) { c.action = body.Action })
	case journal.Intent:
		t.updateCall(event.Call, func(c *call) { c.action = body.Action })
	case journal.Result:
		t.updateCall(event.Call, func(c *call) { c.result = &body })
		delete(t.calls, event.Call)
	case journal.Notice:
		t.add(noticeEntry(body.Text))
	case journal.Moved:
		t.since = event.Time
		if !body.To.Active() {
			t.stop(body)
		}
	case journal.Hint:
		if body.Note != "" {
			t.add(hintEntry(body))
		}
	case journal.Checked:
		for _, check := range body.Checks {
			if !check.Passed {
				t.add(failedCheckEntry(check))
			}
		}
	case journal.Compacted:
		t.add(compactedEntry(body))
	case journal.Remembered:
		t.add(rememberedEntry(body))
	case journal.Escalated:
		t.add(noticeEntry(fmt.Sprintf("%s takes over: %s", body.Model, body.Why)))
	}
}

func (t *transcript) stop(moved journal.Moved) {
	if moved.Detail != "" {
		t.add(endingEntry(moved))
	} else if moved.Evidence != nil {
		t.add(evidenceEntry(*moved.Evidence))
	}
	if moved.To == journal.Cancelled {
		for _, text := range t.queued {
			t.add(noticeEntry("Not sent (↑ brings it back): " + text))
		}
		t.queued = nil
	}
}

func (t *transcript) reply(reply journal.Reply) {
	if !reply.Staged {
		t.usage = reply.Usage
	}
	if strings.TrimSpace(reply.Reasoning) != "" {
		t.add(reasoningEntry(reply.Reasoning))
	}
	if strings.TrimSpace(reply.Text) != "" {
		t.add(answerEntry(reply.Text))
	}
	for _, made := range reply.Calls {
		c := &call{action: journal.Action{Tool: made.Name}, repairs: made.Repairs}
		c.entry = &entry{draw: c.draw, tight: true}
		t.calls[made.ID] = c
		t.add(c.entry)
	}
}

func (t *transcript) updateCall(id string, change func(*call)) {
	if c := t.calls[id]; c != nil {
		change(c)
		c.entry.lines = nil
	}
}

// add puts a blank line before the entry, unless both it and the one before are tight.
func (t *transcript) add(e *entry) {
	last := len(t.entries) - 1
	e.spaced = last >= 0 && !e.attached && (!e.tight || !t.entries[last].tight)
	t.entries = append(t.entries, e)
}

func (t *transcript) setWidth(width int) {
	if width != t.look.width {
		t.look.width = width
		t.redraw()
	}
}

func (t *transcript) toggleDetail() {
	t.look.detail = !t.look.detail
	t.redraw()
}

func (t *transcript) redraw() {
	for _, e := range t.entries {
		e.lines = nil
	}
}

// lines returns entry i, or the tail after the last. An entry is drawn only once it comes into view.
func (t *transcript) lines(i int) []string {
	if i == len(t.entries) {
		return t.tail
	}
	e := t.entries[i]
	if e.lines == nil {
		e.lines = e.draw(t.look)
		if e.spaced {
			e.lines = slices.Concat([]string{""}, e.lines)
		}
	}
	return e.lines
}
