// Package memories is the screen of remembered facts: typing searches them, and keys add, pin and remove.
package memories

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/themes"
	"agent/reins/ui/internal/tui/screen"
)

// settle is how long typing must pause before a search, which may ask a server.
const settle = 80 * time.Millisecond

// Model is the screen.
type Model struct {
	theme  *themes.Theme
	memory engine.Memory

	facts    []engine.Fact
	loaded   bool
	selected int
	top      int // the first fact in view
	page     int // the facts in view
	stop     context.CancelFunc

	query      []rune
	adding     bool
	draft      []rune
	everywhere bool        // of the draft
	removing   engine.Fact // awaiting a yes, if it has an ID
	status     string      // until the next key
	failed     bool
}

// New returns a screen that is empty until Load.
func New(theme *themes.Theme, memory engine.Memory) *Model {
	return &Model{theme: theme, memory: memory, stop: func() {}}
}

// Load reads the facts that fit what has been typed, and abandons any earlier search.
func (m *Model) Load() tea.Cmd {
	m.stop()
	ctx, stop := context.WithCancel(context.Background())
	m.stop = stop
	query := strings.TrimSpace(string(m.query))
	return func() tea.Msg {
		facts, warning, err := find(ctx, m.memory, query)
		return screen.News(func() tea.Cmd {
			switch {
			case ctx.Err() != nil:
				return nil
			case err != nil:
				m.status, m.failed = err.Error(), true
			case warning != "":
				m.status = warning
			}
			m.show(facts)
			return nil
		})
	}
}

func find(ctx context.Context, memory engine.Memory, query string) (facts []engine.Fact, warning string, err error) {
	if query == "" {
		facts, err = memory.List()
		return facts, "", err
	}
	select {
	case <-time.After(settle):
		return memory.Search(ctx, query)
	case <-ctx.Done():
		return nil, "", ctx.Err()
	}
}

// show keeps the selection on its fact, wherever that has moved.
func (m *Model) show(facts []engine.Fact) {
	was := m.current()
	m.facts, m.loaded = facts, true
	if i := slices.IndexFunc(facts, func(fact engine.Fact) bool { return fact.ID == was.ID }); i >= 0 {
		m.selected = i
	}
	m.move(0)
}

// current has the ID 0 if nothing is selected.
func (m *Model) current() engine.Fact {
	if m.selected < 0 || m.selected >= len(m.facts) {
		return engine.Fact{}
	}
	return m.facts[m.selected]
}

func (m *Model) move(by int) {
	m.selected = max(0, min(m.selected+by, len(m.facts)-1))
}

// change does a write outside Update, and then shows how it went.
func (m *Model) change(write func() (status string, err error), done func()) tea.Cmd {
	return screen.After(write, func(status string, err error) tea.Cmd {
		if m.status, m.failed = status, err != nil; err != nil {
			m.status = err.Error()
		} else {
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
	fact, everywhere := engine.Fact{Text: string(m.draft)}, m.everywhere
	return m.change(func() (string, error) {
		kept, err := m.memory.Add(fact, everywhere)
		return Told(kept), err
	}, func() { m.adding, m.draft, m.query, m.selected = false, nil, nil, -1 })
}

// Told says what came of adding a fact.
func Told(kept engine.Kept) string {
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
