// Package sessions is the list of past sessions, which typing narrows.
package sessions

import (
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/store/journal"
	"agent/reins/themes"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/table"
	"agent/reins/ui/internal/term"
)

const longestFilter = 200

// Model is the list.
type Model struct {
	*table.Model
	theme  *themes.Theme
	all    []journal.Summary
	shown  int
	filter []rune
}

// New returns an empty list.
func New(theme *themes.Theme) *Model {
	muted := theme.Muted.Render
	return &Model{theme: theme, Model: table.New(theme,
		table.Column{Title: "SESSION", Width: 14, Grow: 3, Cell: func(s journal.Summary) string { return cells.Line(s.Title) }},
		table.Column{Title: "STATE", Width: 10, Cell: func(s journal.Summary) string { return label.State(theme, s.State) }},
		table.Column{Title: "FOLDER", Width: 14, Grow: 1, From: 64, Cell: func(s journal.Summary) string { return muted(label.Folder(s.Workspace)) }},
		table.Column{Title: "ACTIVE", Width: 8, From: 44, Cell: func(s journal.Summary) string { return muted(label.Age(s.Updated)) }},
		table.Column{Title: "ID", Width: 12, From: 110, Cell: func(s journal.Summary) string { return muted(cells.Line(s.Session)) }},
	)}
}

// SetSessions shows the latest rows.
func (m *Model) SetSessions(sessions []journal.Summary) {
	m.all = sessions
	m.narrow()
}

// Edit changes the filter for a key that types or deletes. Any other key moves the selection.
func (m *Model) Edit(key tea.KeyMsg) {
	switch key.Type {
	case tea.KeyRunes, tea.KeySpace:
		m.filter = append(m.filter, []rune(strings.NewReplacer("\n", " ", "\t", " ").Replace(cells.Clean(string(key.Runes))))...)
		m.filter = m.filter[:min(len(m.filter), longestFilter)]
	case tea.KeyBackspace:
		m.filter = m.filter[:max(0, len(m.filter)-1)]
	default:
		m.Navigate(key.Type)
		return
	}
	m.narrow()
	m.Navigate(tea.KeyHome)
}

// narrow keeps the sessions that hold every word of the filter.
func (m *Model) narrow() {
	words := strings.Fields(strings.ToLower(string(m.filter)))
	rows := slices.DeleteFunc(slices.Clone(m.all), func(s journal.Summary) bool {
		text := strings.ToLower(strings.Join([]string{s.Title, s.Goal, s.Workspace, s.Session}, " "))
		return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
	})
	m.shown = len(rows)
	m.SetRows(rows)
}

// View returns height lines.
func (m *Model) View(width, height int) []string {
	count, whenEmpty, filter := fmt.Sprint(len(m.all)), "No sessions yet.", term.Caret+m.theme.Muted.Render("Type to filter")
	if len(m.filter) > 0 {
		count, whenEmpty, filter = fmt.Sprintf("%d of %d", m.shown, len(m.all)), "No session matches.", string(m.filter)+term.Caret
	}
	lines := []string{label.Spread(m.theme.Accent.Bold(true).Render("Sessions"), m.theme.Muted.Render(count), width), ""}
	lines = append(lines, m.Model.View(width, height-5, whenEmpty)...)
	return append(lines, "", m.theme.Accent.Render("/ ")+filter, label.Hints(m.theme, "↑↓ select", "enter open", "esc back"))
}
