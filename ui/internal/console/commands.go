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

// poll reads a list now, and again for as long as show wants more.
func (m *model) poll(read func() ([]journal.Summary, error), wait, every time.Duration, show func([]journal.Summary) (more bool)) tea.Cmd {
	return attempt(m, func() ([]journal.Summary, error) {
		time.Sleep(wait)
		return read()
	}, func(rows []journal.Summary) tea.Cmd {
		if !show(rows) {
			return nil
		}
		return m.poll(read, every, every, show)
	})
}

func (m *model) showDashboard() tea.Cmd {
	list := dashboard.New(m.options.Theme)
	m.screen, m.dashboard, m.sessions = dashboardScreen, list, nil
	return m.poll(m.engine.Tasks, 0, dashboardPoll, func(tasks []journal.Summary) bool {
		list.SetTasks(tasks)
		return m.dashboard == list
	})
}

func (m *model) showSessions() tea.Cmd {
	list := sessions.New(m.options.Theme)
	m.screen, m.dashboard, m.sessions = sessionsScreen, nil, list
	return m.poll(m.engine.Sessions, 0, sessionsPoll, func(rows []journal.Summary) bool {
		list.SetSessions(rows)
		return m.sessions == list
	})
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

func (m *model) open(id string) tea.Cmd {
	return attempt(m, func() (*engine.Session, error) { return m.engine.Open(id) }, m.show)
}

// steer acts on a task from the dashboard. Its session gets a chat, where any approval will wait.
func (m *model) steer(task journal.Summary, act func(*engine.Session) error) tea.Cmd {
	return attempt(m, func() (*engine.Session, error) {
		session, err := m.engine.Open(task.Session)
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
