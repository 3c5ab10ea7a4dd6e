package input

import (
	"slices"
	"strings"
)

// mostRemembered is how many messages Up reaches.
const mostRemembered = 500

// entry is a message that Up and Down can bring into the box.
type entry struct {
	sent    string
	changed *draft // as it was when the user last left it
}

// draft is what the box holds.
type draft struct {
	text   string
	pastes map[rune]string
}

// Remember adds a message for Up to recall, unless it is blank or repeats the one before.
func (m *Model) Remember(text string) {
	if strings.TrimSpace(text) == "" || len(m.history) > 1 && m.history[1].sent == text {
		return
	}
	m.history = slices.Insert(m.history, 1, entry{sent: text})
	if m.shown > 0 {
		m.shown++
	}
	if keep := max(mostRemembered, m.shown) + 1; len(m.history) > keep {
		m.history = slices.Delete(m.history, keep, len(m.history))
	}
}

// recall shows history[i], if there is one.
func (m *Model) recall(i int) {
	if i < 0 || i >= len(m.history) {
		return
	}
	m.history[m.shown].changed = &draft{text: m.area.Value(), pastes: m.pastes}
	m.shown = i
	if changed := m.history[i].changed; changed != nil {
		m.load(*changed)
	} else {
		m.SetValue(m.history[i].sent)
	}
}

func (m *Model) load(d draft) {
	m.area.SetValue(d.text)
	m.pastes, m.refused = d.pastes, ""
}

// RememberEarlier adds messages, newest first, that come before all those remembered so far. Repeats are left out.
func (m *Model) RememberEarlier(texts []string) {
	known := map[string]bool{}
	for _, e := range m.history {
		known[e.sent] = true
	}
	for _, text := range texts {
		if !known[text] {
			known[text], m.history = true, append(m.history, entry{sent: text})
		}
	}
}
