package chat

import (
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/ui/internal/tui/widgets/approval"
)

// asking reports whether there is a prompt that this console can answer.
func (m *Model) asking() bool {
	return m.prompt != nil && m.latest.Running
}

// armed reports whether a lone letter would be taken for an answer.
func (m *Model) armed() bool {
	return m.asking() && (m.prompt.Focused || m.input.Empty() && time.Since(m.lastKey) >= approval.Quiet)
}

func (m *Model) promptKey(key tea.KeyMsg, armed bool) (cmd tea.Cmd, taken bool) {
	option := m.prompt.Option(key)
	switch {
	case approval.FocusKey.Matches(key):
		m.prompt.Focused = !m.prompt.Focused
		return nil, true
	case option != "" && armed && m.prompt == m.drawn:
		return m.hold(key, option), true
	case m.prompt.Focused:
		return nil, m.scrollPrompt(key)
	default:
		return nil, false
	}
}

// scrollPrompt handles a key while the prompt has the focus. Typing hands the focus back, so no text is lost.
func (m *Model) scrollPrompt(key tea.KeyMsg) (taken bool) {
	const all = 1 << 20
	m.prompt.Focused = !approval.Types(key)
	switch {
	case approval.UpKey.Matches(key):
		m.prompt.Scroll(-1, 0)
	case approval.DownKey.Matches(key):
		m.prompt.Scroll(1, 0)
	case pageUpKey.Matches(key):
		m.prompt.Scroll(0, -1)
	case pageDownKey.Matches(key):
		m.prompt.Scroll(0, 1)
	case approval.TopKey.Matches(key):
		m.prompt.Scroll(0, -all)
	case approval.EndKey.Matches(key):
		m.prompt.Scroll(0, all)
	default:
		return false
	}
	m.prompt.Focused = true
	return true
}

// heldKey is an answer to one prompt, which may yet prove to be a word's first letter.
type heldKey struct {
	key    tea.KeyMsg
	option approval.Option
	prompt *approval.Prompt
}

func (m *Model) hold(key tea.KeyMsg, option approval.Option) tea.Cmd {
	held := &heldKey{key, option, m.prompt}
	if m.held = held; option == approval.Workspace {
		return nil
	}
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
	case approval.ConfirmKey.Matches(next):
		m.answer()
		return true
	case approval.BackKey.Matches(next):
		taken = m.held.option == approval.Workspace
	default:
		m.input.Update(m.held.key)
		m.held.prompt.Focused = false
	}
	m.held = nil
	return taken
}

func (m *Model) answer() {
	if m.held.prompt == m.prompt {
		m.reply(m.prompt.Choose(m.held.option))
	}
	m.held = nil
}

func (m *Model) reply(answer engine.Answer, done bool) {
	if done {
		m.Session.Answer(m.prompt.Call, answer)
		m.prompt = nil
		m.transcript.follow()
	}
}

// writing reports whether the keys go to a command that is being edited, or to the reason for a denial.
func (m *Model) writing() bool {
	return m.asking() && m.prompt.Box != nil
}

func (m *Model) boxKey(key tea.KeyMsg) tea.Cmd {
	switch {
	case approval.BackKey.Matches(key):
		m.prompt.Box = nil
	case !approval.ConfirmKey.Matches(key):
		return m.prompt.Box.Update(key)
	default:
		m.reply(m.prompt.Submit())
	}
	return nil
}
