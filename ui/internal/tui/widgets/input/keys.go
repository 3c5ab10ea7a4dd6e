package input

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/tui/keys"
)

// NewLineKey is for the hints of those who show a box.
var NewLineKey = keys.New("input.new_line", "new line", "ctrl+j", "alt+enter")

var (
	editorKey    = keys.New("input.editor", "write in $VISUAL or $EDITOR", "ctrl+g")
	upKey        = keys.New("input.up", "a row up, then earlier messages", "up", "ctrl+p")
	downKey      = keys.New("input.down", "a row down, then later messages", "down")
	leftKey      = keys.New("input.left", "a character left", "left", "ctrl+b")
	rightKey     = keys.New("input.right", "a character right", "right")
	wordLeftKey  = keys.New("input.word_left", "a word left", "alt+left", "ctrl+left", "alt+b")
	backspaceKey = keys.New("input.backspace", "delete the character before", "backspace", "ctrl+h")
	deleteKey    = keys.New("input.delete", "delete the character after", "delete", "ctrl+d")

	// leftToTextarea gives the key by which the textarea knows each of its actions.
	leftToTextarea = []struct {
		*keys.Binding
		as tea.KeyMsg
	}{
		{keys.New("input.word_right", "a word right", "alt+right", "ctrl+right", "alt+f"), tea.KeyMsg{Type: tea.KeyRight, Alt: true}},
		{keys.New("input.line_start", "to the line's start", "home", "ctrl+a"), tea.KeyMsg{Type: tea.KeyHome}},
		{keys.New("input.line_end", "to the line's end", "end", "ctrl+e"), tea.KeyMsg{Type: tea.KeyEnd}},
		{keys.New("input.start", "to the message's start", "alt+<"), tea.KeyMsg{Type: tea.KeyCtrlHome}},
		{keys.New("input.end", "to the message's end", "alt+>"), tea.KeyMsg{Type: tea.KeyCtrlEnd}},
		{keys.New("input.delete_word_left", "delete the word before", "ctrl+w", "alt+backspace"), tea.KeyMsg{Type: tea.KeyCtrlW}},
		{keys.New("input.delete_word_right", "delete the word after", "alt+d", "alt+delete"), tea.KeyMsg{Type: tea.KeyDelete, Alt: true}},
		{keys.New("input.delete_to_start", "delete to the line's start", "ctrl+u"), tea.KeyMsg{Type: tea.KeyCtrlU}},
		{keys.New("input.delete_to_end", "delete to the line's end", "ctrl+k"), tea.KeyMsg{Type: tea.KeyCtrlK}},
	}
)

// Update takes a key or a paste. Enter is the caller's, and does nothing here.
// Alt with a letter that has no binding is text: that is how AltGr arrives on Windows.
func (m *Model) Update(key tea.KeyMsg) tea.Cmd {
	m.refused = ""
	switch {
	case key.Paste:
		m.insert(string(key.Runes), pasteLimit)
	case editorKey.Matches(key):
		return m.openEditor()
	case key.Type != tea.KeyRunes && key.Type != tea.KeySpace:
		m.edit(key)
	case !key.Alt || !m.edit(key):
		m.insert(cells.Clean(string(key.Runes)), typingLimit)
	}
	return nil
}

// edit moves and deletes by glyphs and rows, and leaves words and whole lines to the textarea.
func (m *Model) edit(key tea.KeyMsg) (bound bool) {
	glyphs := m.layout()
	caret := m.caretIn(glyphs)
	m.moveTo(glyphs[caret]) // text typed before an accent leaves the textarea's cursor inside a glyph
	switch {
	case NewLineKey.Matches(key):
		m.insert("\n", typingLimit)
	case leftKey.Matches(key):
		m.moveTo(glyphs[max(caret-1, 0)])
	case rightKey.Matches(key):
		m.moveTo(glyphs[min(caret+1, len(glyphs)-1)])
	case upKey.Matches(key):
		m.moveByRow(glyphs, caret, -1)
	case downKey.Matches(key):
		m.moveByRow(glyphs, caret, +1)
	case backspaceKey.Matches(key):
		m.remove(glyphs, caret-1)
	case deleteKey.Matches(key):
		m.remove(glyphs, caret)
	case wordLeftKey.Matches(key):
		m.wordLeft(glyphs[:caret])
	default:
		return m.pass(key)
	}
	return true
}

func (m *Model) pass(key tea.KeyMsg) (bound bool) {
	for _, action := range leftToTextarea {
		if action.Matches(key) {
			m.press(action.as)
			return true
		}
	}
	return false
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
