package chat

import (
	"time"

	tea "github.com/charmbracelet/bubbletea"
)

// Key handles a key that the console has no use for.
func (m *Model) Key(key tea.KeyMsg) tea.Cmd {
	armed := m.armed()
	m.lastKey, m.trouble = time.Now(), ""
	if m.settleHeld(key) {
		return nil
	}
	if key.Type == tea.KeyShiftTab {
		return m.nextMode()
	}
	m.settleMode()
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
		if cmd, isCommand := m.command(text); isCommand {
			return cmd
		}
		return m.Send(text)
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
