package chat

import (
	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/ui/internal/tui/screen"
)

// ask leaves a request for the root to take. As a tea.Cmd, it would arrive after the keys that were typed behind it.
func ask(request screen.Request) func(*Model, string) tea.Cmd {
	return func(m *Model, _ string) tea.Cmd {
		m.request = &request
		return nil
	}
}

// TakeRequest returns what the latest key asked of the root, if anything. The root must grant it before the next key.
func (m *Model) TakeRequest() *screen.Request {
	request := m.request
	m.request = nil
	return request
}
