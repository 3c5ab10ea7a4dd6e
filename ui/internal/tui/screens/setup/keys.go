package setup

import (
	"strings"
	"unicode/utf8"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/ui/internal/cells"
)

const (
	maxTyped = 2048 // bytes of an address, a name or a filter
	pageJump = 10
)

func (w *wizard) press(key tea.KeyMsg) tea.Cmd {
	switch key.Type {
	case tea.KeyCtrlC:
		return w.end(left)
	case tea.KeyEsc:
		return w.escape()
	case tea.KeyEnter:
		return w.choose()
	case tea.KeyUp, tea.KeyDown, tea.KeyPgUp, tea.KeyPgDown:
		w.move(key.Type)
		return nil
	}
	if w.page.yes != nil && w.quiet && key.Type == tea.KeyRunes && !key.Paste && !key.Alt {
		switch strings.ToLower(string(key.Runes)) {
		case "y":
			return w.page.yes()
		case "n":
			return w.page.back()
		}
	}
	if w.page.filter || w.page.enter != nil {
		w.typed, w.cursor = edit(w.typed, key), 0
	}
	return w.hush()
}

func (w *wizard) escape() tea.Cmd {
	if w.page.filter && w.typed != "" {
		w.typed, w.cursor = "", 0
	} else if w.page.back != nil {
		return w.page.back()
	}
	return nil
}

func (w *wizard) choose() tea.Cmd {
	if text := strings.TrimSpace(w.typed); w.page.enter != nil && text != "" {
		return w.page.enter(text)
	}
	if c, ok := w.choosable(); ok {
		return c.do()
	}
	return w.hush()
}

// choosable returns the choice that Enter would take now.
func (w *wizard) choosable() (choice, bool) {
	listed := w.listed()
	if len(listed) == 0 {
		return choice{}, false
	}
	return listed[w.cursor], w.quiet || !listed[w.cursor].consent
}

func (w *wizard) move(key tea.KeyType) {
	count := max(1, len(w.listed()))
	switch key {
	case tea.KeyUp:
		w.cursor = (w.cursor + count - 1) % count
	case tea.KeyDown:
		w.cursor = (w.cursor + 1) % count
	case tea.KeyPgUp:
		w.cursor = max(w.cursor-pageJump, 0)
	case tea.KeyPgDown:
		w.cursor = min(w.cursor+pageJump, count-1)
	}
}

func edit(text string, key tea.KeyMsg) string {
	switch key.Type {
	case tea.KeyBackspace, tea.KeyCtrlH:
		_, size := utf8.DecodeLastRuneInString(text)
		return text[:len(text)-size]
	case tea.KeyCtrlU:
		return ""
	case tea.KeySpace, tea.KeyRunes:
		more := string(key.Runes)
		if key.Paste {
			more = cells.Line(more)
		}
		if len(text)+len(more) <= maxTyped {
			return text + cells.Clean(more)
		}
	}
	return text
}
