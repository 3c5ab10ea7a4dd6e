package diffview

import (
	"fmt"
	"sort"
	"strings"
	"sync"

	"agent/reins/themes"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/widgets/markdown"
)

// Page is rows of one width, diffs among them. Those are coloured only as they come into view, so that a long diff
// opens at once. A viewport would need every row coloured first: 0.5 s for 5,000 lines (diffview_test.go).
type Page struct {
	theme  *themes.Theme
	width  int
	parts  []part
	length int
}

type part struct {
	end   int             // the row after its last
	rows  []string        // nil until it is painted
	paint func() []string // gives as many rows as were set aside
}

// NewPage returns an empty page.
func NewPage(theme *themes.Theme, width int) *Page {
	return &Page{theme: theme, width: width}
}

// Len is how many rows there are.
func (p *Page) Len() int { return p.length }

// Add appends rows that are ready to show.
func (p *Page) Add(rows ...string) {
	p.reserve(len(rows), func() []string { return rows })
}

func (p *Page) reserve(rows int, paint func() []string) {
	p.length += rows
	p.parts = append(p.parts, part{end: p.length, paint: paint})
}

// Rows returns count rows, or as many as there are from there on.
func (p *Page) Rows(from, count int) (rows []string) {
	first := sort.Search(len(p.parts), func(i int) bool { return p.parts[i].end > from })
	for i := first; i < len(p.parts) && len(rows) < count; i++ {
		part := &p.parts[i]
		if part.rows == nil {
			part.rows = part.paint()
		}
		rest := part.rows[max(0, len(part.rows)-(part.end-from)):]
		rows = append(rows, rest[:min(len(rest), count-len(rows))]...)
	}
	return rows
}

// AddDiff appends one file's unified diff, which need not be trusted. It hides nothing: what would not show is escaped.
func (p *Page) AddDiff(path, unified string) {
	runs := parse(cells.Reveal(unified))
	language := sync.OnceValue(func() string { return markdown.LanguageOf(path) }) // too slow to ask for each of thousands of files
	digits := 0
	for _, r := range runs {
		digits = max(digits, len(fmt.Sprint(r.number+len(r.lines)-1)))
	}
	for i, r := range runs {
		rows := len(r.layOut(strings.Join(r.lines, "\n"), p.width-digits-len(" + ")))
		p.reserve(rows, func() []string { return p.paint(r, marksOf(runs, i), digits, language()) })
	}
}

// marksOf returns the changed words of a run, by line, if it replaces another or is replaced.
func marksOf(runs []run, i int) (marks map[int][]cells.Span) {
	if i+1 < len(runs) && runs[i].sign == '-' && runs[i+1].sign == '+' {
		marks, _ = changedWords(runs[i].lines, runs[i+1].lines)
	} else if i > 0 && runs[i-1].sign == '-' && runs[i].sign == '+' {
		_, marks = changedWords(runs[i-1].lines, runs[i].lines)
	}
	return marks
}

// AddFile appends a file's name, its note and its diff.
func (p *Page) AddFile(file File) {
	name, after := label.Path(file.Path), label.Lines(p.theme, file.Added, file.Removed)
	if file.From != "" {
		name = label.Path(file.From) + " → " + name
	}
	if file.Git {
		after = p.theme.Muted.Render("git's own files")
	}
	p.Add(cells.Wrap(p.theme.Accent.Render(name)+"  "+after, p.width)...)
	if file.Note != "" {
		p.Add(cells.Wrap(p.theme.Warning.Render("! "+cells.Line(file.Note)), p.width)...)
	}
	p.AddDiff(file.Path, file.Diff)
}

// layOut breaks a remark between its words, and code so that nothing is dropped.
func (r run) layOut(text string, width int) []string {
	if r.sign == '·' {
		return cells.Wrap(text, width)
	}
	return cells.Break(text, width)
}

// paint gives new code its own colours, and what has gone one colour. A line's sign is repeated on each row
// that it wraps to, so that no row passes for another kind.
func (p *Page) paint(r run, marks map[int][]cells.Span, digits int, language string) (rows []string) {
	style, lines := p.theme.Muted, r.lines
	switch r.sign {
	case '-':
		style = p.theme.Removed
	case '+':
		style = p.theme.Added
	}
	highlighted := r.sign == '+' && language != ""
	if highlighted {
		lines = strings.Split(markdown.Highlight(p.theme, strings.Join(lines, "\n"), language), "\n")
	}
	for i, line := range lines {
		number := ""
		if r.number > 0 {
			number = fmt.Sprint(r.number + i)
		}
		if marks[i] != nil {
			line = cells.Mark(line, marks[i])
		}
		for _, row := range r.layOut(line, p.width-digits-len(" + ")) {
			if !highlighted {
				row = style.Render(row)
			}
			rows, number = append(rows, style.Render(fmt.Sprintf("%*s %c ", digits, number, r.sign))+row), ""
		}
	}
	return rows
}
