package chat

import (
	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/ui/internal/tui/keys"
)

var (
	pageUpKey    = keys.New("chat.page_up", "scroll up", "pgup")
	pageDownKey  = keys.New("chat.page_down", "scroll down", "pgdown")
	topKey       = keys.New("chat.top", "to the start of the conversation", "ctrl+home")
	bottomKey    = keys.New("chat.bottom", "to its end", "ctrl+end")
	expandKey    = keys.New("chat.expand", "open or fold all reasoning and results", "ctrl+r")
	selectKey    = keys.New("chat.select", "select a result or an answer, to open or copy it", "ctrl+s", "shift+up")
	searchKey    = keys.New("chat.search", "search the conversation", "ctrl+f")
	copyKey      = keys.New("chat.copy", "copy the latest answer", "ctrl+y")
	checklistKey = keys.New("chat.plan", "show the whole plan, and every changed file", "ctrl+l")
)

// viewKey takes the keys that move about the conversation: search, select, expand, copy and scroll.
func (m *Model) viewKey(key tea.KeyMsg) (cmd tea.Cmd, taken bool) {
	t := m.transcript
	m.margins.flash = ""
	if m.writing() || m.held != nil || m.asking() && m.prompt.Focused {
		return nil, false
	}
	switch {
	case pageUpKey.Matches(key):
		t.scroll(0, -1)
	case pageDownKey.Matches(key):
		t.scroll(0, 1)
	case topKey.Matches(key):
		t.top = &position{}
	case bottomKey.Matches(key):
		t.follow()
	case expandKey.Matches(key):
		t.toggleDetail()
	case checklistKey.Matches(key):
		m.margins.unfolded = !m.margins.unfolded
	case t.search != nil:
		t.searchKey(key)
	case searchKey.Matches(key):
		cmd = m.startSearch("")
	case t.selection() != nil:
		return m.selectionKey(key, t.selection())
	case selectKey.Matches(key):
		t.selected = none
		t.selectNext(-1)
	case copyKey.Matches(key):
		cmd = m.copyAnswer("")
	default:
		t.selected = none
		return nil, false
	}
	return cmd, true
}

// browsing reports whether the keys go to a search or a selection, and not to the input.
func (m *Model) browsing() bool {
	return m.transcript.search != nil || m.transcript.selection() != nil
}

func (m *Model) stopBrowsing() {
	if m.transcript.selected = none; m.transcript.search != nil {
		m.transcript.endSearch()
	}
}

// ShowReasoning turns the model's reasoning on or off. The clock still says when it is thinking.
func (m *Model) ShowReasoning(show bool) {
	m.transcript.redraw(func() { m.transcript.hideThoughts = !show })
}

func (m *Model) toggleReasoning() tea.Cmd {
	m.ShowReasoning(m.transcript.hideThoughts)
	if m.margins.flash = "Reasoning is shown"; m.transcript.hideThoughts {
		m.margins.flash = "Reasoning is hidden"
	}
	return nil
}

// hint names a key of the console's, whose package imports this one.
func hint(action, words string) string {
	for _, binding := range keys.All() {
		if binding.Name == action {
			return binding.Hint(words)
		}
	}
	return ""
}
