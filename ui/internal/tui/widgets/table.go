package widgets

import (
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/lipgloss/table"

	"agent/reins/ui/internal/cells"
)

// ColumnGap is the number of cells between two columns of a Table.
const ColumnGap = 2

// Column is one column of a Table, with a cell for each row.
type Column struct {
	Title string
	Cells []string
	Width int // a longer cell is cut
	Align lipgloss.Position
}

// Widest is the width that the title and every cell need.
func (c Column) Widest() int {
	return max(cells.Width(c.Title), lipgloss.Width(strings.Join(c.Cells, "\n")))
}

// Table returns a line of titles and a line for each row, with no borders.
func Table(columns []Column) []string {
	titles, rows := make([]string, len(columns)), make([][]string, len(columns[0].Cells))
	styles := make([]lipgloss.Style, len(columns))
	for i, c := range columns {
		gap := strings.Repeat(" ", min(i, 1)*ColumnGap) // an inline style, which never wraps, has no padding
		titles[i], styles[i] = gap+c.Title, lipgloss.NewStyle().Inline(true).Width(len(gap)+c.Width).Align(c.Align)
		for row, cell := range c.Cells {
			rows[row] = append(rows[row], gap+cells.Cut(cell, c.Width))
		}
	}
	drawn := table.New().Headers(titles...).Rows(rows...).Wrap(false).
		BorderTop(false).BorderBottom(false).BorderLeft(false).BorderRight(false).BorderHeader(false).BorderColumn(false).
		StyleFunc(func(_, column int) lipgloss.Style { return styles[column] })
	return strings.Split(drawn.String(), "\n")
}
