package console

import tea "github.com/charmbracelet/bubbletea"

func (m *model) showStats() tea.Cmd { return nil }
