package console

import (
	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/store/journal"
)

const wheelLines = 3

func (m *model) key(key tea.KeyMsg) tea.Cmd {
	m.trouble = ""
	switch {
	case key.Type == tea.KeyCtrlC && m.chat.Typing():
		if m.screen == chatScreen {
			m.chat.Clear()
		}
		m.backToChat() // from a list, it first shows the draft that quitting would lose
	case key.Type == tea.KeyCtrlC, key.Type == tea.KeyCtrlD && !m.chat.Typing():
		return tea.Quit
	case m.tooSmall(): // what cannot be seen takes no keys
	case key.Type == tea.KeyCtrlZ:
		return tea.Suspend
	case key.Type == tea.KeyCtrlN:
		return m.newSession()
	case key.Type == tea.KeyCtrlT && m.screen != dashboardScreen:
		return m.showDashboard()
	case key.Type == tea.KeyCtrlO && m.screen != sessionsScreen:
		return m.showSessions()
	case m.screen == chatScreen:
		return m.chatKey(key)
	case m.screen == guestScreen:
		cmd, closed := m.guest.Key(key)
		if closed {
			m.backToChat()
		}
		return cmd
	case m.screen == helpScreen:
		return m.helpKey(key)
	case key.Type == tea.KeyEsc, key.Type == tea.KeyCtrlT, key.Type == tea.KeyCtrlO:
		m.backToChat()
	case m.screen == dashboardScreen:
		return m.dashboardKey(key)
	default:
		return m.sessionsKey(key)
	}
	return nil
}

func (m *model) chatKey(key tea.KeyMsg) tea.Cmd {
	if letter(key) == "?" && !m.chat.Typing() {
		m.screen = helpScreen
		return nil
	}
	return m.chat.Key(key)
}

// helpKey closes the help. If the user types on, the question mark was the start of a message.
func (m *model) helpKey(key tea.KeyMsg) tea.Cmd {
	m.backToChat()
	if key.Type != tea.KeyRunes && key.Type != tea.KeySpace || letter(key) == "?" {
		return nil
	}
	return tea.Batch(m.chat.Key(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("?")}), m.chat.Key(key))
}

func (m *model) dashboardKey(key tea.KeyMsg) tea.Cmd {
	task, found := m.dashboard.Selected()
	unfinished := task.State.Active() || task.State == journal.Paused
	confirmed := m.dashboard.Cancelling == task.Task
	m.dashboard.Cancelling = ""
	switch {
	case key.Type == tea.KeyEnter && found:
		return m.open(task)
	case letter(key) == "p" && task.State.Active():
		return m.steer(task, pause)
	case letter(key) == "p" && unfinished:
		return m.steer(task, resume)
	case letter(key) == "x" && unfinished && confirmed:
		return m.steer(task, (*engine.Session).Cancel)
	case letter(key) == "x" && unfinished:
		m.dashboard.Cancelling = task.Task
	}
	m.dashboard.Navigate(key.Type)
	return nil
}

func (m *model) sessionsKey(key tea.KeyMsg) tea.Cmd {
	if row, found := m.sessions.Selected(); found && key.Type == tea.KeyEnter {
		return m.open(row)
	}
	m.sessions.Edit(key)
	return nil
}

func (m *model) wheel(button tea.MouseButton) {
	arrow, lines := tea.KeyUp, -wheelLines
	if button == tea.MouseButtonWheelDown {
		arrow, lines = tea.KeyDown, wheelLines
	} else if button != tea.MouseButtonWheelUp {
		return
	}
	switch m.screen {
	case dashboardScreen:
		m.dashboard.Navigate(arrow)
	case sessionsScreen:
		m.sessions.Navigate(arrow)
	default:
		m.chat.Scroll(lines)
	}
}

// letter is what a key typed, or nothing for a paste or a special key.
func letter(key tea.KeyMsg) string {
	if key.Type != tea.KeyRunes || key.Paste || key.Alt {
		return ""
	}
	return string(key.Runes)
}
