package tui

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/ui/internal/tui/screen"
	"agent/reins/ui/internal/tui/screens/dashboard"
	"agent/reins/ui/internal/tui/screens/help"
	"agent/reins/ui/internal/tui/screens/memories"
	"agent/reins/ui/internal/tui/screens/sessions"
	"agent/reins/ui/internal/tui/screens/themepicker"
)

// top is the screen that shows, or nil for the chat.
func (m *model) top() screen.Screen {
	if len(m.screens) == 0 {
		return nil
	}
	return m.screens[len(m.screens)-1]
}

func (m *model) push(show screen.Show) tea.Cmd {
	m.screens = append(m.screens, show.Screen)
	return show.Load
}

// keep closes all but the first n screens.
func (m *model) keep(n int) {
	if m.dashboardIsUp() && n == 0 {
		m.dashboard.Close()
	} else if m.dashboardIsUp() {
		m.dashboard.Enter()
	}
	m.screens = slices.Clip(m.screens[:min(n, len(m.screens))])
	m.chat.Enter()
}

// close takes a screen down if it is up, and those over it.
func (m *model) close(s screen.Screen) {
	if i := slices.Index(m.screens, s); i >= 0 {
		m.keep(i)
	}
}

// dismiss closes the screens, but for a dashboard that was asked for alone.
func (m *model) dismiss() {
	if m.options.Dashboard && m.dashboardIsUp() {
		m.keep(1)
	} else {
		m.keep(0)
	}
}

func (m *model) dashboardIsUp() bool {
	return len(m.screens) > 0 && m.screens[0] == screen.Screen(m.dashboard)
}

func (m *model) grant(request screen.Request) tea.Cmd {
	switch theme := m.options.Theme; request {
	case screen.NewSession:
		return m.newSession()
	case screen.Sessions:
		return m.showSessions()
	case screen.Tasks:
		return m.showDashboard()
	case screen.Stats:
		return m.showStats()
	case screen.Memory:
		facts := memories.New(theme, m.engine.Memory(m.chat.Task().Workspace))
		return m.push(screen.Show{Screen: facts, Load: facts.Load()})
	case screen.Themes:
		return m.push(screen.Show{Screen: themepicker.New(theme)})
	case screen.Help:
		first := "console"
		if m.dashboardIsUp() {
			first = "dashboard"
		}
		return m.push(screen.Show{Screen: help.New(theme, first)})
	case screen.Quit:
		return tea.Quit
	}
	return nil
}

func (m *model) showDashboard() tea.Cmd {
	if m.dashboardIsUp() {
		m.keep(1)
		return nil
	}
	if o := m.options; m.dashboard == nil {
		m.dashboard = dashboard.New(m.ctx, o.Theme, dashboard.Host{
			History: o.History, Worktrees: o.Worktrees, Workspace: o.Workspace, Alone: o.Dashboard,
			New: m.engine.NewSession, Open: o.Open, Held: m.held, Hold: m.hold, Show: m.show, Read: m.heed,
		})
	}
	m.keep(0)
	return m.push(screen.Show{Screen: m.dashboard, Load: m.dashboard.Open()})
}

func (m *model) showSessions() tea.Cmd {
	show := sessions.Browse(m.options.Theme, sessions.Host{
		History: m.options.History, Worktrees: m.options.Worktrees, Workspace: m.options.Workspace, Current: m.chat.Task().Session,
		Open: m.options.Open, Show: m.show, Key: m.key, Removed: m.drop,
	})
	m.dismiss()
	m.browser = show.Screen
	return m.push(show)
}
