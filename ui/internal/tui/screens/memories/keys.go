package memories

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/tui/keys"
)

var (
	upKey       = keys.New("memory.up", "the fact above", "up")
	downKey     = keys.New("memory.down", "the fact below", "down")
	pageUpKey   = keys.New("memory.page_up", "a page up", "pgup")
	pageDownKey = keys.New("memory.page_down", "a page down", "pgdown")
	topKey      = keys.New("memory.top", "the first fact", "home")
	endKey      = keys.New("memory.end", "the last fact", "end")
	addKey      = keys.New("memory.add", "write a fact", "ctrl+a")
	scopeKey    = keys.New("memory.scope", "make the new fact hold here, or everywhere", "tab")
	saveKey     = keys.New("memory.save", "remember the new fact", "enter")
	pinKey      = keys.New("memory.pin", "pin or unpin the fact", "ctrl+p")
	removeKey   = keys.New("memory.remove", "remove the fact", "ctrl+x", "delete")
	yesKey      = keys.New("memory.yes", "confirm a removal", "y")
	backKey     = keys.New("memory.back", "back", "esc")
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
	case backKey.Matches(key):
		m.stop()
		return nil, true
	default:
		return m.listKey(key), false
	}
}

func (m *Model) confirm(key tea.KeyMsg) tea.Cmd {
	fact := m.removing
	m.removing = engine.Fact{}
	if !yesKey.Matches(key) {
		return nil
	}
	return m.remove(fact)
}

func (m *Model) draftKey(key tea.KeyMsg) tea.Cmd {
	switch {
	case backKey.Matches(key):
		m.adding = false
	case scopeKey.Matches(key):
		m.everywhere = !m.everywhere
	case saveKey.Matches(key):
		return m.add()
	default:
		m.draft = edited(m.draft, key)
	}
	return nil
}

func (m *Model) listKey(key tea.KeyMsg) tea.Cmd {
	switch fact := m.current(); {
	case addKey.Matches(key):
		if m.adding = true; len(m.draft) == 0 {
			m.draft = slices.Clone(m.query)
		}
	case pinKey.Matches(key) && fact.ID != 0:
		return m.pin(fact)
	case removeKey.Matches(key):
		m.removing = fact
	case !m.navigate(key):
		if query := edited(m.query, key); !slices.Equal(query, m.query) {
			m.query, m.selected = query, -1 // until the search is back, no key acts on a fact that it may not find
			return m.Load()
		}
	}
	return nil
}

func (m *Model) navigate(key tea.KeyMsg) (taken bool) {
	for binding, by := range map[*keys.Binding]int{
		upKey: -1, downKey: 1, pageUpKey: -m.page, pageDownKey: m.page, topKey: -len(m.facts), endKey: len(m.facts),
	} {
		if binding.Matches(key) {
			m.move(by)
			return true
		}
	}
	return false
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
