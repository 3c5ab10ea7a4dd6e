package widgets

import (
	"strings"

	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/key"
	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/themes"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/keys"
	"agent/reins/ui/internal/tui/term"
)

// Field is one line of text being typed, such as a filter or a title.
type Field struct{ input textinput.Model }

// NewField returns an empty field that holds at most limit characters.
func NewField(limit int) *Field {
	input := textinput.New()
	input.CharLimit = limit
	input.Cursor.SetMode(cursor.CursorHide)
	input.KeyMap = textinput.KeyMap{ // the screens use its other keys themselves
		CharacterBackward:       key.NewBinding(key.WithKeys("left")),
		CharacterForward:        key.NewBinding(key.WithKeys("right")),
		DeleteCharacterBackward: textinput.DefaultKeyMap.DeleteCharacterBackward,
		DeleteWordBackward:      textinput.DefaultKeyMap.DeleteWordBackward,
		DeleteBeforeCursor:      textinput.DefaultKeyMap.DeleteBeforeCursor,
	}
	input.Focus()
	return &Field{input}
}

// EraseWith replaces the keys that erase the word, and all the text, before the caret.
func (f *Field) EraseWith(word, all *keys.Binding) *Field {
	f.input.KeyMap.DeleteWordBackward.SetKeys(word.Keys()...)
	f.input.KeyMap.DeleteBeforeCursor.SetKeys(all.Keys()...)
	return f
}

// Value is the text, which is safe to show.
func (f *Field) Value() string { return f.input.Value() }

// SetValue replaces the text, and puts the caret at its end.
func (f *Field) SetValue(text string) {
	f.input.SetValue(cells.Clean(text))
	f.input.CursorEnd()
}

// Update takes a key or a paste, and reports whether the text has changed.
func (f *Field) Update(msg tea.KeyMsg) (changed bool) {
	if keys.IsText(msg) { // marked as a paste, so that the letters "left" are not taken for that key
		msg.Runes, msg.Paste = []rune(cells.Clean(strings.ReplaceAll(string(msg.Runes), "\r", "\n"))), true
	}
	before := f.Value()
	f.input, _ = f.input.Update(msg)
	return f.Value() != before
}

// View marks the caret for the terminal's own cursor, where textinput's view would draw an imitation.
func (f *Field) View(theme *themes.Theme, prompt, placeholder string, width int) string {
	text := []rune(f.Value())
	before, after := string(text[:f.input.Position()]), string(text[f.input.Position():])
	if len(text) == 0 {
		after = theme.Muted.Render(placeholder)
	}
	return cells.Cut(theme.Accent.Render(prompt)+label.End(before, width-cells.Width(prompt)-2)+term.Caret+after, width)
}
