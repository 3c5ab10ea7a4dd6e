package dashboard

import (
	"slices"
	"strings"

	"agent/reins/store/journal"
	"agent/reins/themes"
	"agent/reins/ui/internal/cells"
)

const columnGap = "  "

// column is one fact about each task.
type column struct {
	title string
	width int  // at the least
	fits  bool // it widens for a cell in view that needs more
	grow  int  // its share of the room left over
	from  int  // the narrowest table that shows it
	cell  func(journal.Summary) string
}

// table is a scrolling list of tasks, one line each, with one of them selected.
type table struct {
	theme    *themes.Theme
	columns  []column
	rows     []journal.Summary
	selected int
	top      int // the first row in view
	page     int // the rows in view
}

// setRows replaces the rows. The selection stays on its task, wherever that has moved.
func (t *table) setRows(rows []journal.Summary) {
	was := t.current()
	t.rows = rows
	if i := slices.IndexFunc(rows, func(row journal.Summary) bool { return row.Task == was.Task }); i >= 0 {
		t.selected = i
	}
	t.choose(t.selected)
}

// current has no Task if there are no rows.
func (t *table) current() journal.Summary {
	if len(t.rows) == 0 {
		return journal.Summary{}
	}
	return t.rows[t.selected]
}

// choose moves the selection to a row, or as near as there is one.
func (t *table) choose(row int) {
	t.selected = max(0, min(row, len(t.rows)-1))
}

// move moves the selection by rows, and by pages.
func (t *table) move(rows, pages int) {
	t.choose(t.selected + rows + pages*t.page)
}

// view returns exactly height lines: the heading, then the rows in view.
func (t *table) view(width, height int) []string {
	if t.page = height; height > 1 {
		t.page-- // for the heading
	}
	t.top = max(0, t.selected-t.page+1, min(t.top, t.selected, len(t.rows)-t.page))
	end := min(t.top+t.page, len(t.rows))
	columns := t.fit(width, t.rows[min(t.top, end):end])
	var lines []string
	if t.page < height {
		lines = append(lines, t.theme.Muted.Render(columnGap+line(columns, func(c column) string { return c.title })))
	}
	for i := t.top; i < end; i++ {
		mark := columnGap
		switch {
		case i == t.selected:
			mark = t.theme.Accent.Render("▸ ")
		case i == t.top && i > 0:
			mark = t.theme.Muted.Render("↑ ")
		case i == end-1 && end < len(t.rows):
			mark = t.theme.Muted.Render("↓ ")
		}
		lines = append(lines, mark+line(columns, func(c column) string { return c.cell(t.rows[i]) }))
	}
	return append(lines, make([]string, height-len(lines))...)
}

// fit returns the columns that show at a width, grown to fill it.
func (t *table) fit(width int, inView []journal.Summary) []column {
	columns := slices.DeleteFunc(slices.Clone(t.columns), func(c column) bool { return width < c.from })
	spare, shares := width, 0
	for i, c := range columns {
		for _, row := range inView {
			if c.fits {
				columns[i].width = max(columns[i].width, cells.Width(c.cell(row)))
			}
		}
		spare -= columns[i].width + len(columnGap)
		shares += c.grow
	}
	for i, c := range columns {
		columns[i].width += max(0, spare) * c.grow / max(1, shares)
	}
	return columns
}

func line(columns []column, text func(column) string) string {
	parts := make([]string, len(columns))
	for i, c := range columns {
		parts[i] = cells.Pad(text(c), c.width)
	}
	return strings.Join(parts, columnGap)
}
