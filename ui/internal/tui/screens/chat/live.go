package chat

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"agent/reins/engine"
	"agent/reins/store/journal"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
)

// Pulse is how often a busy chat should be drawn, for its clock.
const Pulse = 250 * time.Millisecond

// Busy reports whether the chat shows a clock.
func (m *Model) Busy() bool {
	return m.latest.Task.State.Active() || m.latest.Activity != ""
}

func (l look) spinner(since time.Time) string {
	frames := []string{"⠋", "⠙", "⠸", "⠴", "⠦", "⠇"}
	return l.theme.Accent.Render(frames[int(max(0, time.Since(since))/Pulse)%len(frames)])
}

// showLive brings in what is not journalled yet: the reply being streamed, and the running command's output.
func (m *Model) showLive() {
	m.transcript.setDraft(m.latest.Draft)
	if c := m.transcript.running; c != nil {
		c.running, c.live, c.entry.lines = m.latest.Task.State == journal.Executing, m.latest.Output, nil
	}
}

// tail is what follows the entries: what the task is doing, and queued messages.
func (m *Model) tail() []string {
	t := m.transcript
	l := t.look
	var lines []string
	paragraph := func(more []string) { lines = slices.Concat(lines, []string{""}, more) }
	if !t.spoken && !m.Busy() {
		paragraph(m.welcome())
	}
	if doing := m.activity(); doing != "" {
		paragraph(marked(l.spinner(t.since)+" ", l.prose(doing, l.theme.Muted)))
	}
	if output := strings.TrimRight(m.latest.Output, "\n"); output != "" && t.running == nil { // a check's
		end := cells.Break(cells.Clean(output), l.width-len(indent))
		lines = append(lines, marked(indent, painted(end[max(0, len(end)-liveOutput):], l.theme.Muted))...)
	}
	for _, text := range t.queued {
		start := cells.Line(text[:min(len(text), 8*l.width)])
		paragraph([]string{label.Spread(l.theme.Muted.Render("› "+start), l.theme.Muted.Render("queued"), l.width)})
	}
	return lines
}

// activity explains the silence, if there is one. A running call does so on its own line.
func (m *Model) activity() string {
	since := m.transcript.since
	if m.latest.Since.After(since) {
		since = m.latest.Since
	}
	clock := " · " + label.Clock(time.Since(since))
	switch state, draft := m.latest.Task.State, m.latest.Draft; {
	case m.latest.Activity != "":
		return m.latest.Activity + clock
	case !state.Active(), state == journal.Waiting, state == journal.Executing && m.transcript.running != nil:
		return ""
	case state == journal.Parsing:
		return "Connecting to the server" + clock
	case state == journal.Reflecting:
		return "Checking the work" + clock
	case state != journal.Planning:
		return "Working" + clock
	case draft.Retry != "":
		return fmt.Sprintf("Trying again in %s (%s): %s", label.Clock(time.Until(draft.RetryAt)+time.Second), interruptKey.Hint("stops"), draft.Retry)
	default:
		return drafting(draft) + clock
	}
}

func drafting(draft engine.Draft) string {
	switch {
	case draft.Queued:
		return "Queued behind another task"
	case draft.Calling != "":
		return "Writing a call to " + cells.Line(draft.Calling)
	case draft.Text != "":
		return "Writing"
	case draft.Reasoning != "":
		return "Thinking"
	case draft.Loading:
		return "Loading the model"
	case draft.Reading == 0:
		return "Waiting for the model"
	case draft.Read > 0:
		return fmt.Sprintf("Reading %s tokens: %d%%", label.Count(draft.Reading), 100*draft.Read/draft.Reading)
	case draft.Mute:
		return fmt.Sprintf("Reading about %s tokens, or writing a call", label.Count(draft.Reading))
	default:
		return fmt.Sprintf("Reading about %s tokens", label.Count(draft.Reading))
	}
}

func (m *Model) welcome() []string {
	l := m.transcript.look
	return marked(indent, slices.Concat(
		l.prose("Ask a question or give a task. The model can read, search and change the files in this folder, and run commands.", l.theme.Muted),
		[]string{""},
		cells.Wrap(label.Hints(l.theme, "/ commands", "@ a file", "! a command of your own"), l.width-len(indent)),
		cells.Wrap(label.Hints(l.theme, hint("console.sessions", "past sessions"), hint("console.tasks", "tasks"), modeKey.Hint("approval mode")), l.width-len(indent)),
	))
}
