package tui

import (
	"errors"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/ui/internal/tui/keys"
	"agent/reins/ui/internal/tui/screen"
	"agent/reins/ui/internal/tui/screens/chat"
	"agent/reins/ui/internal/tui/screens/dashboard"
	"agent/reins/ui/internal/tui/screens/help"
	"agent/reins/ui/internal/tui/screens/memories"
	"agent/reins/ui/internal/tui/screens/review"
	"agent/reins/ui/internal/tui/screens/sessions"
	"agent/reins/ui/internal/tui/screens/stats"
	"agent/reins/ui/internal/tui/screens/themepicker"
)

// shortcuts are the keys that make a request from anywhere. The key that opened a screen also closes it.
var shortcuts = [...]struct {
	key     *keys.Binding
	request screen.Request
}{
	{newKey, screen.NewSession},
	{tasksKey, screen.Tasks},
	{sessionsKey, screen.Sessions},
	{statsKey, screen.Stats},
}

func shortcutFor(key tea.KeyMsg) screen.Request {
	for _, shortcut := range shortcuts {
		if shortcut.key.Matches(key) {
			return shortcut.request
		}
	}
	return noRequest
}

// handleRequest is where each of the root's screens is built, and given what it needs of the console. A new screen is a new case.
func (m *model) handleRequest(request screen.Request) tea.Cmd {
	o, task := m.options, m.chats.current.Task()
	var show screen.Show
	switch request {
	case screen.Tasks:
		if m.stack.startsWith(screen.Tasks) {
			m.keepScreens(1)
			return nil
		}
		if m.keepScreens(0); m.dashboard == nil {
			m.dashboard = dashboard.New(m.ctx, o.Theme, dashboard.Host{
				History: o.History, Worktrees: o.Worktrees, Workspace: o.Workspace, Alone: o.Dashboard,
				New: m.engine.NewSession, Open: o.Open, Borrow: o.Borrow, CarryOn: o.CarryOn,
				InChat: m.chats.session, AddChat: m.chats.add, ShowChat: m.showChat, Notify: m.notify,
			})
		}
		show = screen.Show{Screen: m.dashboard, Load: m.dashboard.Open()}
	case screen.Sessions:
		m.keepScreens(m.baseScreens())
		show = sessions.Browse(o.Theme, sessions.Host{
			History: o.History, Worktrees: o.Worktrees, Workspace: o.Workspace, Current: task.Session,
			Open: o.Open, ShowChat: m.showChat, Key: m.key, Removed: m.removeChat,
		})
	case screen.Stats:
		figures := stats.New(o.Theme, stats.Host{History: o.History, Worktrees: o.Worktrees, Workspace: task.Workspace, Now: time.Now})
		show = screen.Show{Screen: figures, Load: figures.Load()}
	case screen.Memory:
		facts := memories.New(o.Theme, m.engine.Memory(task.Workspace))
		show = screen.Show{Screen: facts, Load: facts.Load()}
	case screen.Themes:
		show.Screen = themepicker.New(o.Theme)
	case screen.Help:
		first := "console"
		if m.stack.startsWith(screen.Tasks) {
			first = "dashboard"
		}
		show.Screen = help.New(o.Theme, first)
	case screen.NewSession: // at once, in Update, because the keys that follow belong to the new chat
		return m.withNewSession(m.showChat)
	case screen.Quit:
		return m.quit()
	}
	return m.stack.push(show, request)
}

// keepScreens closes all but the first n screens.
func (m *model) keepScreens(n int) {
	m.stack.keep(n)
	m.chats.current.Enter()
}

// baseScreens is 1 while `reins dashboard` shows its dashboard, which no shortcut closes, and 0 otherwise.
func (m *model) baseScreens() int {
	if m.options.Dashboard && m.stack.startsWith(screen.Tasks) {
		return 1
	}
	return 0
}

// newChat builds a chat, and gives it what it needs of the console.
func (m *model) newChat(session engine.Session, notices []string) *chat.Model {
	c := chat.New(m.ctx, m.options.Theme, session, notices)
	c.ShowReasoning(m.options.Reasoning)
	c.Deleted = func() bool {
		_, err := m.options.History.Session(session.ID())
		return errors.Is(err, engine.ErrNoSession)
	}
	c.Review = review.Host{
		Theme: m.options.Theme, Session: session,
		Open: func(id string) (engine.Session, error) {
			row, err := m.options.History.Session(id)
			if err != nil {
				return nil, err
			}
			return m.options.Open(row)
		},
		Close: func(s screen.Screen) {
			if i := m.stack.index(s); i >= 0 {
				m.keepScreens(i)
			}
		},
		Tell: func(report review.Report) tea.Cmd { return m.deliver(c, report) },
	}
	return c
}

// deliver hands over the report of an undo or a rewind. If that leads to another session, the console follows,
// unless the user has gone to another chat meanwhile.
func (m *model) deliver(from *chat.Model, report review.Report) (cmd tea.Cmd) {
	switch {
	case report.MoveTo == nil:
		from.Report(report)
		return nil
	case from == m.chats.current:
		cmd = m.showChat(report.MoveTo)
	default:
		cmd = m.chats.add(report.MoveTo)
	}
	m.chats.find(report.MoveTo.ID()).Report(report)
	return cmd
}

// showChat brings a session's chat to the screen.
func (m *model) showChat(session engine.Session) tea.Cmd {
	follow := m.chats.switchTo(session)
	m.keepScreens(0)
	return follow
}

// removeChat forgets a deleted session's chat, and leaves the screens as they are.
func (m *model) removeChat(session string) (cmd tea.Cmd) {
	gone := m.chats.find(session)
	if gone == m.chats.current {
		cmd = m.withNewSession(m.chats.switchTo)
	}
	m.chats.remove(gone)
	return cmd
}

func (m *model) withNewSession(use func(engine.Session) tea.Cmd) tea.Cmd {
	session, err := m.engine.NewSession(m.options.Workspace)
	if err != nil {
		m.errorText = err.Error()
		return nil
	}
	return use(session)
}
