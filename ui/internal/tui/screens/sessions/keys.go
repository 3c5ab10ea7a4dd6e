package sessions

import (
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/export"
	"agent/reins/ui/internal/tui/keys"
)

var (
	upKey         = keys.New("sessions.up", "the row above", "up")
	downKey       = keys.New("sessions.down", "the row below", "down")
	pageUpKey     = keys.New("sessions.page_up", "a page up", "pgup")
	pageDownKey   = keys.New("sessions.page_down", "a page down", "pgdown")
	topKey        = keys.New("sessions.top", "the first row", "home")
	endKey        = keys.New("sessions.end", "the last row", "end")
	scrollUpKey   = keys.New("sessions.scroll_up", "scroll the preview up", "shift+up")
	scrollDownKey = keys.New("sessions.scroll_down", "scroll the preview down", "shift+down")
	openKey       = keys.New("sessions.open", "resume the session; confirm a title or a fork", "enter")
	scopeKey      = keys.New("sessions.scope", "this folder, or all", "tab")
	forkKey       = keys.New("sessions.fork", "fork from an earlier message", "ctrl+f")
	renameKey     = keys.New("sessions.rename", "rename", "ctrl+r")
	exportKey     = keys.New("sessions.export", "export to a file", "ctrl+e")
	markdownKey   = keys.New("sessions.markdown", "export as Markdown", "m")
	jsonKey       = keys.New("sessions.json", "export as JSON", "j")
	deleteKey     = keys.New("sessions.delete", "delete, after asking", "ctrl+x", "delete")
	yesKey        = keys.New("sessions.yes", "confirm a deletion", "y")
	eraseWordKey  = keys.New("sessions.erase_word", "erase the last word typed", "ctrl+w", "alt+backspace")
	eraseAllKey   = keys.New("sessions.erase_all", "erase all that is typed", "ctrl+u")
	backKey       = keys.New("sessions.back", "back", "esc")
)

const (
	longestTyped = 200 // characters
	scrollLines  = 3
)

// step is what the keys are for at the moment.
type step int

const (
	browsing step = iota
	renaming
	deleting
	exporting
	forking
)

// Key takes a key. closed means that the user has left the screen.
func (b *browser) Key(key tea.KeyMsg) (cmd tea.Cmd, closed bool) {
	b.status, b.failed = "", false
	switch {
	case backKey.Matches(key) && b.step == browsing:
		b.search.stop()
		return nil, true
	case backKey.Matches(key):
		b.step = browsing
	case b.waiting:
		if len(b.ahead) > 0 || key.Type == tea.KeyRunes { // a second Enter alone must not send a fork's draft
			b.ahead = append(b.ahead, key)
		}
	case scrollUpKey.Matches(key):
		b.preview.scroll(-scrollLines)
	case scrollDownKey.Matches(key):
		b.preview.scroll(scrollLines)
	case b.step == browsing:
		cmd = b.listKey(key)
	default:
		cmd = b.stepKey(key)
	}
	return tea.Batch(cmd, b.followSelection()), false
}

func (b *browser) listKey(key tea.KeyMsg) tea.Cmd {
	switch session := b.selected().Summary; {
	case scopeKey.Matches(key):
		b.everywhere = !b.everywhere
		return b.searchAgain()
	case navigate(key, &b.list, len(b.rows)):
		return nil
	case session.Session == "":
	case openKey.Matches(key):
		return b.open(session)
	case forkKey.Matches(key):
		return b.offerFork(b.selected())
	case renameKey.Matches(key):
		b.step, b.subject, b.title = renaming, session, cells.Line(session.Title)
		return nil
	case exportKey.Matches(key):
		b.step, b.subject = exporting, session
		return nil
	case deleteKey.Matches(key):
		b.offerDeletion(session)
		return nil
	}
	if query := edited(b.search.query, key); query != b.search.query {
		return b.setQuery(query)
	}
	return nil
}

// stepKey takes any other key for a no, where the step is a question.
func (b *browser) stepKey(key tea.KeyMsg) tea.Cmd {
	switch step := b.step; {
	case step == renaming && openKey.Matches(key):
		return b.rename(b.subject, b.title)
	case step == renaming:
		b.title = edited(b.title, key)
		return nil
	case step == forking && openKey.Matches(key):
		return b.fork(b.subject, b.chosen().Number)
	case step == forking:
		navigate(key, &b.choice, len(b.messages))
		return nil
	}
	step := b.step
	switch b.step = browsing; {
	case step == deleting && yesKey.Matches(key):
		return b.remove(b.subject)
	case step == exporting && markdownKey.Matches(key):
		return b.export(b.subject, export.AsMarkdown)
	case step == exporting && jsonKey.Matches(key):
		return b.export(b.subject, export.AsJSON)
	}
	return nil
}

func navigate(key tea.KeyMsg, l *list, count int) (taken bool) {
	for binding, by := range map[*keys.Binding]int{upKey: -1, downKey: 1, pageUpKey: -l.page, pageDownKey: l.page, topKey: -count, endKey: count} {
		if binding.Matches(key) {
			l.move(by, count)
			return true
		}
	}
	return false
}

func edited(text string, key tea.KeyMsg) string {
	switch runes := []rune(text); {
	case eraseAllKey.Matches(key):
		return ""
	case eraseWordKey.Matches(key):
		return text[:strings.LastIndex(strings.TrimRight(text, " "), " ")+1]
	case key.Type == tea.KeyBackspace:
		return string(runes[:max(0, len(runes)-1)])
	case (key.Type == tea.KeyRunes || key.Type == tea.KeySpace) && !key.Alt:
		typed := cells.Clean(strings.NewReplacer("\r", " ", "\n", " ", "\t", " ").Replace(string(key.Runes)))
		runes = append(runes, []rune(typed)...)
		return string(runes[:min(len(runes), longestTyped)])
	default:
		return text
	}
}
