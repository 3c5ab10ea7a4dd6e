package memories

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/ui/internal/cells"
)

// longestTyped is above the limit on a fact, so that a long paste is refused with its reason, and not kept in part.
const longestTyped = 2000

// Key takes a key. closed means that the user has left the screen.
func (m *Model) Key(key tea.KeyMsg) (cmd tea.Cmd, closed bool) {
	m.status, m.failed = "", false
	switch {
	case m.removing.ID != 0:
		return m.confirm(key), false
	case m.adding:
		return m.draftKey(key), false
	case key.Type == tea.KeyEsc:
		m.stop()
		return nil, true
	default:
		return m.listKey(key), false
	}
}

func (m *Model) confirm(key tea.KeyMsg) tea.Cmd {
	fact := m.removing
	m.removing = engine.Fact{}
	if key.Type != tea.KeyRunes || key.Paste || string(key.Runes) != "y" {
		return nil
	}
	return m.remove(fact)
}

func (m *Model) draftKey(key tea.KeyMsg) tea.Cmd {
	switch key.Type {
	case tea.KeyEsc:
		m.adding = false
	case tea.KeyTab:
		m.everywhere = !m.everywhere
	case tea.KeyEnter:
		return m.add()
	default:
		m.draft = edited(m.draft, key)
	}
	return nil
}

func (m *Model) listKey(key tea.KeyMsg) tea.Cmd {
	switch fact := m.current(); {
	case key.Type == tea.KeyCtrlA:
		if m.adding = true; len(m.draft) == 0 {
			m.draft = slices.Clone(m.query)
		}
	case key.Type == tea.KeyCtrlP && fact.ID != 0:
		return m.pin(fact)
	case key.Type == tea.KeyCtrlX, key.Type == tea.KeyDelete:
		m.removing = fact
	}
	if query := edited(m.query, key); !slices.Equal(query, m.query) {
		m.query, m.selected = query, -1 // until the search is back, no key acts on a fact that it may not find
		return m.Load()
	}
	if by, moves := map[tea.KeyType]int{
		tea.KeyUp: -1, tea.KeyDown: 1, tea.KeyPgUp: -m.page, tea.KeyPgDown: m.page, tea.KeyHome: -len(m.facts), tea.KeyEnd: len(m.facts),
	}[key.Type]; moves {
		m.move(by)
	}
	return nil
}

func edited(text []rune, key tea.KeyMsg) []rune {
	switch key.Type {
	case tea.KeyRunes, tea.KeySpace:
		typed := cells.Clean(strings.NewReplacer("\r", " ", "\n", " ", "\t", " ").Replace(string(key.Runes)))
		text = slices.Concat(text, []rune(typed))
		return text[:min(len(text), longestTyped)]
	case tea.KeyBackspace:
		return text[:max(0, len(text)-1)]
	case tea.KeyCtrlU:
		return nil
	default:
		return text
	}
}
