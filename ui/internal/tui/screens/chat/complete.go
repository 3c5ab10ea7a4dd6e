package chat

import (
	"slices"
	"strings"
	"sync/atomic"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/ui/internal/tui/keys"
	"agent/reins/ui/internal/tui/screen"
)

var (
	completeKey  = keys.New("complete.accept", "complete the command or the file's name", "tab")
	previousKey  = keys.New("complete.up", "the suggestion above", "up", "ctrl+p")
	nextKey      = keys.New("complete.down", "the suggestion below", "down")
	closeListKey = keys.New("complete.close", "close the suggestions", "esc")
)

// list is the ways to finish one word. Each change to the word makes a new one.
type list struct {
	word    string // from its / or @ to the caret
	items   []suggestion
	chosen  int
	pending bool        // items are those of the word before, if any
	awaited bool        // Tab has been pressed meanwhile
	dropped atomic.Bool // read by the search
}

type suggestion struct {
	text        string // in place of the word
	label, note string
	runs        bool // Enter may run it as it is
	unfinished  bool // a folder
}

func (l *list) isFiles() bool { return l.word[0] == '@' }

func (m *Model) closeList() {
	if m.list != nil {
		m.list.dropped.Store(true)
	}
	m.list = nil
}

// suggest opens the list for the word at the caret, if that is a command or a file's name.
func (m *Model) suggest() tea.Cmd {
	before, message, line := m.list, m.input.Value(), m.input.BeforeCaret()
	m.closeList()
	if line == message && couldBeCommand(line) {
		m.list = &list{word: line, items: m.commandsLike(line)}
		return nil
	}
	word := mentionAtEnd(line)
	if word == "" || strings.HasPrefix(message, "!") {
		return nil
	}
	l := &list{word: word, pending: true}
	if m.list = l; before != nil && before.isFiles() {
		l.items = before.items
	}
	return func() tea.Msg {
		names := m.files.Find(m.ctx, strings.TrimPrefix(word[1:], `"`), func() bool { return !l.dropped.Load() })
		return screen.News(func() tea.Cmd {
			if l.items, l.chosen, l.pending = filesAs(names), 0, false; m.list == l && l.awaited {
				return m.complete()
			}
			return nil
		})
	}
}

// mentionAtEnd returns the @ and the name that a line ends in, or "". Only an open quote lets it hold spaces.
func mentionAtEnd(line string) string {
	const longest = 1024
	for at := len(line) - 1; at >= max(0, len(line)-longest); at-- {
		if !engine.OpensMention(line, at) {
			continue
		}
		if name, quoted := strings.CutPrefix(line[at+1:], `"`); quoted && strings.Contains(name, `"`) || !quoted && strings.Contains(name, " ") {
			return ""
		}
		return line[at:]
	}
	return ""
}

// commandsLike puts the command or the skill with that very name first.
func (m *Model) commandsLike(start string) (items []suggestion) {
	for _, c := range Commands() {
		if strings.HasPrefix(c.Name, start) {
			items = append(items, suggestion{text: c.Name + " ", label: c.Usage(), note: c.Help, runs: c.Argument == "" || c.Argument[0] == '[' || c.Name == start})
		}
	}
	items = append(items, m.skillsLike(start)...)
	if i := slices.IndexFunc(items, func(item suggestion) bool { return item.text == start+" " }); i > 0 {
		items = slices.Concat(items[i:i+1], items[:i], items[i+1:])
	}
	return items
}

func filesAs(names []string) (items []suggestion) {
	for _, name := range names {
		quote, folder := "", strings.HasSuffix(name, "/")
		if strings.ContainsAny(name, ` '"`) {
			if quote = `"`; strings.Contains(name, quote) {
				quote = "'"
			}
		}
		text := "@" + quote + name
		if !folder {
			text += quote + " "
		}
		items = append(items, suggestion{text: text, label: name, unfinished: folder})
	}
	return items
}

// listKey takes Tab even when nothing matches: it was meant for the word, and must not move to an approval.
func (m *Model) listKey(key tea.KeyMsg) (cmd tea.Cmd, taken bool) {
	l := m.list
	switch count := len(l.items); {
	case closeListKey.Matches(key):
		m.closeList()
	case completeKey.Matches(key):
		l.awaited, m.completed = true, true
		cmd = m.complete()
	case count == 0:
		return nil, false
	case previousKey.Matches(key):
		l.chosen = (l.chosen + count - 1) % count
	case nextKey.Matches(key):
		l.chosen = (l.chosen + 1) % count
	case sendKey.Matches(key) && l.completesOnEnter():
		runs := l.items[l.chosen].runs
		return m.complete(), !runs
	default:
		return nil, false
	}
	return cmd, true
}

// completesOnEnter is false where the message is to go as typed: its last name is whole, or the list has yet to catch up.
func (l *list) completesOnEnter() bool {
	return !l.pending && len(l.items) > 0 && l.items[l.chosen].text != l.word+" "
}

func (m *Model) complete() tea.Cmd {
	l := m.list
	if l.pending || len(l.items) == 0 {
		return nil
	}
	item := l.items[l.chosen]
	if m.input.Complete(l.word, item.text); item.unfinished {
		return m.suggest()
	}
	m.closeList()
	return nil
}
