package memories

import (
	"fmt"
	"slices"
	"strings"

	"agent/reins/engine"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/widgets"
)

const (
	narrow     = 60 // a screen that has room only for the facts' texts
	marksWidth = 25
)

// View returns height lines, of which there must be 8 or more.
func (m *Model) View(width, height int) []string {
	count := fmt.Sprint(m.facts.Len())
	if m.query.Value() != "" {
		count += " found"
	}
	head := []string{label.Spread(widgets.Title(m.theme, "Memory"), m.theme.Muted.Render(count), width), ""}
	detail := widgets.Fit(m.detail(width), min(5, height/4))
	lines := slices.Concat(head, m.rows(width, max(1, height-len(head)-len(detail)-3)), []string{""}, detail, m.footer(width))
	for i, line := range lines {
		lines[i] = cells.Cut(line, width)
	}
	return lines
}

func (m *Model) rows(width, height int) []string {
	if m.loaded && m.facts.Len() == 0 {
		why := `  Nothing yet. Say "remember that …" in a task, or add a fact here.`
		if m.query.Value() != "" {
			why = "  No fact matches."
		}
		return widgets.Fit([]string{m.theme.Muted.Render(why)}, height)
	}
	return m.facts.View(width, height, func(_ int, fact engine.Fact) string {
		line := widgets.Marker(m.theme, fact.ID == m.selected().ID) + Text(fact)
		if width < narrow {
			return line
		}
		return cells.Pad(line, width-marksWidth) + m.theme.Muted.Render(fmt.Sprintf("  %-10s  %s", Kind(fact), Scope(fact.Workspace == "")))
	})
}

// detail is the status, or else all of the selected fact.
func (m *Model) detail(width int) []string {
	fact := m.selected()
	switch {
	case m.status.Text != "":
		return m.status.View(m.theme, width)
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
	pin := pinKey.Hint("pin")
	if m.selected().Pinned {
		pin = pinKey.Hint("unpin")
	}
	switch {
	case m.removing.ID != 0:
		return []string{m.theme.Warning.Render("Remove this fact?"), label.Hints(m.theme, yesKey.Hint("remove"), backKey.Hint("keep"))}
	case m.adding:
		hints := label.Hints(m.theme, saveKey.Hint("add"), scopeKey.Hint("for: "+Scope(m.everywhere)), backKey.Hint("cancel"))
		return []string{m.draft.View(m.theme, "+ ", "One short fact", width), hints}
	default:
		hints := label.Hints(m.theme, addKey.Hint("add"), pin, removeKey.Hint("remove"), backKey.Hint("back"))
		return []string{m.query.View(m.theme, "/ ", "Type to search", width), hints}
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
