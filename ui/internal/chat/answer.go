package chat

import (
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/ui/internal/approval"
)

// asking reports whether there is a prompt that this console can answer.
func (m *Model) asking() bool {
	return m.prompt != nil && m.latest.Running
}

// armed reports whether a lone y or n would be taken for an answer.
func (m *Model) armed() bool {
	return m.asking() && (m.prompt.Focused || m.input.Empty() && time.Since(m.lastKey) >= approval.Quiet)
}

func (m *Model) promptKey(key tea.KeyMsg, armed bool) (cmd tea.Cmd, taken bool) {
	_, isAnswer := approval.Answer(key)
	switch {
	case key.Type == tea.KeyTab:
		m.prompt.Focused = !m.prompt.Focused
		return nil, true
	case isAnswer && armed && m.prompt == m.drawn:
		return m.hold(key), true
	case m.prompt.Focused:
		return nil, m.scrollPrompt(key)
	default:
		return nil, false
	}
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

// heldKey is an answer to one prompt, which may yet prove to be a word's first letter.
type heldKey struct {
	key    tea.KeyMsg
	prompt *approval.Prompt
}

func (m *Model) hold(key tea.KeyMsg) tea.Cmd {
	held := &heldKey{key, m.prompt}
	m.held = held
	return after(approval.Hold, func() {
		if m.held == held {
			m.answer()
		}
	})
}

// settleHeld lets the key after a held answer decide. Enter confirms it, Esc drops it, and any other makes it text.
func (m *Model) settleHeld(next tea.KeyMsg) (taken bool) {
	switch {
	case m.held == nil:
	case next.Type == tea.KeyEnter && !next.Alt:
		m.answer()
		return true
	case next.Type != tea.KeyEsc:
		m.input.Update(m.held.key)
		m.held.prompt.Focused = false
	}
	m.held = nil
	return false
}

func (m *Model) answer() {
	if m.held.prompt == m.prompt {
		approve, _ := approval.Answer(m.held.key)
		m.Session.Answer(m.prompt.Call, approve)
		m.prompt = nil
		m.transcript.follow()
	}
	m.held = nil
}
