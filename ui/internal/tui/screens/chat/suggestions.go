package chat

import (
	"fmt"
	"path"
	"strings"

	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/keys"
)

const mostSuggestions = 6

// suggestions is what stands above the input: the completion list, or a hint about what is typed.
func (m *Model) suggestions(width int) []string {
	switch {
	case m.writing():
		return nil
	case m.list != nil:
		return append(m.listRows(width), indent+label.Spread(m.listHints(), m.listPlace(), width-len(indent)))
	case strings.HasPrefix(m.input.Value(), "!"):
		return []string{indent + label.Hints(m.theme, sendKey.Hint("runs it here; the model sees the output with your next message"))}
	case m.mayTakeBack():
		return []string{indent + label.Hints(m.theme, takeBackKey.Hint("takes back what is queued"))}
	default:
		return nil
	}
}

func (m *Model) listRows(width int) (rows []string) {
	l, column := m.list, 0
	for _, item := range l.items {
		column = max(column, len(item.label)+2)
	}
	top := max(0, l.chosen-mostSuggestions+1)
	for i := top; i < min(len(l.items), top+mostSuggestions); i++ {
		name, lead, note := cells.Pad(l.items[i].label, column), "", l.items[i].note
		if l.isFiles() {
			shown := label.End(cells.Line(l.items[i].label), width-len(indent))
			lead, _ = path.Split(strings.TrimSuffix(shown, "/"))
			name = shown[len(lead):]
		}
		mark := indent
		if i == l.chosen {
			mark, name = m.theme.Accent.Render("▸ "), m.theme.Accent.Render(name)
		}
		rows = append(rows, cells.Cut(mark+m.theme.Muted.Render(lead)+name+m.theme.Muted.Render(note), width))
	}
	return rows
}

func (m *Model) listHints() string {
	l, closes := m.list, closeListKey.Hint("close")
	switch {
	case len(l.items) == 0 && l.pending:
		return m.theme.Muted.Render("Listing the files…   ") + label.Hints(m.theme, closes)
	case len(l.items) == 0 && l.isFiles():
		return m.theme.Muted.Render("No file matches   ") + label.Hints(m.theme, closes)
	case len(l.items) == 0:
		return m.theme.Muted.Render("No command matches   ") + label.Hints(m.theme, closes)
	}
	hints := []string{keys.Both(previousKey, nextKey, "choose"), completeKey.Hint("complete")}
	if l.items[l.chosen].runs {
		hints = append(hints, sendKey.Hint("run"))
	}
	return label.Hints(m.theme, append(hints, closes)...)
}

func (m *Model) listPlace() string {
	if len(m.list.items) <= mostSuggestions {
		return ""
	}
	return m.theme.Muted.Render(fmt.Sprintf("%d of %d", m.list.chosen+1, len(m.list.items)))
}
