package input

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/ui/internal/cells"
)

// Update takes a key or a paste. Enter is the caller's, and does nothing here.
func (m *Model) Update(key tea.KeyMsg) tea.Cmd {
	m.refused = ""
	switch {
	case key.Paste:
		m.insert(string(key.Runes), glanceable)
	case isText(key):
		m.insert(cells.Clean(string(key.Runes)), editable)
	default:
		m.edit(key)
	}
	return nil
}

// isText goes by the key's type, since a burst of letters such as "up" has the name of a key.
// Alt with any letter that has no meaning here is text too: that is how AltGr arrives on Windows.
func isText(key tea.KeyMsg) bool {
	command := key.Alt && slices.Contains([]string{"b", "f", "d", "<", ">"}, string(key.Runes))
	return (key.Type == tea.KeyRunes || key.Type == tea.KeySpace) && !command
}

// edit moves and deletes by glyphs and rows, and leaves words and whole lines to the textarea.
func (m *Model) edit(key tea.KeyMsg) {
	glyphs := m.layout()
	caret := m.caretIn(glyphs)
	m.moveTo(glyphs[caret]) // text typed before an accent leaves the textarea's cursor inside a glyph
	switch key.String() {
	case "ctrl+j", "alt+enter":
		m.insert("\n", editable)
	case "left", "ctrl+b":
		m.moveTo(glyphs[max(caret-1, 0)])
	case "right", "ctrl+f":
		m.moveTo(glyphs[min(caret+1, len(glyphs)-1)])
	case "up", "ctrl+p":
		m.moveByRow(glyphs, caret, -1)
	case "down", "ctrl+n":
		m.moveByRow(glyphs, caret, +1)
	case "backspace", "ctrl+h":
		m.remove(glyphs, caret-1)
	case "delete", "ctrl+d":
		m.remove(glyphs, caret)
	case "alt+left", "ctrl+left", "alt+b":
		m.wordLeft(glyphs[:caret])
	case "ctrl+right":
		m.press(tea.KeyMsg{Type: tea.KeyRight, Alt: true})
	default:
		m.press(key)
	}
}

func (m *Model) press(key tea.KeyMsg) { m.area, _ = m.area.Update(key) }

func (m *Model) moveTo(g glyph) {
	for m.area.Line() > g.line {
		m.area.CursorStart()
		m.press(tea.KeyMsg{Type: tea.KeyLeft})
	}
	for m.area.Line() < g.line {
		m.area.CursorEnd()
		m.press(tea.KeyMsg{Type: tea.KeyRight})
	}
	m.area.SetCursor(g.col)
}

// moveByRow goes up or down, and past the first or last row into the history.
func (m *Model) moveByRow(glyphs layout, caret, rows int) {
	from := glyphs[caret]
	for _, g := range slices.Backward(glyphs) {
		if g.row == from.row+rows && g.cell <= from.cell {
			m.moveTo(g)
			return
		}
	}
	m.recall(m.shown - rows)
}

// remove deletes glyphs[i], if there is one before the end of the message.
func (m *Model) remove(glyphs layout, i int) {
	if i < 0 || i == len(glyphs)-1 {
		return
	}
	m.moveTo(glyphs[i+1])
	for range glyphs[i].runes {
		m.press(tea.KeyMsg{Type: tea.KeyBackspace})
	}
}

// wordLeft does not let the textarea look for a word where there is none, which it would do for ever.
func (m *Model) wordLeft(before layout) {
	if slices.ContainsFunc(before, func(g glyph) bool { return strings.TrimSpace(g.text) != "" }) {
		m.press(tea.KeyMsg{Type: tea.KeyLeft, Alt: true})
	} else {
		m.moveTo(glyph{})
	}
}
