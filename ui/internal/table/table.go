// Package table is a scrolling list of tasks, one line each, with one of them selected.
package table

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/store/journal"
	"agent/reins/themes"
	"agent/reins/ui/internal/cells"
)

const gap = "  "

// Column is one fact about each task.
type Column struct {
	Title string
	Width int // at the least
	Grow  int // its share of the room left over
	From  int // the narrowest table that shows it
	Cell  func(journal.Summary) string
}

// Model is a table.
type Model struct {
	theme    *themes.Theme
	columns  []Column
	rows     []journal.Summary
	selected int
	top      int // the first row in view
	page     int // the rows in view
}

// New returns an empty table.
func New(theme *themes.Theme, columns ...Column) *Model {
	return &Model{theme: theme, columns: columns}
}

// SetRows replaces the rows. The selection stays on its task, wherever that has moved.
func (m *Model) SetRows(rows []journal.Summary) {
	was, _ := m.Selected()
	m.rows = rows
	if i := slices.IndexFunc(rows, func(row journal.Summary) bool { return row.Task == was.Task }); i >= 0 {
		m.selected = i
	}
	m.move(0)
}

// Selected returns the selected row, if there are any.
func (m *Model) Selected() (journal.Summary, bool) {
	if len(m.rows) == 0 {
		return journal.Summary{}, false
	}
	return m.rows[m.selected], true
}

// Navigate moves the selection for an arrow or page key.
func (m *Model) Navigate(key tea.KeyType) {
	m.move(map[tea.KeyType]int{
		tea.KeyUp: -1, tea.KeyDown: 1,
		tea.KeyPgUp: -m.page, tea.KeyPgDown: m.page,
		tea.KeyHome: -len(m.rows), tea.KeyEnd: len(m.rows),
	}[key])
}

func (m *Model) move(by int) {
	m.selected = max(0, min(m.selected+by, len(m.rows)-1))
}

// View returns exactly height lines: the heading, then the rows in view or the words for having none.
func (m *Model) View(width, height int, whenEmpty string) []string {
	lines := make([]string, 0, height)
	if len(m.rows) == 0 {
		lines = append(lines, gap+m.theme.Muted.Render(whenEmpty))
	} else {
		columns := m.fit(width)
		lines = append(lines, m.theme.Muted.Render(gap+line(columns, func(c Column) string { return c.Title })))
		m.page = max(1, height-1)
		m.top = max(0, m.selected-m.page+1, min(m.top, m.selected, len(m.rows)-m.page))
		for i := m.top; i < min(m.top+m.page, len(m.rows)); i++ {
			mark := gap
			if i == m.selected {
				mark = m.theme.Accent.Render("▸ ")
			}
			lines = append(lines, mark+line(columns, func(c Column) string { return c.Cell(m.rows[i]) }))
		}
	}
	return append(lines, make([]string, max(0, height-len(lines)))...)
}

// fit returns the columns that show at a width, grown to fill it.
func (m *Model) fit(width int) []Column {
	columns := slices.DeleteFunc(slices.Clone(m.columns), func(c Column) bool { return width < c.From })
	spare, shares := width, 0
	for _, column := range columns {
		spare -= column.Width + len(gap)
		shares += column.Grow
	}
	for i, column := range columns {
		columns[i].Width += max(0, spare) * column.Grow / max(1, shares)
	}
	return columns
}

func line(columns []Column, text func(Column) string) string {
	parts := make([]string, len(columns))
	for i, column := range columns {
		parts[i] = cells.Pad(text(column), column.Width)
	}
	return strings.Join(parts, gap)
}
