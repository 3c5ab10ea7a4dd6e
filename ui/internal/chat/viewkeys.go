package chat

import tea "github.com/charmbracelet/bubbletea"

// viewKey takes the keys that move about the conversation: search, select, expand, copy and scroll.
func (m *Model) viewKey(key tea.KeyMsg) (cmd tea.Cmd, taken bool) {
	switch key.Type {
	case tea.KeyCtrlR:
		m.transcript.toggleDetail()
	case tea.KeyPgUp:
		m.transcript.scroll(0, -1)
	case tea.KeyPgDown:
		m.transcript.scroll(0, 1)
	default:
		return nil, false
	}
	return nil, true
}

func (m *Model) showDiff() tea.Cmd          { return nil }
func (m *Model) undo() tea.Cmd              { return nil }
func (m *Model) copyAnswer(string) tea.Cmd  { return nil }
func (m *Model) startSearch(string) tea.Cmd { return nil }
func (m *Model) toggleReasoning() tea.Cmd   { return nil }
