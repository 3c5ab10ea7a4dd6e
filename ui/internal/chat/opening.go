package chat

import tea "github.com/charmbracelet/bubbletea"

// Begin sends the message that the console was started with. One that seems to hold a secret waits in the input, as if typed.
func (m *Model) Begin(text string) tea.Cmd {
	if m.warn(secretIn(text)) {
		m.fillInput(text)
		return nil
	}
	return m.Send(text)
}
