package console

import (
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/store"
	"agent/reins/store/journal"
	"agent/reins/ui/internal/dashboard"
	"agent/reins/ui/internal/sessions"
)

// How often each list is read again while it shows.
const (
	dashboardPoll = 250 * time.Millisecond
	sessionsPoll  = 2 * time.Second
)

// attempt does I/O outside Update, and then applies its result or shows its error.
func attempt[T any](m *model, do func() (T, error), apply func(T) tea.Cmd) tea.Cmd {
	return func() tea.Msg {
		result, err := do()
		return news(func() tea.Cmd {
			if err != nil {
				m.trouble = err.Error()
				return nil
			}
			return apply(result)
		})
	}
}

// poll reads a list again and again, also after an error, for as long as it is on the screen.
func (m *model) poll(read func() ([]journal.Summary, error), show func([]journal.Summary), showing func() bool, every time.Duration) tea.Cmd {
	var again tea.Cmd
	once := func() tea.Msg {
		rows, err := read()
		return news(func() tea.Cmd {
			if !showing() {
				return nil
			}
			if err != nil {
				m.trouble = err.Error()
			} else {
				show(rows)
			}
			return again
		})
	}
	again = func() tea.Msg {
		time.Sleep(every)
		return once()
	}
	return once
}

func (m *model) showDashboard() tea.Cmd {
	list := dashboard.New(m.options.Theme)
	m.screen, m.dashboard, m.sessions = dashboardScreen, list, nil
	return m.poll(m.engine.Tasks, list.SetTasks, func() bool { return m.dashboard == list }, dashboardPoll)
}

func (m *model) showSessions() tea.Cmd {
	list := sessions.New(m.options.Theme)
	m.screen, m.dashboard, m.sessions = sessionsScreen, nil, list
	return m.poll(m.engine.Sessions, list.SetSessions, func() bool { return m.sessions == list }, sessionsPoll)
}

// newSession switches at once, in Update: the keys that follow Ctrl+N belong to the new chat.
func (m *model) newSession() tea.Cmd {
	session, err := m.engine.NewSession(m.options.Workspace)
	if err != nil {
		m.trouble = err.Error()
		return nil
	}
	return m.show(session)
}

func (m *model) open(task journal.Summary) tea.Cmd {
	return attempt(m, func() (*engine.Session, error) { return m.options.Open(task) }, m.show)
}

// steer acts on a task from the dashboard. Its session gets a chat, where any approval will wait.
func (m *model) steer(task journal.Summary, act func(*engine.Session) error) tea.Cmd {
	return attempt(m, func() (*engine.Session, error) {
		session, err := m.options.Open(task)
		if err != nil {
			return nil, err
		}
		if now, _ := session.Watch().Next(m.ctx); now.Elsewhere {
			return nil, store.ErrOwned
		}
		return session, act(session)
	}, func(session *engine.Session) tea.Cmd {
		_, follow := m.chatOf(session)
		return follow
	})
}

func pause(session *engine.Session) error {
	session.Pause()
	return nil
}

func resume(session *engine.Session) error {
	return session.Send("")
}
