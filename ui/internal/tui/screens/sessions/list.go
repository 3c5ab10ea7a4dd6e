package sessions

// list is a selection among rows, and the part of them that is in view.
type list struct {
	selected int
	top      int // the first row in view
	page     int // the rows in view
}

func (l *list) move(by, count int) {
	l.selected = max(0, min(l.selected+by, count-1))
}

// view returns height lines, with the selected row among them. size is how many lines draw gives a row.
func (l *list) view(count, height int, size func(row int) int, draw func(row int) []string) (lines []string) {
	if count > 0 {
		l.top = max(min(l.top, l.selected, earliestWith(count-1, height, size)), earliestWith(l.selected, height, size))
	}
	for l.page = 0; l.top+l.page < count && len(lines) < height; l.page++ {
		lines = append(lines, draw(l.top+l.page)...)
	}
	return fit(lines, height)
}

// earliestWith returns the first row that can be in view together with the last.
func earliestWith(last, height int, size func(row int) int) int {
	for row := last; row >= 0; row-- {
		if height -= size(row); height < 0 {
			return min(row+1, last)
		}
	}
	return 0
}

func fit(lines []string, height int) []string {
	height = max(0, height)
	return append(lines, make([]string, height)...)[:height]
}
