// Package widgets holds the small parts that every screen is made of, each a thin layer over Bubbles or lipgloss:
// List, Pager, Field, Table and Hints. The layer adds what a screen needs of them all: the user's own keys, the theme,
// the terminal's real cursor, and views that are a slice of lines.
//
// Larger parts, such as the message box and the Markdown renderer, are packages below this one.
package widgets

import (
	"strings"

	"github.com/charmbracelet/bubbles/help"
	"github.com/charmbracelet/bubbles/key"

	"agent/reins/themes"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/worktree"
)

// Title styles a screen's name.
func Title(theme *themes.Theme, name string) string {
	return theme.Accent.Bold(true).Render(name)
}

// Marker is the two cells in front of a list's row.
func Marker(theme *themes.Theme, selected bool) string {
	if selected {
		return theme.Accent.Render("▸ ")
	}
	return "  "
}

// Choice is a list's row with a name, padded to a width, and a note. Neither need be trusted.
func Choice(theme *themes.Theme, name string, width int, note string, selected bool) string {
	if name = cells.Pad(cells.Line(name), width); selected {
		name = theme.Accent.Render(name)
	}
	if note == "" {
		return Marker(theme, selected) + name
	}
	return Marker(theme, selected) + name + "   " + theme.Muted.Render(strings.ReplaceAll(cells.Clean(note), "\n", " "))
}

// Error styles a failure as one line. The text need not be trusted.
func Error(theme *themes.Theme, text string) string {
	return theme.Danger.Render("✗ " + cells.Line(text))
}

// Status is the outcome of the user's last action. A screen clears it at the next key.
type Status struct {
	Text   string
	Failed bool
}

// Set shows err if there is one, and text otherwise.
func (s *Status) Set(text string, err error) {
	if s.Text, s.Failed = text, err != nil; s.Failed {
		s.Text = err.Error()
	}
}

// View returns one blank line if there is nothing to show.
func (s *Status) View(theme *themes.Theme, width int) []string {
	if s.Failed {
		return cells.Wrap(Error(theme, s.Text), width)
	}
	return cells.Wrap(cells.Line(s.Text), width)
}

// Hints is a line of as many hints as fit, from the first on. Each is as keys.Binding.Hint returns it.
func Hints(theme *themes.Theme, width int, hints ...string) string {
	bindings := make([]key.Binding, len(hints))
	for i, hint := range hints {
		name, meaning, _ := strings.Cut(hint, " ")
		bindings[i] = key.NewBinding(key.WithKeys(name), key.WithHelp(name, meaning))
	}
	bar := help.Model{Width: max(1, width), ShortSeparator: "   ", Styles: help.Styles{ShortDesc: theme.Muted}}
	line := bar.ShortHelpView(bindings)
	if cells.Width(line) > width { // help leaves nothing out unless it has two cells to spare for an ellipsis
		bar.Width += 2
		line = bar.ShortHelpView(bindings)
	}
	return strings.TrimSuffix(line, " ")
}

// Fit cuts or pads lines to exactly height.
func Fit(lines []string, height int) []string {
	fitted := make([]string, max(0, height))
	copy(fitted, lines)
	return fitted
}

// Beside puts right next to left, starting at a column. The result is as tall as the taller of the two.
func Beside(left []string, column int, right []string) []string {
	lines := Fit(left, max(len(left), len(right)))
	for i, line := range right {
		lines[i] = cells.Pad(lines[i], column) + line
	}
	return lines
}

// DividerWidth is how many cells Split puts between its two sides.
const DividerWidth = 5

// Split is Beside with a vertical rule down the whole height of left.
func Split(theme *themes.Theme, left []string, leftWidth int, right []string) []string {
	right, rule := Fit(right, len(left)), theme.Faint.Render("  │  ")
	for i := range right {
		right[i] = rule + right[i]
	}
	return Beside(left, leftWidth, right)
}

// HasWords reports whether text holds every word of a filter, in any order and either case.
func HasWords(text, filter string) bool {
	text = strings.ToLower(text)
	for word := range strings.FieldsSeq(strings.ToLower(filter)) {
		if !strings.Contains(text, word) {
			return false
		}
	}
	return true
}

// Place names a workspace: by its worktree's name if it is one, and otherwise by its path.
func Place(worktrees worktree.Dir, workspace string) string {
	if worktrees.Holds(workspace) {
		return cells.Line(worktrees.Name(workspace))
	}
	return label.Folder(workspace)
}
