package stats

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/lipgloss"

	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/tui/widgets"
)

const gap = widgets.ColumnGap

// table is a heading and a line for each row, with as many columns as fit. Long names are cut before a column goes.
func table(heading string, rows []Row, measures []measure, width int) []string {
	const minName, usefulName, maxName = len(time.DateOnly), 16, 40
	names := widgets.Column{Title: heading}
	for _, row := range rows {
		names.Cells = append(names.Cells, cmp.Or(cells.Line(row.Name), "?"))
	}
	nameWidth, used := max(minName, min(names.Widest(), maxName)), 0
	var figures []widgets.Column
	for _, m := range measures {
		column := widgets.Column{Title: m.heading, Align: lipgloss.Right}
		for _, row := range rows {
			column.Cells = append(column.Cells, m.text(row.Figures))
		}
		if column.Width = column.Widest(); used > 0 && min(nameWidth, usefulName)+used+gap+column.Width > width {
			break
		}
		figures, used = append(figures, column), used+gap+column.Width
	}
	names.Width = max(1, min(nameWidth, width-used))
	return widgets.Table(slices.Insert(figures, 0, names))
}

// columns leaves cost out when no model had a price.
func (r Report) columns() []measure {
	return slices.DeleteFunc(slices.Clone(columns), func(m measure) bool { return m.heading == cost.heading && r.Total.Nanocost == 0 })
}

// Text is the report as three tables, at whatever width they need.
func (r Report) Text() string {
	const anyWidth = 1 << 16
	days := append(slices.Clone(r.Days), Row{"total", r.Total})
	lines := slices.Concat(table("DAY", days, r.columns(), anyWidth), []string{""}, table("MODEL", r.Models, r.columns(), anyWidth))
	if len(r.Tools) > 0 {
		lines = slices.Concat(lines, []string{""}, table("TOOL", r.Tools, toolColumns, anyWidth))
	}
	return strings.Join(lines, "\n") + "\n"
}
