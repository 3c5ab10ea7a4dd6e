package tui

import (
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/ui/internal/tui/screen"
	"agent/reins/ui/internal/tui/screens/stats"
)

// showStats puts the stats over whatever shows, or takes them away again.
func (m *model) showStats() tea.Cmd {
	if _, shown := m.top().(*stats.Model); shown {
		m.keep(len(m.screens) - 1)
		return nil
	}
	o := m.options
	figures := stats.New(o.Theme, stats.Host{History: o.History, Worktrees: o.Worktrees, Workspace: m.chat.Task().Workspace, Now: time.Now})
	return m.push(screen.Show{Screen: figures, Load: figures.Load()})
}
