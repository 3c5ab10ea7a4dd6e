package chat

import (
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/ui/internal/approval"
)

// Key handles a key that the console has no use for.
func (m *Model) Key(key tea.KeyMsg) tea.Cmd {
	armed := m.armed()
	m.lastKey, m.trouble = time.Now(), ""
	if m.settleHeld(key) {
		return nil
	}
	if m.asking() {
		if cmd, taken := m.promptKey(key, armed); taken {
			return cmd
		}
	}
	switch {
	case key.Type == tea.KeyEsc:
		m.Session.Pause()
		m.transcript.follow()
	case key.Type == tea.KeyEnter && !key.Alt:
		text := m.input.Value()
		m.input.Reset()
		return m.Send(text)
	case key.Type == tea.KeyShiftTab:
		modes := engine.ApprovalModes()
		m.Session.SetApproval(modes[(slices.Index(modes, m.Session.Approval())+1)%len(modes)])
	case key.Type == tea.KeyCtrlR:
		m.transcript.toggleDetail()
	case key.Type == tea.KeyPgUp:
		m.transcript.scroll(0, -1)
	case key.Type == tea.KeyPgDown:
		m.transcript.scroll(0, 1)
	case key.Type != tea.KeyTab:
		return m.input.Update(key)
	}
	return nil
}

// Enter notes that a key has just brought this chat to the screen, so that the next one cannot answer by accident.
func (m *Model) Enter() {
	m.lastKey = time.Now()
	if m.prompt != nil {
		m.prompt.Focused = false
	}
}

// Scroll moves the conversation, or the approval if it has the focus.
func (m *Model) Scroll(lines int) {
	if m.asking() && m.prompt.Focused {
		m.prompt.Scroll(lines, 0)
	} else {
		m.transcript.scroll(lines, 0)
	}
}

// Typing reports whether the input holds anything.
func (m *Model) Typing() bool {
	return !m.input.Empty() || m.held != nil
}

// Clear empties the input.
func (m *Model) Clear() {
	m.input.Reset()
	m.held, m.lastKey = nil, time.Now()
}

// asking reports whether there is a prompt that this console can answer.
func (m *Model) asking() bool {
	return m.prompt != nil && m.latest.Running
}

// armed reports whether a lone y or n would be taken for an answer.
func (m *Model) armed() bool {
	return m.asking() && (m.prompt.Focused || m.input.Empty() && time.Since(m.lastKey) >= approval.Quiet)
}

func (m *Model) promptKey(key tea.KeyMsg, armed bool) (cmd tea.Cmd, taken bool) {
	approve, isAnswer := approval.Answer(key)
	switch {
	case key.Type == tea.KeyTab:
		m.prompt.Focused = !m.prompt.Focused
	case isAnswer && m.prompt.Focused:
		m.answer(approve)
	case isAnswer && armed:
		return m.hold(key), true
	case m.prompt.Focused:
		return nil, m.scrollPrompt(key)
	default:
		return nil, false
	}
	return nil, true
}

// scrollPrompt handles a key while the prompt has the focus. Typing hands the focus back, so no text is lost.
func (m *Model) scrollPrompt(key tea.KeyMsg) (taken bool) {
	const all = 1 << 20
	by, scrolls := map[tea.KeyType]struct{ lines, pages int }{
		tea.KeyUp: {-1, 0}, tea.KeyDown: {1, 0},
		tea.KeyPgUp: {0, -1}, tea.KeyPgDown: {0, 1},
		tea.KeyHome: {0, -all}, tea.KeyEnd: {0, all},
	}[key.Type]
	m.prompt.Scroll(by.lines, by.pages)
	m.prompt.Focused = !approval.Types(key)
	return scrolls
}

// hold takes the key as the answer unless more typing follows.
func (m *Model) hold(key tea.KeyMsg) tea.Cmd {
	held, prompt := &key, m.prompt
	m.held = held
	return tea.Tick(approval.Hold, func(time.Time) tea.Msg {
		return Msg{func() tea.Cmd {
			if m.held == held {
				m.held = nil
				if m.prompt == prompt {
					approve, _ := approval.Answer(key)
					m.answer(approve)
				}
			}
			return nil
		}}
	})
}

// settleHeld lets the key after a held answer decide: typing makes it text, Esc drops it, and Enter need not be sent.
func (m *Model) settleHeld(next tea.KeyMsg) (taken bool) {
	switch {
	case m.held == nil:
	case approval.Types(next) || next.Type == tea.KeyCtrlJ:
		m.input.Update(*m.held)
		m.held = nil
	case next.Type == tea.KeyEsc:
		m.held = nil
	case next.Type == tea.KeyEnter:
		return true
	}
	return false
}

func (m *Model) answer(approve bool) {
	m.Session.Answer(m.prompt.Call, approve)
	m.prompt = nil
	m.transcript.follow()
}
