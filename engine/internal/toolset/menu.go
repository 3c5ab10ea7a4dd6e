package toolset

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"agent/reins/engine/internal/tokens"
	"agent/reins/store/journal"
)

const (
	assumedWindow = 32768 // where the server does not say
	mostOfAnEntry = 256   // tokens: the longest description that a skill may have
	leastOfEntry  = 8     // any less says nothing
	mostNear      = 12
)

// menu is things that the model can load by name.
type menu []menuItem

type menuItem struct{ name, about string }

func windowOf(prefix journal.Prefix) int { return cmp.Or(prefix.Window, assumedWindow) }

// tool describes the one that loads them, within a tenth of the window: with shorter descriptions, then with none,
// and then with only the first names.
func (m menu) tool(name, lead string, prefix journal.Prefix) journal.Tool {
	room := windowOf(prefix) / 10
	text, listed := m.list(mostOfAnEntry), m
	for each := mostOfAnEntry; each > 0 && tokens.Count(text) > room; text = m.list(each) {
		if each = each * 3 / 4; each < leastOfEntry {
			each = 0
		}
	}
	for tokens.Count(text) > room {
		listed = listed[:len(listed)*3/4]
		text = listed.list(0) + fmt.Sprintf("\n- and %d more: to find one, give a word for what you need as the name", len(m)-len(listed))
		if len(listed) == 0 {
			break
		}
	}
	var choices []string
	if prefix.Mode == Guided && len(listed) == len(m) { // there a schema costs no tokens
		for _, e := range m {
			choices = append(choices, e.name)
		}
	}
	return journal.Tool{Name: name, Description: lead + text, Schema: nameSchema(choices)}
}

func (m menu) list(each int) string {
	var text strings.Builder
	for _, e := range m {
		text.WriteString("\n- " + e.name)
		if about := shortened(strings.Join(strings.Fields(e.about), " "), each); about != "" {
			text.WriteString(": " + about)
		}
	}
	return text.String()
}

// shortened ends after a sentence if it can, or else after a word.
func shortened(text string, limit int) string {
	head := tokens.Head(text, limit)
	if head == text || head == "" {
		return head
	}
	if end := strings.LastIndex(head, ". "); end > len(head)/3 {
		return head[:end+1]
	}
	if end := strings.LastIndexByte(head, ' '); end > len(head)/2 {
		head = head[:end]
	}
	return head + "…"
}

func nameSchema(choices []string) json.RawMessage {
	name, _ := json.Marshal(struct { // strings always encode
		Type        string   `json:"type"`
		Description string   `json:"description"`
		Enum        []string `json:"enum,omitempty"`
	}{"string", "One from the list", choices})
	return fmt.Appendf(nil, `{"type":"object","properties":{"name":%s},"required":["name"]}`, name)
}

// notFound tells the model of the entries that share the most words with a name that is none of them.
func (m menu) notFound(kind, name string) error {
	words := strings.FieldsFunc(strings.ToLower(tokens.Head(name, 50)), func(r rune) bool { return strings.ContainsRune(" _-.,", r) })
	shared := map[string]int{}
	for _, e := range m {
		text := strings.ToLower(e.name + " " + e.about)
		for _, word := range words {
			shared[e.name] += min(strings.Count(text, word), 2)
		}
	}
	near := slices.SortedStableFunc(slices.Values(m), func(a, b menuItem) int { return shared[b.name] - shared[a.name] })
	return fmt.Errorf("There is no %s %.80q. The nearest are:%s", kind, name, menu(near[:min(len(near), mostNear)]).list(2*leastOfEntry))
}
