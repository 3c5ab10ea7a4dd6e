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
	quitKey     = keys.New("console.quit", "stop the task; then clear the input; then quit", "ctrl+c")
	endKey      = keys.New("console.end", "quit, with nothing typed", "ctrl+d")
	suspendKey  = keys.New("console.suspend", "suspend reins and its tasks, until the shell's fg", "ctrl+z")
)

// key acts on the console's own keys, and passes any other to the top screen or the chat.
func (m *model) key(key tea.KeyMsg) tea.Cmd {
	current, openedHelp := m.chats.current, m.openedHelp
	m.errorText, m.openedHelp, m.notifier.lastKey = "", nil, time.Now()
	if !quitKey.Matches(key) && !m.stack.shows(screen.Quit) {
		m.stopped = nil
	}
	switch request := shortcutFor(key); {
	case quitKey.Matches(key) && m.stopped == nil && m.stack.top() == nil && current.Session.Now().Running && !current.Answering():
		m.stopped = current
		return current.Interrupt()
	case quitKey.Matches(key):
		return m.clearOrQuit()
	case endKey.Matches(key) && !current.Typing() && !m.writingTask():
		return m.quit()
	case m.tooSmall(): // what cannot be seen takes no keys
	case suspendKey.Matches(key):
		return tea.Suspend
	case request != noRequest && m.stack.shows(request):
		m.keepScreens(max(len(m.stack)-1, m.baseScreens()))
	case request != noRequest:
		return m.handleRequest(request)
	case openedHelp != nil && keys.IsText(key): // the "?" was the start of a message, unless a second one closes the help
		if m.keepScreens(0); !helpKey.Matches(key) {
			return tea.Batch(current.Key(*openedHelp), current.Key(key))
		}
	case m.stack.top() != nil:
		return m.screenKey(key)
	case helpKey.Matches(key) && !keys.IsText(key):
		return m.handleRequest(screen.Help)
	case helpKey.Matches(key) && !current.Typing():
		m.openedHelp = &key
		return m.handleRequest(screen.Help)
	default:
		return current.Key(key)
	}
	return nil
}

func (m *model) screenKey(key tea.KeyMsg) tea.Cmd {
	below := len(m.stack) - 1
	cmd, closed := m.stack.top().Key(key)
	if closed {
		m.keepScreens(below)
	}
	return cmd
}

func (m *model) writingTask() bool {
	return m.stack.shows(screen.Tasks) && m.dashboard.Typing()
}

func (m *model) clearOrQuit() tea.Cmd {
	switch {
	case m.writingTask():
		m.dashboard.Clear()
	case !m.chats.current.Typing(), m.stack.shows(screen.Quit):
		return m.quit()
	case m.stack.top() != nil: // first show the draft that quitting would lose
		m.keepScreens(0)
	default:
		m.chats.current.Clear()
	}
	return nil
}

func (m *model) mouse(button tea.MouseButton) tea.Cmd {
	const wheelLines = 3
	key, lines := keys.WheelUp, -wheelLines
	if button == tea.MouseButtonWheelDown {
		key, lines = keys.WheelDown, wheelLines
	} else if button != tea.MouseButtonWheelUp {
		return nil
	}
	if m.stack.top() != nil {
		return m.screenKey(tea.KeyMsg{Type: key})
	}
	return m.chats.current.Scroll(lines)
}
