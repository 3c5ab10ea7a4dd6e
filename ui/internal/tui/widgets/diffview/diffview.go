// Package diffview shows diffs, numbered and highlighted: as rows for another screen, or as a scrolling screen of their own.
package diffview

import (
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/store/journal"
	"agent/reins/themes"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/keys"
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
	closeKey    = keys.New("diff.close", "back", "esc", "q", "n")
)

// YesKey answers the screen's question.
var YesKey = keys.New("diff.yes", "do what the screen offers", "y")

// Model is a screen of changed files. Set its fields before it is shown.
type Model struct {
	Remark   string   // stands above the files; it may have several lines
	Question string   // if set, the screen asks it
	Yes      tea.Cmd  // runs if the user agrees, as the screen closes; if nil, the owner takes the answer
	Hints    []string // of further keys, which the screen's owner takes
	Status   string   // if set, it stands in place of the hints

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
	case YesKey.Matches(key) && m.asksYesOrNo():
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
		for line := range strings.Lines(m.Remark) {
			m.page.Add(cells.Wrap(m.theme.Muted.Render(cells.Line(line)), width)...)
		}
		m.page.Add("")
	}
	for i, file := range m.files {
		if i > 0 {
			m.page.Add("")
		}
		m.starts = append(m.starts, m.page.Len())
		m.page.AddFile(file)
	}
}

func (m *Model) heading(width int) string {
	var files, added, removed int
	for _, file := range m.files {
		if added, removed = added+file.Added, removed+file.Removed; !file.Git {
			files++
		}
	}
	total := m.theme.Muted.Render(label.Changed(journal.Tally{Files: files, Git: files < len(m.files)}))
	if added+removed > 0 {
		total += "  " + label.Lines(m.theme, added, removed)
	}
	return label.Spread(m.theme.Accent.Bold(true).Render(cells.Line(m.title)), total, width)
}

// hints gives up the last ones, and then the place, to keep those of the screen's own keys whole.
func (m *Model) hints(width int) string {
	if m.Status != "" {
		return cells.Cut(m.theme.Warning.Render(cells.Line(m.Status)), width)
	}
	hints, place := append(slices.Clone(m.Hints), closeKey.Hint("back")), ""
	if m.Question != "" {
		hints[len(hints)-1] = closeKey.Hint("no")
	}
	if m.asksYesOrNo() {
		hints = slices.Insert(hints, 0, YesKey.Hint("yes"))
	}
	needed := len(hints)
	if m.page.Len() > m.height {
		hints = append(hints, pageDownKey.Hint("more"))
		if len(m.files) > 1 {
			hints = append(hints, nextKey.Hint("next file"))
		}
		place = m.theme.Muted.Render(fmt.Sprintf("%d–%d of %d", m.top+1, m.top+m.height, m.page.Len()))
	}
	for place != "" && cells.Width(label.Hints(m.theme, hints...)+"  "+place) > width {
		if len(hints) > needed {
			hints = hints[:len(hints)-1]
		} else {
			place = ""
		}
	}
	return label.Spread(label.Hints(m.theme, hints...), place, width)
}

func (m *Model) asksYesOrNo() bool {
	return m.Question != "" && m.Yes != nil
}
