package console

import (
	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/ui/internal/keys"
)

func (m *model) mouse(button tea.MouseButton) tea.Cmd {
	switch {
	case m.top() == nil:
		return m.wheel(button)
	case button == tea.MouseButtonWheelUp:
		return m.screenKey(tea.KeyMsg{Type: keys.WheelUp})
	case button == tea.MouseButtonWheelDown:
		return m.screenKey(tea.KeyMsg{Type: keys.WheelDown})
	default:
		return nil
	}
}
