// Package help is the screen that lists the keys in force and the slash commands.
package help

import (
	"cmp"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/themes"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/keys"
	"agent/reins/ui/internal/tui/screens/chat"
	"agent/reins/ui/internal/tui/widgets"
)

var (
	moves = keys.Moves{
		Up:       keys.New("help.up", "scroll up", "up"),
		Down:     keys.New("help.down", "scroll down", "down"),
		PageUp:   keys.New("help.page_up", "a page up", "pgup"),
		PageDown: keys.New("help.page_down", "a page down", "pgdown"),
	}
	closeKey = keys.New("help.close", "back", "esc", "enter")
)

const (
	keyWidth    = 21
	columnWidth = 64 // at the least
	columnGap   = 3
	commands    = "commands"
)

// places come in this order. Any other follows them, under its own name.
var places = []place{
	{"console", "Everywhere"}, {"chat", "Conversation"}, {commands, "Commands"}, {"approval", "An approval"},
	{"dashboard", "Tasks"}, {"sessions", "Sessions"}, {"input", "Writing a message"}, {"complete", "Suggestions"},
	{"select", "Selecting"}, {"search", "Searching"}, {"diff", "A diff"}, {"rewind", "Rewinding"}, {"memory", "Memory"},
	{"stats", "Stats"}, {"models", "Models"}, {"download", "A download"}, {"themes", "Themes"}, {"help", "This screen"},
}

type place struct{ name, title string }

type group struct {
	title   string
	entries []entry
}

type entry struct{ keys, meaning string }

// Model is the screen.
type Model struct {
	theme  *themes.Theme
	groups []group
	pager  widgets.Pager
}

// New returns the screen, with the keys of one place first.
func New(theme *themes.Theme, first string) *Model {
	byPlace := map[string][]entry{}
	for _, command := range chat.Commands() {
		byPlace[commands] = append(byPlace[commands], entry{command.Usage(), command.Help})
	}
	byPlace[commands] = append(byPlace[commands], entry{"@FILE", "send a file or an image with the message"}, entry{"!COMMAND", "run a command yourself"})
	order := slices.Clone(places)
	if i := slices.IndexFunc(places, func(p place) bool { return p.name == first }); i >= 0 {
		order = slices.Insert(order, 0, places[i])
	}
	for _, b := range keys.All() {
		byPlace[b.Place()] = append(byPlace[b.Place()], entry{b.Spelt(), b.Meaning})
		order = append(order, place{name: b.Place()})
	}
	m := &Model{theme: theme}
	for _, p := range order {
		if entries := byPlace[p.name]; entries != nil {
			m.groups = append(m.groups, group{cmp.Or(p.title, p.name), entries})
			delete(byPlace, p.name)
		}
	}
	return m
}

// Key scrolls or closes.
func (m *Model) Key(key tea.KeyMsg) (cmd tea.Cmd, closed bool) {
	m.pager.Scroll(moves, key)
	return nil, closeKey.Matches(key)
}

// View returns height lines.
func (m *Model) View(width, height int) []string {
	m.pager.SetLines(m.layOut(width), width, max(1, height-4))
	hints := []string{closeKey.Hint("back")}
	if m.pager.Position() != "" {
		hints = append(hints, moves.Hint("scroll"), moves.PageDown.Hint("more"))
	}
	title := widgets.Title(m.theme, "Keys and commands") + m.theme.Muted.Render("  `reins keys --help` says how to change a key")
	footer := label.Spread(label.Hints(m.theme, hints...), m.theme.Muted.Render(m.pager.Position()), width)
	return slices.Concat([]string{title, ""}, m.pager.View(), []string{"", footer})
}

// layOut adds each group to the shortest column, so that the first ones are all at the top.
func (m *Model) layOut(width int) (lines []string) {
	columns := make([][]string, max(1, width/columnWidth))
	each := (width + columnGap) / len(columns)
	heights := make([]int, len(columns))
	for _, g := range m.groups {
		i := slices.Index(heights, slices.Min(heights))
		columns[i] = append(columns[i], m.draw(g, each-columnGap)...)
		heights[i] = len(columns[i])
	}
	for i, column := range columns {
		lines = widgets.Beside(lines, i*each, column)
	}
	return lines[:len(lines)-1] // less the gap after the last group
}

func (m *Model) draw(g group, width int) []string {
	lines := []string{m.theme.Accent.Render(g.title)}
	left := min(keyWidth, width/2)
	for _, e := range g.entries {
		for _, line := range widgets.Beside(cells.Wrap(e.keys, left-2), left, cells.Wrap(m.theme.Muted.Render(e.meaning), width-left-2)) {
			lines = append(lines, "  "+line)
		}
	}
	return append(lines, "")
}
