// Package input is the message box. Start with Model, and with Update in keys.go.
//
// A textarea holds and edits the text, but its wrapping is not used: it overruns the width with wide characters,
// and knows nothing of a held paste, which is one character to it and a label on the screen.
package input

import (
	"strings"

	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/textarea"
	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/themes"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/tui/term"
)

const (
	prompt    = "› "
	indent    = "  "
	maxHeight = 8
)

// Model is a message being written.
type Model struct {
	theme       *themes.Theme
	placeholder string
	width       int
	top         int // the first row on the screen

	area    textarea.Model
	pastes  map[rune]string // by the character that stands for each
	refused string

	history []entry // the draft, then earlier messages, newest first
	shown   int     // which of them is in the box
}

// New returns an empty box.
func New(theme *themes.Theme) *Model {
	area := textarea.New()
	area.Cursor.SetMode(cursor.CursorHide)
	area.KeyMap.Paste.Unbind() // it would run a clipboard program
	area.KeyMap.InsertNewline.Unbind()
	area.SetWidth(16) // it still wraps for itself, at a cost that grows with the width
	area.Focus()
	return &Model{theme: theme, width: 80, area: area, pastes: map[rune]string{}, history: make([]entry, 1)}
}

// Value is the message, with each held paste in full.
func (m *Model) Value() string {
	var value strings.Builder
	for _, r := range m.area.Value() {
		if paste, ok := m.pastes[r]; ok {
			value.WriteString(paste)
		} else {
			value.WriteRune(r)
		}
	}
	return value.String()
}

// Typed is the message with a space for each held paste.
func (m *Model) Typed() string {
	return strings.Map(func(r rune) rune {
		if isStandIn(r) {
			return ' '
		}
		return r
	}, m.area.Value())
}

// SetValue replaces the message, and puts the caret at its end.
func (m *Model) SetValue(text string) {
	m.load(draft{pastes: map[rune]string{}})
	m.insert(text, typingLimit)
}

// Empty reports whether the box holds nothing, not even a space.
func (m *Model) Empty() bool { return m.area.Value() == "" }

// Reset empties the box, and forgets the draft and any changes to recalled messages.
func (m *Model) Reset() {
	m.SetValue("")
	m.shown = 0
	for i := range m.history {
		m.history[i].changed = nil
	}
}

// Refused says why the latest key or paste was not taken, or is "".
func (m *Model) Refused() string { return m.refused }

// SetWidth sets the width in cells, the prompt included.
func (m *Model) SetWidth(width int) { m.width = width }

// SetPlaceholder sets the hint that an empty box shows.
func (m *Model) SetPlaceholder(text string) { m.placeholder = cells.Line(text) }

// View returns the rows around the caret.
func (m *Model) View(focused bool) []string {
	glyphs := m.layout()
	caret := m.caretIn(glyphs)
	lines := make([]string, min(glyphs.rows(), maxHeight))
	row := glyphs[caret].row
	m.top = min(max(m.top, row-len(lines)+1), row, glyphs.rows()-len(lines))

	for i := range lines {
		lines[i] = indent
	}
	lines[0] = m.theme.Muted.Render(prompt)
	if focused {
		lines[0] = m.theme.Accent.Render(prompt)
	}
	for i, g := range glyphs {
		if line := g.row - m.top; line >= 0 && line < len(lines) {
			if focused && i == caret {
				lines[line] += term.Caret
			}
			lines[line] += g.text
		}
	}
	if m.Empty() && m.placeholder != "" {
		lines[0] += m.theme.Muted.Render(cells.Cut(m.placeholder, m.room()))
	}
	return lines
}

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
	m.insert(whole, typingLimit)
}
