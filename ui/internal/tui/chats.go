package tui

import (
	"errors"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/store/journal"
	"agent/reins/ui/internal/tui/screens/chat"
	"agent/reins/ui/internal/tui/screens/review"
)

func (m *model) addChat(session engine.Session, notices []string) *chat.Model {
	c := chat.New(m.ctx, m.options.Theme, session, notices)
	c.ShowReasoning(m.options.Reasoning)
	c.Deleted = func() bool {
		_, err := m.options.History.Session(session.ID())
		return errors.Is(err, engine.ErrNoSession)
	}
	c.Review = review.Host{
		Theme: m.options.Theme, Session: session, Open: m.openByID, Close: m.close,
		Tell: func(report review.Report) tea.Cmd { return m.tell(c, report) },
	}
	m.chats = append(m.chats, c)
	return c
}

func (m *model) openByID(session string) (engine.Session, error) {
	row, err := m.options.History.Session(session)
	if err != nil {
		return nil, err
	}
	return m.options.Open(row)
}

// tell moves the console only if the user has not gone to another chat meanwhile.
func (m *model) tell(asker *chat.Model, report review.Report) (cmd tea.Cmd) {
	if report.MoveTo == nil {
		asker.Report(report)
		return nil
	}
	if asker == m.chat {
		cmd = m.show(report.MoveTo)
	} else {
		cmd = m.hold(report.MoveTo)
	}
	m.chatOf(report.MoveTo.ID()).Report(report)
	return cmd
}

// chatOf returns nil for a session that has none.
func (m *model) chatOf(session string) *chat.Model {
	if i := slices.IndexFunc(m.chats, func(c *chat.Model) bool { return c.Task().Session == session }); i >= 0 {
		return m.chats[i]
	}
	return nil
}

func (m *model) held(session string) engine.Session {
	if c := m.chatOf(session); c != nil {
		return c.Session
	}
	return nil
}

// hold gives a session a chat, if it has none.
func (m *model) hold(session engine.Session) tea.Cmd {
	if m.chatOf(session.ID()) != nil {
		return nil
	}
	return m.addChat(session, nil).Follow()
}

// show brings a session's chat to the screen.
func (m *model) show(session engine.Session) tea.Cmd {
	follow := m.hold(session)
	m.chat = m.chatOf(session.ID())
	m.keep(0)
	return follow
}

// newSession switches at once, in Update: the keys that follow belong to the new chat.
func (m *model) newSession() tea.Cmd {
	session, err := m.engine.NewSession(m.options.Workspace)
	if err != nil {
		m.trouble = err.Error()
		return nil
	}
	return m.show(session)
}

// drop forgets a deleted session's chat, and leaves the screens as they are.
func (m *model) drop(session string) (cmd tea.Cmd) {
	gone := m.chatOf(session)
	if gone == m.chat {
		screens := m.screens
		cmd = m.newSession()
		m.screens = screens
	}
	m.chats = slices.DeleteFunc(m.chats, func(c *chat.Model) bool { return c == gone && c != m.chat })
	return cmd
}

// others returns the tasks of the chats that are out of sight.
func (m *model) others() (tasks []journal.Summary) {
	for _, c := range m.chats {
		if c != m.chat {
			tasks = append(tasks, c.Task())
		}
	}
	return tasks
}
