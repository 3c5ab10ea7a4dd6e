// Package memories is the screen of remembered facts: typing searches them, and keys add, pin and remove.
package memories

import (
	"context"
	"fmt"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/themes"
	"agent/reins/ui/internal/tui/keys"
	"agent/reins/ui/internal/tui/screen"
	"agent/reins/ui/internal/tui/widgets"
)

var (
	moves = keys.Moves{
		Up:       keys.New("memory.up", "the fact above", "up"),
		Down:     keys.New("memory.down", "the fact below", "down"),
		PageUp:   keys.New("memory.page_up", "a page up", "pgup"),
		PageDown: keys.New("memory.page_down", "a page down", "pgdown"),
		Top:      keys.New("memory.top", "the first fact", "home"),
		End:      keys.New("memory.end", "the last fact", "end"),
	}
	addKey    = keys.New("memory.add", "write a fact", "ctrl+a")
	scopeKey  = keys.New("memory.scope", "make the new fact hold here, or everywhere", "tab")
	saveKey   = keys.New("memory.save", "remember the new fact", "enter")
	pinKey    = keys.New("memory.pin", "pin or unpin the fact", "ctrl+p")
	removeKey = keys.New("memory.remove", "remove the fact", "ctrl+x", "delete")
	yesKey    = keys.New("memory.yes", "confirm a removal", "y")
	backKey   = keys.New("memory.back", "back", "esc")
)

const (
	// debounce is how long typing must pause before a search, which may ask a server.
	debounce = 80 * time.Millisecond
	// maxTyped is above the limit on a fact, so that a long paste is refused with its reason, and not kept in part.
	maxTyped = 2000
)

// Model is the screen.
type Model struct {
	theme  *themes.Theme
	memory engine.Memory

	query  *widgets.Field
	facts  widgets.List[engine.Fact]
	loaded bool
	stale  bool // the facts are those of an earlier query, so none is selected
	stop   context.CancelFunc

	adding     bool
	draft      *widgets.Field
	everywhere bool        // of the draft
	removing   engine.Fact // awaiting a yes, if it has an ID
	status     widgets.Status
}

// New returns a screen that is empty until Load.
func New(theme *themes.Theme, memory engine.Memory) *Model {
	return &Model{theme: theme, memory: memory, query: widgets.NewField(maxTyped), draft: widgets.NewField(maxTyped), stop: func() {}}
}

// Close abandons any search.
func (m *Model) Close() { m.stop() }

// Load reads the facts that fit what has been typed, and abandons any earlier search.
func (m *Model) Load() tea.Cmd {
	m.stop()
	ctx, stop := context.WithCancel(context.Background())
	m.stop = stop
	query, warning := strings.TrimSpace(m.query.Value()), ""
	return screen.After(func() (facts []engine.Fact, err error) {
		if query == "" {
			return m.memory.List()
		}
		if time.Sleep(debounce); ctx.Err() == nil {
			facts, warning, err = m.memory.Search(ctx, query)
		}
		return facts, err
	}, func(facts []engine.Fact, err error) tea.Cmd {
		if ctx.Err() != nil {
			return nil
		}
		if err != nil || warning != "" {
			m.status.Set(warning, err)
		}
		selected := m.selected().ID
		m.facts.Set(facts)
		m.facts.SelectFunc(func(fact engine.Fact) bool { return fact.ID == selected })
		m.loaded, m.stale = true, false
		return nil
	})
}

// selected returns the selected fact, or the zero Fact if there is none or the list is stale.
func (m *Model) selected() engine.Fact {
	if m.stale {
		return engine.Fact{}
	}
	return m.facts.Selected()
}

// queryChanged keeps any key from acting on a fact that the next Load may not find.
func (m *Model) queryChanged() {
	m.stale = true
	m.facts.Select(0)
}

// Key takes a key. closed means that the user has left the screen.
func (m *Model) Key(key tea.KeyMsg) (cmd tea.Cmd, closed bool) {
	fact, removing := m.selected(), m.removing
	m.status, m.removing = widgets.Status{}, engine.Fact{}
	switch {
	case removing.ID != 0 && yesKey.Matches(key):
		cmd = m.remove(removing)
	case removing.ID != 0: // any other key is a no
	case m.adding:
		cmd = m.draftKey(key)
	case backKey.Matches(key):
		closed = true
	case addKey.Matches(key):
		if m.adding = true; m.draft.Value() == "" {
			m.draft.SetValue(m.query.Value())
		}
	case pinKey.Matches(key) && fact.ID != 0:
		cmd = m.pin(fact)
	case removeKey.Matches(key):
		m.removing = fact
	case !m.facts.Move(moves, key) && m.query.Update(key):
		m.queryChanged()
		cmd = m.Load()
	}
	return cmd, closed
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
		m.draft.Update(key)
	}
	return nil
}

// change does a write outside Update, and then shows how it went.
func (m *Model) change(write func() (status string, err error), done func()) tea.Cmd {
	return screen.After(write, func(status string, err error) tea.Cmd {
		if m.status.Set(status, err); err == nil {
			done()
		}
		return m.Load()
	})
}

func (m *Model) pin(fact engine.Fact) tea.Cmd {
	return m.change(func() (string, error) {
		_, err := m.memory.Pin(fact.ID, !fact.Pinned)
		if fact.Pinned {
			return "Unpinned.", err
		}
		return "Pinned: it goes with every task, and is never forgotten.", err
	}, func() {})
}

func (m *Model) remove(fact engine.Fact) tea.Cmd {
	return m.change(func() (string, error) {
		_, err := m.memory.Remove(fact.ID)
		return "Removed: " + fact.Text, err
	}, func() {})
}

// add leaves the draft in place until it is stored, so that a refused one can be mended.
func (m *Model) add() tea.Cmd {
	fact, everywhere := engine.Fact{Text: m.draft.Value()}, m.everywhere
	return m.change(func() (string, error) {
		kept, err := m.memory.Add(fact, everywhere)
		return DescribeAdded(kept), err
	}, func() {
		m.adding = false
		m.draft.SetValue("")
		m.query.SetValue("")
		m.queryChanged()
	})
}

// DescribeAdded says what came of adding a fact.
func DescribeAdded(kept engine.Kept) string {
	if kept.Known {
		return fmt.Sprintf("Already remembered, as fact %d.", kept.Fact.ID)
	}
	told := fmt.Appendf(nil, "Remembered as fact %d.", kept.Fact.ID)
	for _, old := range kept.Replaced {
		told = fmt.Appendf(told, " It replaces “%s”.", old.Text)
	}
	if len(kept.Forgotten) == 1 {
		told = fmt.Appendf(told, " To stay within memory.limit, “%s” is forgotten.", kept.Forgotten[0].Text)
	} else if len(kept.Forgotten) > 1 {
		told = fmt.Appendf(told, " To stay within memory.limit, %d facts are forgotten.", len(kept.Forgotten))
	}
	return string(told)
}
