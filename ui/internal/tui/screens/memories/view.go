package memories

import (
	"fmt"
	"slices"
	"strings"

	"agent/reins/engine"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/term"
)

const (
	narrow     = 60 // a screen that has room only for the facts' texts
	marksWidth = 25
)

// View returns height lines, of which there must be 8 or more.
func (m *Model) View(width, height int) []string {
	count := fmt.Sprint(len(m.facts))
	if len(m.query) > 0 {
		count += " found"
	}
	head := []string{label.Spread(m.theme.Accent.Bold(true).Render("Memory"), m.theme.Muted.Render(count), width), ""}
	detail := m.detail(width)
	detailHeight := min(5, height/4)
	detail = append(detail, make([]string, detailHeight)...)[:detailHeight]
	lines := slices.Concat(head, m.rows(width, height-len(head)-detailHeight-3), []string{""}, detail, m.footer(width))
	for i, line := range lines {
		lines[i] = cells.Cut(line, width)
	}
	return lines
}

func (m *Model) rows(width, height int) []string {
	lines := make([]string, max(1, height))
	switch {
	case len(m.facts) > 0 || !m.loaded:
	case len(m.query) > 0:
		lines[0] = m.theme.Muted.Render("  No fact matches.")
	default:
		lines[0] = m.theme.Muted.Render(`  Nothing yet. Say "remember that …" in a task, or add a fact here.`)
	}
	m.page = len(lines)
	m.top = max(0, m.selected-m.page+1, min(m.top, m.selected, len(m.facts)-m.page))
	for i, fact := range m.facts[m.top:min(m.top+m.page, len(m.facts))] {
		mark := "  "
		if m.top+i == m.selected {
			mark = m.theme.Accent.Render("▸ ")
		}
		lines[i] = mark + Text(fact)
		if width >= narrow {
			lines[i] = cells.Pad(lines[i], width-marksWidth) + m.theme.Muted.Render(fmt.Sprintf("  %-10s  %s", Kind(fact), Scope(fact.Workspace == "")))
		}
	}
	return lines
}

// detail is the latest news, or else all of the selected fact.
func (m *Model) detail(width int) []string {
	fact := m.current()
	switch {
	case m.failed:
		return cells.Wrap(m.theme.Danger.Render("✗ "+cells.Line(m.status)), width)
	case m.status != "":
		return cells.Wrap(cells.Line(m.status), width)
	case m.removing.ID != 0:
		return cells.Wrap(Text(m.removing), width)
	case fact.ID == 0 || m.adding:
		return nil
	}
	about := []string{fmt.Sprintf("fact %d", fact.ID), fact.Source + " " + label.Age(fact.Added), "not used yet"}
	if fact.Uses > 0 {
		about[2] = fmt.Sprintf("used %d×, last %s", fact.Uses, label.Age(fact.Used))
	}
	if len(fact.Tags) > 0 {
		about = append(about, strings.Join(fact.Tags, ", "))
	}
	return append(cells.Wrap(Text(fact), width), m.theme.Muted.Render(cells.Line(strings.Join(about, " · "))))
}

func (m *Model) footer(width int) []string {
	field := func(prompt string, text []rune, placeholder string) string {
		if len(text) == 0 {
			return m.theme.Accent.Render(prompt) + term.Caret + m.theme.Muted.Render(placeholder)
		}
		return m.theme.Accent.Render(prompt) + label.End(string(text), width-4) + term.Caret
	}
	pin := pinKey.Hint("pin")
	if m.current().Pinned {
		pin = pinKey.Hint("unpin")
	}
	switch {
	case m.removing.ID != 0:
		return []string{m.theme.Warning.Render("Remove this fact?"), label.Hints(m.theme, yesKey.Hint("remove"), backKey.Hint("keep"))}
	case m.adding:
		hints := label.Hints(m.theme, saveKey.Hint("add"), scopeKey.Hint("for: "+Scope(m.everywhere)), backKey.Hint("cancel"))
		return []string{field("+ ", m.draft, "One short fact"), hints}
	default:
		hints := label.Hints(m.theme, addKey.Hint("add"), pin, removeKey.Hint("remove"), backKey.Hint("back"))
		return []string{field("/ ", m.query, "Type to search"), hints}
	}
}

// Text is a fact and its key, safe for a terminal.
func Text(fact engine.Fact) string {
	if fact.Key == "" || strings.Contains(strings.ToLower(fact.Text), fact.Key) {
		return cells.Line(fact.Text)
	}
	return cells.Line(fact.Key + ": " + fact.Text)
}

// Kind says in a word when a fact is recalled.
func Kind(fact engine.Fact) string {
	switch {
	case fact.Pinned:
		return "pinned"
	case fact.Standing:
		return "preference"
	default:
		return "fact"
	}
}

// Scope says where a fact holds.
func Scope(everywhere bool) string {
	if everywhere {
		return "everywhere"
	}
	return "this folder"
}
