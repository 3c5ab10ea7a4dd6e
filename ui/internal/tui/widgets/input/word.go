package input

import (
	"strings"

	tea "github.com/charmbracelet/bubbletea"
)

// BeforeCaret is the caret's line as far as the caret, or from the last held paste on it.
func (m *Model) BeforeCaret() string {
	info := m.area.LineInfo()
	line := []rune(strings.Split(m.area.Value(), "\n")[m.area.Line()])
	before := line[:min(len(line), info.StartColumn+info.ColumnOffset)]
	start := len(before)
	for start > 0 && !isStandIn(before[start-1]) {
		start--
	}
	return string(before[start:])
}

// Complete replaces typed, which ends at the caret, with whole.
func (m *Model) Complete(typed, whole string) {
	for range typed {
		m.press(tea.KeyMsg{Type: tea.KeyBackspace})
	}
	m.insert(whole, editable)
}
