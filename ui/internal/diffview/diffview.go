// Package diffview shows diffs, numbered and highlighted: as rows for another screen, or as a scrolling screen of their own.
package diffview

import (
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/themes"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/keys"
	"agent/reins/ui/internal/label"
)

var (
	upKey       = keys.New("diff.up", "scroll up", "up", "k")
	downKey     = keys.New("diff.down", "scroll down", "down", "j")
	pageUpKey   = keys.New("diff.page_up", "a page up", "pgup")
	pageDownKey = keys.New("diff.page_down", "a page down", "pgdown", " ")
	topKey      = keys.New("diff.top", "to the top", "home")
	endKey      = keys.New("diff.end", "to the end", "end")
	nextKey     = keys.New("diff.next_file", "the next file", "tab", "right")
	previousKey = keys.New("diff.previous_file", "the file before", "shift+tab", "left")
	yesKey      = keys.New("diff.yes", "do what the screen offers", "y")
	closeKey    = keys.New("diff.close", "back", "esc", "q", "n")
)

// Model is a screen of changed files. Set its fields before it is shown.
type Model struct {
	Remark   string  // stands above the files
	Question string  // if set, the screen asks it
	Yes      tea.Cmd // runs if the user agrees, as the screen closes

	theme *themes.Theme
	title string
	files []File

	page        *Page
	starts      []int // the row of each file's heading
	top, height int
}

// New returns the screen. No text that it is given need be trusted.
func New(theme *themes.Theme, title string, files []File) *Model {
	return &Model{theme: theme, title: title, files: files, page: NewPage(theme, 0)}
}

// Key scrolls, answers or closes.
func (m *Model) Key(key tea.KeyMsg) (cmd tea.Cmd, closed bool) {
	switch at, onHeading := slices.BinarySearch(m.starts, m.top); {
	case closeKey.Matches(key):
		return nil, true
	case yesKey.Matches(key) && m.Question != "":
		return m.Yes, true
	case upKey.Matches(key):
		m.top--
	case downKey.Matches(key):
		m.top++
	case pageUpKey.Matches(key):
		m.top -= max(1, m.height-1)
	case pageDownKey.Matches(key):
		m.top += max(1, m.height-1)
	case topKey.Matches(key):
		m.top = 0
	case endKey.Matches(key):
		m.top = m.page.Len()
	case previousKey.Matches(key) && at > 0:
		m.top = m.starts[at-1]
	case nextKey.Matches(key) && onHeading && at+1 < len(m.starts):
		m.top = m.starts[at+1]
	case nextKey.Matches(key) && !onHeading && at < len(m.starts):
		m.top = m.starts[at]
	}
	return nil, false
}

// View returns height lines.
func (m *Model) View(width, height int) []string {
	if width != m.page.width {
		before := max(1, m.page.Len())
		m.layOut(width)
		m.top = m.top * m.page.Len() / before
	}
	var question []string
	if m.Question != "" {
		question = cells.Wrap(m.theme.Warning.Bold(true).Render(cells.Line(m.Question)), width)
	}
	m.height = max(1, height-4-len(question))
	m.top = max(0, min(m.top, m.page.Len()-m.height))
	rows := m.page.Rows(m.top, m.height)
	lines := slices.Concat([]string{m.heading(width), ""}, rows, make([]string, m.height-len(rows)+1), question, []string{m.hints(width)})
	return lines[max(0, len(lines)-height):]
}

func (m *Model) layOut(width int) {
	m.page, m.starts = NewPage(m.theme, width), nil
	if m.Remark != "" {
		m.page.Add(append(cells.Wrap(m.theme.Muted.Render(cells.Line(m.Remark)), width), "")...)
	}
	for i, file := range m.files {
		if i > 0 {
			m.page.Add("")
		}
		m.starts = append(m.starts, m.page.Len())
		name := m.theme.Accent.Render(strings.ReplaceAll(cells.Reveal(file.Path), "\n", `\n`))
		m.page.Add(cells.Wrap(name+"  "+label.Lines(m.theme, file.Added, file.Removed), width)...)
		if file.Note != "" {
			m.page.Add(cells.Wrap(m.theme.Warning.Render("! "+cells.Line(file.Note)), width)...)
		}
		m.page.AddDiff(file.Path, file.Diff)
	}
}

func (m *Model) heading(width int) string {
	var added, removed int
	for _, file := range m.files {
		added, removed = added+file.Added, removed+file.Removed
	}
	total := m.theme.Muted.Render(label.Plural(len(m.files), "file")) + "  " + label.Lines(m.theme, added, removed)
	return label.Spread(m.theme.Accent.Bold(true).Render(cells.Line(m.title)), total, width)
}

func (m *Model) hints(width int) string {
	hints, place := []string{closeKey.Hint("back")}, ""
	if m.Question != "" {
		hints = []string{yesKey.Hint("yes"), closeKey.Hint("no")}
	}
	if m.page.Len() > m.height {
		hints = append(hints, pageDownKey.Hint("more"))
		if len(m.files) > 1 {
			hints = append(hints, nextKey.Hint("next file"))
		}
		place = m.theme.Muted.Render(fmt.Sprintf("%d–%d of %d", m.top+1, m.top+m.height, m.page.Len()))
	}
	return label.Spread(label.Hints(m.theme, hints...), place, width)
}
