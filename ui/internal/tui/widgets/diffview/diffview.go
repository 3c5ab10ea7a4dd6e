// Package diffview shows diffs, numbered and highlighted: as rows for another screen, or as a scrolling screen of their own.
// Page is the rows, and Model the screen.
package diffview

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/store/journal"
	"agent/reins/themes"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/keys"
	"agent/reins/ui/internal/tui/widgets"
)

var (
	moves = keys.Moves{
		Up:       keys.New("diff.up", "scroll up", "up", "k"),
		Down:     keys.New("diff.down", "scroll down", "down", "j"),
		PageUp:   keys.New("diff.page_up", "a page up", "pgup"),
		PageDown: keys.New("diff.page_down", "a page down", "pgdown", " "),
		Top:      keys.New("diff.top", "to the top", "home"),
		End:      keys.New("diff.end", "to the end", "end"),
	}
	nextKey     = keys.New("diff.next_file", "the next file", "tab", "right")
	previousKey = keys.New("diff.previous_file", "the file before", "shift+tab", "left")
	closeKey    = keys.New("diff.close", "back", "esc", "q", "n")
)

// YesKey answers the screen's question.
var YesKey = keys.New("diff.yes", "do what the screen offers", "y")

// File is what was done to one file.
type File struct {
	Path           string
	From           string // its old path, if it was moved
	Git            bool   // it stands for git's own files in the folder at Path
	Diff           string // unified
	Added, Removed int    // lines
	Note           string // anything else that the user should know of it
}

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
	case previousKey.Matches(key) && at > 0:
		m.top = m.starts[at-1]
	case nextKey.Matches(key) && onHeading && at+1 < len(m.starts):
		m.top = m.starts[at+1]
	case nextKey.Matches(key) && !onHeading && at < len(m.starts):
		m.top = m.starts[at]
	default:
		by, _ := moves.Distance(key, max(1, m.height-1), m.page.Len())
		m.top = max(0, m.top+by)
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
	lines := slices.Concat([]string{m.heading(width), ""}, widgets.Fit(m.page.Rows(m.top, m.height), m.height+1), question, []string{m.hints(width)})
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
	return label.Spread(widgets.Title(m.theme, cells.Line(m.title)), total, width)
}

// hints leaves out those for scrolling, and then the position, to keep the owner's whole.
func (m *Model) hints(width int) string {
	if m.Status != "" {
		return cells.Cut(m.theme.Warning.Render(cells.Line(m.Status)), width)
	}
	hints := append(slices.Clone(m.Hints), closeKey.Hint("back"))
	if m.Question != "" {
		hints[len(hints)-1] = closeKey.Hint("no")
	}
	if m.asksYesOrNo() {
		hints = slices.Insert(hints, 0, YesKey.Hint("yes"))
	}
	position := widgets.Position(m.top, m.height, m.page.Len())
	room := width - cells.Width(position) - 2
	if position == "" || cells.Width(label.Hints(m.theme, hints...)) > room {
		return cells.Cut(label.Hints(m.theme, hints...), width)
	}
	if hints = append(hints, moves.PageDown.Hint("more")); len(m.files) > 1 {
		hints = append(hints, nextKey.Hint("next file"))
	}
	return label.Spread(widgets.Hints(m.theme, room, hints...), m.theme.Muted.Render(position), width)
}

func (m *Model) asksYesOrNo() bool {
	return m.Question != "" && m.Yes != nil
}
