package stats

import (
	"cmp"
	"slices"
	"strings"

	"agent/reins/ui/internal/cells"
)

const (
	gap          = 2
	leastName    = 10 // a date
	greatestName = 40
)

// table is a heading and a line for each row, with as many columns as fit. Long names are cut before a column goes.
func table(heading string, rows []Row, measures []measure, width int) []string {
	const usefulName = 16
	names, nameWidth := []string{heading}, leastName
	for _, row := range rows {
		name := cmp.Or(cells.Line(row.Name), "?")
		names, nameWidth = append(names, name), max(nameWidth, min(cells.Width(name), greatestName))
	}
	figures, used := make([]string, len(names)), 0
	for _, m := range measures {
		texts := []string{m.heading}
		for _, row := range rows {
			texts = append(texts, m.text(row.Figures))
		}
		columnWidth := gap + len(slices.MaxFunc(texts, func(a, b string) int { return len(a) - len(b) }))
		if used > 0 && min(nameWidth, usefulName)+used+columnWidth > width {
			break
		}
		for i, text := range texts {
			figures[i] += strings.Repeat(" ", columnWidth-len(text)) + text
		}
		used += columnWidth
	}
	for i, name := range names {
		names[i] = cells.Pad(name, max(1, min(nameWidth, width-used))) + figures[i]
	}
	return names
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
