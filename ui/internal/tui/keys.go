package tui

import (
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/ui/internal/tui/keys"
	"agent/reins/ui/internal/tui/screen"
)

var (
	tasksKey    = keys.New("console.tasks", "every task on this machine, live", "ctrl+t")
	sessionsKey = keys.New("console.sessions", "past sessions", "ctrl+o")
	statsKey    = keys.New("console.stats", "tasks, tokens, speed and tool success, as charts", "f3")
	newKey      = keys.New("console.new", "start a session beside this one", "ctrl+n")
	helpKey     = keys.New("console.help", "this help, when you are not typing", "?", "f1")
	quitKey     = keys.New("console.quit", "clear the input; then quit, which pauses running tasks", "ctrl+c")
	endKey      = keys.New("console.end", "quit, with nothing typed", "ctrl+d")
	suspendKey  = keys.New("console.suspend", "suspend reins and its tasks, until the shell's fg", "ctrl+z")
)

func (m *model) key(key tea.KeyMsg) tea.Cmd {
	question := m.question
	m.trouble, m.question, m.lastKey = "", nil, time.Now()
	switch top := m.top(); {
	case quitKey.Matches(key):
		return m.clearOrQuit()
	case endKey.Matches(key) && !m.chat.Typing() && !m.writingTask():
		return tea.Quit
	case m.tooSmall(): // what cannot be seen takes no keys
	case suspendKey.Matches(key):
		return tea.Suspend
	case newKey.Matches(key):
		return m.newSession()
	case top != nil && (tasksKey.Matches(key) && top == m.dashboard || sessionsKey.Matches(key) && top == m.browser):
		m.dismiss()
	case tasksKey.Matches(key):
		return m.showDashboard()
	case sessionsKey.Matches(key):
		return m.showSessions()
	case statsKey.Matches(key):
		return m.showStats()
	case question != nil && isText(key):
		return m.typeOn(*question, key)
	case top != nil:
		return m.screenKey(key)
	case helpKey.Matches(key) && !isText(key):
		return m.grant(screen.Help)
	case helpKey.Matches(key) && !m.chat.Typing():
		m.question = &key
		return m.grant(screen.Help)
	default:
		return m.chat.Key(key)
	}
	return nil
}

func (m *model) screenKey(key tea.KeyMsg) tea.Cmd {
	below := len(m.screens) - 1
	cmd, closed := m.top().Key(key)
	if closed {
		m.keep(below)
	}
	return cmd
}

func (m *model) writingTask() bool {
	return m.dashboard != nil && m.top() == m.dashboard && m.dashboard.Typing()
}

func (m *model) clearOrQuit() tea.Cmd {
	switch {
	case m.writingTask():
		m.dashboard.Clear()
	case !m.chat.Typing():
		return tea.Quit
	case m.top() != nil: // first show the draft that quitting would lose
		m.keep(0)
	default:
		m.chat.Clear()
	}
	return nil
}

// typeOn closes the help, since the character that opened it has proved to be the start of a message.
func (m *model) typeOn(first, next tea.KeyMsg) tea.Cmd {
	m.keep(0)
	if helpKey.Matches(next) {
		return nil
	}
	return tea.Batch(m.chat.Key(first), m.chat.Key(next))
}

func isText(key tea.KeyMsg) bool {
	return !key.Alt && (key.Type == tea.KeyRunes || key.Type == tea.KeySpace)
}
