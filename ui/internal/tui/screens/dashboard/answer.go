package dashboard

import (
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/store/journal"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/screen"
	"agent/reins/ui/internal/tui/widgets/approval"
)

// question is the selected task's open approval. Selecting the task again makes a new one.
type question struct {
	prompt *approval.Prompt
	task   journal.Summary
	seq    int       // of its event, as one call can ask twice
	since  time.Time // from when it has shown as it does now
	whole  bool      // in the last frame
}

// heldAnswer is a key that may yet prove to be a word's first letter.
type heldAnswer struct {
	question *question
	yes      bool
}

func (m *Model) settleQuestion() {
	switch task, asked := m.Selected(), m.story.asked; {
	case asked == nil || task.State != journal.Waiting:
		m.question = nil
	case m.question == nil || m.question.task.Task != task.Task || m.question.seq != asked.Seq:
		body := asked.Asked
		body.Always = nil // only the chat offers it
		m.question = &question{prompt: approval.New(m.theme, asked.Call, body), task: task, seq: asked.Seq, since: time.Now()}
	}
}

// rested reports whether neither the keyboard nor the question has moved of late.
func (m *Model) rested() bool {
	return m.question != nil && min(time.Since(m.lastKey), time.Since(m.question.since)) >= approval.Quiet
}

// wake has the screen drawn again once the question will take an answer.
func (m *Model) wake() tea.Cmd {
	if m.question == nil || m.rested() || m.waking {
		return nil
	}
	m.waking = true
	return after(approval.Quiet/4, func() tea.Cmd {
		m.waking = false
		return m.wake()
	})
}

func after(wait time.Duration, then screen.News) tea.Cmd {
	return tea.Tick(wait, func(time.Time) tea.Msg { return then })
}

func (m *Model) hold(yes, rested bool) tea.Cmd {
	switch {
	case m.question == nil:
	case m.elsewhere(m.question.task):
		m.say("", errElsewhere)
	case rested && (m.question.whole || !yes):
		held := &heldAnswer{m.question, yes}
		m.held = held
		return after(approval.Hold, func() tea.Cmd {
			if m.held == held {
				m.answer()
			}
			return nil
		})
	}
	return nil
}

// settleHeld lets the next key decide: Enter confirms the answer, and any other drops it.
func (m *Model) settleHeld(next tea.KeyMsg) {
	if openKey.Matches(next) {
		m.answer()
	}
	m.held = nil
}

// answer looks at the running session first, since the store may lag behind it.
func (m *Model) answer() {
	q, yes := m.held.question, m.held.yes
	m.held = nil
	session, events := m.live(q.task)
	isAsked := func(event journal.Event) bool {
		_, is := event.Body.(journal.Asked)
		return is
	}
	if q != m.question || yes && !q.whole || len(events) < q.seq || slices.ContainsFunc(events[q.seq:], isAsked) {
		return
	}
	choice := engine.No
	if yes {
		choice = engine.Yes
	}
	session.Answer(q.prompt.Call, engine.Answer{Choice: choice})
	m.story.asked, m.question = nil, nil
}

// questionLines returns at most room lines, and notes whether they are all of the question.
func (m *Model) questionLines(width, room int) []string {
	q := m.question
	lines := q.prompt.View(width, room+1, m.questionHints())
	if whole := len(lines) <= room; whole != q.whole {
		q.whole, q.since = whole, time.Now()
		lines = q.prompt.View(width, room+1, m.questionHints())
	}
	if q.whole {
		return lines
	}
	more := m.theme.Warning.Render("┃ … too long to approve here   ") + label.Hints(m.theme, openKey.Hint("read it all"))
	if m.mayAnswer() {
		more += "   " + label.Hints(m.theme, noKey.Hint("no"))
	}
	return append(lines[:max(0, room-1)], more)
}

func (m *Model) mayAnswer() bool {
	return m.mode == browsing && m.rested() && !m.elsewhere(m.question.task)
}

func (m *Model) questionHints() string {
	switch {
	case m.elsewhere(m.question.task):
		return m.theme.Muted.Render("Answer in the terminal that runs this task")
	case m.held != nil && m.held.yes:
		return m.question.prompt.Echo(approval.Yes)
	case m.held != nil:
		return m.question.prompt.Echo(approval.No)
	case m.mayAnswer():
		return label.Hints(m.theme, yesKey.Hint("yes"), noKey.Hint("no"), openKey.Hint("more choices"))
	default:
		return m.theme.Muted.Render("…")
	}
}
