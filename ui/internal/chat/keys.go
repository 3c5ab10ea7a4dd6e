package chat

import (
	"fmt"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
)

// Key handles a key that the console has no use for.
func (m *Model) Key(key tea.KeyMsg) tea.Cmd {
	armed, warned := m.armed(), strings.HasSuffix(m.trouble, sendAnyway)
	m.lastKey, m.trouble = time.Now(), ""
	if m.settleHeld(key) {
		return nil
	}
	if cmd, taken := m.viewKey(key); taken {
		return cmd
	}
	if key.Type == tea.KeyShiftTab {
		return m.nextMode()
	}
	m.settleMode()
	if m.writing() {
		return m.boxKey(key, warned)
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
		if !warned && m.warnOfSecret(text) {
			return nil
		}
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

const sendAnyway = "It would go to the model's server and be saved with the session. Enter again sends it."

// warnOfSecret holds back a text that seems to hold a key. The warning, like any trouble, lasts until the next key.
func (m *Model) warnOfSecret(text string) (warned bool) {
	kind := engine.SecretIn(text)
	if kind != "" {
		m.trouble = fmt.Sprintf("This seems to hold a secret (%s). %s", kind, sendAnyway)
	}
	return kind != ""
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
	return !m.input.Empty() || m.held != nil || m.writing() || m.browsing()
}

// Clear empties the input, or gives up what was being written at a prompt.
func (m *Model) Clear() {
	if m.browsing() {
		m.stopBrowsing()
	} else if m.writing() {
		m.prompt.Box = nil
	} else {
		m.input.Reset()
	}
	m.held, m.lastKey, m.trouble = nil, time.Now(), ""
}
