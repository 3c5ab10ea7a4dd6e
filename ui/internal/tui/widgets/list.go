package widgets

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/viewport"
	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/tui/keys"
)

// Pager scrolls through lines. Its zero value is empty.
type Pager struct{ viewport viewport.Model }

// SetLines replaces the content, cut to width, and keeps the scroll position as far as it can.
func (p *Pager) SetLines(lines []string, width, height int) {
	var content strings.Builder
	for _, line := range lines {
		content.WriteString(cells.Cut(line, width) + "\n")
	}
	p.viewport.Height = height
	p.viewport.SetContent(strings.TrimSuffix(content.String(), "\n"))
	p.viewport.SetYOffset(p.viewport.YOffset)
}

// Scroll acts on a key if it is one of moves.
func (p *Pager) Scroll(moves keys.Moves, key tea.KeyMsg) {
	by, _ := moves.Distance(key, p.viewport.Height, p.viewport.TotalLineCount())
	p.viewport.SetYOffset(p.viewport.YOffset + by)
}

// View returns as many lines as the height given to SetLines.
func (p *Pager) View() []string {
	return Fit(strings.Split(p.viewport.View(), "\n"), p.viewport.Height)
}

// Position is like "1–20 of 31", or "" if all the lines are in view.
func (p *Pager) Position() string {
	return Position(p.viewport.YOffset, p.viewport.Height, p.viewport.TotalLineCount())
}

// Position is Pager.Position for a view of height lines that starts at top.
func Position(top, height, total int) string {
	if total <= height {
		return ""
	}
	return fmt.Sprintf("%d–%d of %d", top+1, top+height, total)
}

// List is a scrolling list with one item selected. Its zero value is empty.
//
// It is built on a viewport, and not on Bubbles' list, whose rows must all be of one height and which turns whole pages.
type List[T any] struct {
	items []T
	index int
	top   int // the first item in view
	page  int // how many items are in view
	lines Pager
}

// Items returns the list's own slice.
func (l *List[T]) Items() []T { return l.items }

// Len is the number of items.
func (l *List[T]) Len() int { return len(l.items) }

// Index is the position of the selected item.
func (l *List[T]) Index() int { return l.index }

// Selected returns the zero T if the list is empty.
func (l *List[T]) Selected() (item T) {
	if len(l.items) == 0 {
		return item
	}
	return l.items[l.index]
}

// Set replaces the items. The selection keeps its position; follow with SelectFunc to keep it on its item.
func (l *List[T]) Set(items []T) {
	l.items = items
	l.Select(l.index)
}

// Select selects the item at a position, or the nearest one.
func (l *List[T]) Select(index int) { l.index = max(0, min(index, len(l.items)-1)) }

// SelectFunc selects the first item that matches, and reports whether there is one.
func (l *List[T]) SelectFunc(matches func(T) bool) bool {
	i := slices.IndexFunc(l.items, matches)
	if i >= 0 {
		l.index = i
	}
	return i >= 0
}

// Move acts on a key, and reports whether it is one of moves.
func (l *List[T]) Move(moves keys.Moves, key tea.KeyMsg) bool {
	by, isMove := moves.Distance(key, l.page, len(l.items))
	l.Select(l.index + by)
	return isMove
}

// Cycle is Move for a short list, in which a step past either end comes round to the other.
func (l *List[T]) Cycle(moves keys.Moves, key tea.KeyMsg) {
	if by, _ := moves.Distance(key, 0, 0); len(l.items) > 0 {
		l.index = (l.index + len(l.items) + by) % len(l.items)
	}
}

// Window returns the range of items to show in a number of rows. It scrolls no further than the selection needs.
func (l *List[T]) Window(rows int) (from, to int) {
	l.page = max(1, rows)
	l.top = max(0, l.index-l.page+1, min(l.top, l.index, len(l.items)-l.page))
	return l.top, min(l.top+l.page, len(l.items))
}

// View returns height lines. It draws only the items of its Window, each of which may take several lines.
func (l *List[T]) View(width, height int, draw func(i int, item T) string) []string {
	var lines []string
	var start, end int // of the selected item's lines
	from, to := l.Window(height)
	for i := from; i < to; i++ {
		row := strings.Split(draw(i, l.items[i]), "\n")
		if i == l.index {
			start, end = len(lines), len(lines)+len(row)
		}
		lines = append(lines, row...)
	}
	if len(lines) > l.page {
		l.page = max(1, l.page*(to-from)/len(lines))
	}
	l.lines.SetLines(lines, width, height)
	l.lines.viewport.SetYOffset(min(start, max(l.lines.viewport.YOffset, end-height)))
	return l.lines.View()
}
