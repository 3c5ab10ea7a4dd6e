package dashboard

import (
	"context"
	"errors"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/ui/internal/tui/screen"
)

func (m *Model) composeKey(key tea.KeyMsg) tea.Cmd {
	switch {
	case typed(key):
	case backKey.Matches(key):
		m.mode = browsing
		return nil
	case zoomKey.Matches(key):
		m.isolated = !m.isolated
		return nil
	case openKey.Matches(key):
		return m.submit()
	}
	return m.draft.Update(key)
}

func (m *Model) submit() tea.Cmd {
	text, isolated := m.draft.Value(), m.isolated
	if strings.TrimSpace(text) == "" {
		return nil
	}
	m.draft.Remember(text)
	m.Clear()
	if m.filter.Reset(); isolated {
		m.say("Making a worktree…", nil)
	}
	return screen.After(func() (engine.Session, error) { return m.start(text, isolated) }, func(session engine.Session, err error) tea.Cmd {
		if m.say("", err); err != nil {
			m.draft.SetValue(strings.TrimSuffix(text+"\n"+m.draft.Value(), "\n"))
			m.mode = composing
			return nil
		}
		m.wanted = session.ID()
		m.narrow()
		return tea.Batch(m.host.Hold(session), m.follow())
	})
}

// start runs outside Update.
func (m *Model) start(text string, isolated bool) (engine.Session, error) {
	if !isolated {
		return m.startIn(m.host.Workspace, text)
	}
	tree, err := m.host.Worktrees.Add(m.ctx, m.host.Workspace)
	if err != nil {
		return nil, err
	}
	session, err := m.startIn(tree.Workspace, text)
	if err != nil { // with no task, it could never be found again
		_, stuck := tree.Remove(context.WithoutCancel(m.ctx))
		err = errors.Join(err, stuck)
	}
	return session, err
}

func (m *Model) startIn(workspace, text string) (engine.Session, error) {
	session, err := m.host.New(workspace)
	if err != nil {
		return nil, err
	}
	return session, session.Send(text)
}
