package chat

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"agent/reins/store/journal"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
)

// Pulse is how often a chat whose task is under way should be drawn, for its clock.
const Pulse = 250 * time.Millisecond

const (
	liveReasoning = 3    // lines
	liveOutput    = 6    // lines
	reasoningEnd  = 2048 // bytes: more than those lines hold
)

var spinner = []string{"⠋", "⠙", "⠸", "⠴", "⠦", "⠇"}

// tail is what follows the journalled entries: the reply being streamed, what the task is doing, and queued messages.
func (m *Model) tail() []string {
	l, draft := m.transcript.look, m.latest.Draft
	var lines []string
	paragraph := func(more []string) {
		if len(more) > 0 {
			lines = slices.Concat(lines, []string{""}, more)
		}
	}
	if !m.transcript.spoken {
		paragraph(m.welcome())
	}
	if draft.Text != "" {
		paragraph(l.answer(draft.Text))
	} else if thought := strings.TrimSpace(draft.Reasoning); thought != "" {
		end := l.prose(strings.ToValidUTF8(thought[max(0, len(thought)-reasoningEnd):], ""), l.theme.Muted.Italic(true))
		paragraph(marked(indent, end[max(0, len(end)-liveReasoning):]))
	}
	if output := strings.TrimRight(m.latest.Output, "\n"); output != "" {
		end := l.narrower().prose(output, l.theme.Muted)
		lines = append(lines, marked(indent+indent, end[max(0, len(end)-liveOutput):])...)
	}
	if doing := m.activity(); doing != "" {
		elapsed := time.Since(m.transcript.since)
		mark := l.theme.Accent.Render(spinner[int(max(0, elapsed)/Pulse)%len(spinner)] + " ")
		paragraph(marked(mark, l.prose(doing+" · "+label.Clock(elapsed), l.theme.Muted)))
	}
	for _, text := range m.transcript.queued {
		paragraph([]string{label.Spread(l.theme.Muted.Render("› "+cells.Line(text)), l.theme.Muted.Render("queued"), l.width)})
	}
	return lines
}

// activity explains the silence, if there is one.
func (m *Model) activity() string {
	switch state, draft := m.latest.Task.State, m.latest.Draft; {
	case m.latest.Chore != "":
		return m.latest.Chore
	case !state.Active() || state == journal.Waiting:
		return ""
	case state == journal.Parsing:
		return "Connecting to the server"
	case state == journal.Reflecting:
		return "Checking the work"
	case state != journal.Planning:
		return "Running"
	case draft.Retry != "":
		return fmt.Sprintf("Trying again in %s: %s", label.Clock(time.Until(draft.RetryAt)+time.Second), draft.Retry)
	case draft.Queued:
		return "Queued behind another task"
	case draft.Calling != "":
		return "Writing a call to " + cells.Line(draft.Calling)
	case draft.Text != "":
		return "Writing"
	case draft.Reasoning != "":
		return "Thinking"
	default:
		return "Waiting for the model"
	}
}

func (m *Model) welcome() []string {
	l := m.transcript.look
	return marked(indent, slices.Concat(
		l.prose("Ask a question or give a task. The model can read, search and change the files in this folder, and run commands.", l.theme.Muted),
		[]string{""},
		cells.Wrap(label.Hints(l.theme, "ctrl+o past sessions", "ctrl+t tasks", "shift+tab approval mode"), l.width-len(indent)),
	))
}
