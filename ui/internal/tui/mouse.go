package tui

import (
	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/ui/internal/tui/keys"
)

const wheelLines = 3

func (m *model) mouse(button tea.MouseButton) tea.Cmd {
	key, lines := keys.WheelUp, -wheelLines
	if button == tea.MouseButtonWheelDown {
		key, lines = keys.WheelDown, wheelLines
	} else if button != tea.MouseButtonWheelUp {
		return nil
	}
	if m.top() != nil {
		return m.screenKey(tea.KeyMsg{Type: key})
	}
	m.chat.Scroll(lines)
	return nil
}
