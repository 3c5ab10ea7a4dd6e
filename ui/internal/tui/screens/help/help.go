// Package help is the screen that lists the keys in force and the slash commands.
package help

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/themes"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/keys"
	"agent/reins/ui/internal/tui/screens/chat"
)

var (
	upKey       = keys.New("help.up", "scroll up", "up")
	downKey     = keys.New("help.down", "scroll down", "down")
	pageUpKey   = keys.New("help.page_up", "a page up", "pgup")
	pageDownKey = keys.New("help.page_down", "a page down", "pgdown")
	closeKey    = keys.New("help.close", "back", "esc", "enter")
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
	theme     *themes.Theme
	groups    []group
	top, page int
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
		spelt := b.Keys()
		for i := range spelt {
			spelt[i] = keys.Spell(spelt[i])
		}
		byPlace[b.Place()] = append(byPlace[b.Place()], entry{strings.Join(spelt, ", "), b.Meaning})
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
	for binding, by := range map[*keys.Binding]int{upKey: -1, downKey: 1, pageUpKey: -m.page, pageDownKey: m.page} {
		if binding.Matches(key) {
			m.top = max(0, m.top+by)
		}
	}
	return nil, closeKey.Matches(key)
}

// View returns height lines.
func (m *Model) View(width, height int) []string {
	rows := m.layOut(width)
	m.page = max(1, height-4)
	m.top = max(0, min(m.top, len(rows)-m.page))
	shown := rows[m.top:min(m.top+m.page, len(rows))]

	hints, position := []string{closeKey.Hint("back")}, ""
	if len(shown) < len(rows) {
		hints = append(hints, keys.Both(upKey, downKey, "scroll"), pageDownKey.Hint("more"))
		position = fmt.Sprintf("%d–%d of %d", m.top+1, m.top+len(shown), len(rows))
	}
	title := m.theme.Accent.Bold(true).Render("Keys and commands") + m.theme.Muted.Render("  `reins keys --help` says how to change a key")
	footer := label.Spread(label.Hints(m.theme, hints...), m.theme.Muted.Render(position), width)
	return slices.Concat([]string{title, ""}, shown, make([]string, m.page-len(shown)+1), []string{footer})
}

// layOut adds each group to the shortest column, so that the first ones are all at the top.
func (m *Model) layOut(width int) []string {
	columns := make([][]string, max(1, width/columnWidth))
	each := (width + columnGap) / len(columns)
	heights := make([]int, len(columns))
	for _, g := range m.groups {
		i := slices.Index(heights, slices.Min(heights))
		columns[i] = append(columns[i], m.draw(g, each-columnGap)...)
		heights[i] = len(columns[i])
	}
	rows := make([]string, slices.Max(heights)-1)
	for row := range rows {
		for i, column := range columns {
			rows[row] = cells.Pad(rows[row], i*each) + at(column, row)
		}
	}
	return rows
}

func (m *Model) draw(g group, width int) []string {
	lines := []string{m.theme.Accent.Render(g.title)}
	left := min(keyWidth, width/2)
	for _, e := range g.entries {
		names, meaning := cells.Wrap(e.keys, left-2), cells.Wrap(m.theme.Muted.Render(e.meaning), width-left-2)
		for i := range max(len(names), len(meaning)) {
			lines = append(lines, "  "+cells.Pad(at(names, i), left)+at(meaning, i))
		}
	}
	return append(lines, "")
}

func at(lines []string, i int) string {
	if i < len(lines) {
		return lines[i]
	}
	return ""
}
