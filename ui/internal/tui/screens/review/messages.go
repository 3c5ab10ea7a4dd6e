package review

import (
	"cmp"
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/keys"
	"agent/reins/ui/internal/tui/screen"
)

var (
	upKey       = keys.New("rewind.up", "the message before", "up")
	downKey     = keys.New("rewind.down", "the message after", "down")
	pageUpKey   = keys.New("rewind.page_up", "a page up", "pgup")
	pageDownKey = keys.New("rewind.page_down", "a page down", "pgdown")
	previewKey  = keys.New("rewind.preview", "see what going back to before it would do", "enter")
	closeKey    = keys.New("rewind.close", "back", "esc")
)

// messageList is the screen on which the user picks a message to go back to.
type messageList struct {
	host     Host
	messages []engine.Checkpoint
	preview  *viewer // shown in place of the list
	loading  bool
	trouble  error

	selected, top, height int
}

// Rewind lists the session's messages, as places to go back to.
func (h Host) Rewind() tea.Cmd {
	list := func() ([]engine.Checkpoint, error) { return h.Session.Files().Checkpoints(), nil }
	return screen.After(list, func(messages []engine.Checkpoint, _ error) tea.Cmd {
		if len(messages) == 0 {
			return h.fail(nothing("This session has no message to go back to"))
		}
		return h.show(&messageList{host: h, messages: messages, selected: len(messages) - 1})
	})
}

func (l *messageList) Key(key tea.KeyMsg) (tea.Cmd, bool) {
	l.trouble = nil
	switch {
	case l.preview != nil:
		cmd, closed := l.preview.Key(key)
		if closed && !l.preview.busy {
			l.preview = nil
		}
		return cmd, closed && l.preview != nil
	case closeKey.Matches(key):
		return nil, true
	case l.loading:
	case previewKey.Matches(key):
		return l.load(), false
	case upKey.Matches(key):
		l.selected--
	case downKey.Matches(key):
		l.selected++
	case pageUpKey.Matches(key):
		l.selected -= l.height
	case pageDownKey.Matches(key):
		l.selected += l.height
	}
	l.selected = max(0, min(l.selected, len(l.messages)-1))
	return nil, false
}

func (l *messageList) load() tea.Cmd {
	l.loading = true
	return screen.After(rewind{l.host, l.messages[l.selected]}.page, func(made *page, err error) tea.Cmd {
		if l.loading, l.trouble = false, err; err == nil {
			l.preview = &viewer{host: l.host, page: made, base: l}
		}
		return nil
	})
}

func (l *messageList) View(width, height int) []string {
	if l.preview != nil {
		return l.preview.View(width, height)
	}
	theme := l.host.Theme
	l.height = max(1, height-4)
	l.top = max(0, min(l.top, l.selected, len(l.messages)-l.height), l.selected-l.height+1)
	rows := make([]string, l.height+1)
	for i := range min(l.height, len(l.messages)) {
		rows[i] = l.row(l.top+i, width)
	}
	foot := label.Hints(theme, keys.Both(upKey, downKey, "choose"), previewKey.Hint("preview"), closeKey.Hint("back"))
	if l.loading {
		foot = theme.Warning.Render(Reading)
	} else if l.trouble != nil {
		foot = theme.Danger.Render("✗ " + cells.Line(l.trouble.Error()))
	}
	title := theme.Accent.Bold(true).Render("Rewind to before which message?")
	heading := label.Spread(title, theme.Muted.Render(label.Plural(len(l.messages), "message")), width)
	return slices.Concat([]string{heading, ""}, rows, []string{cells.Cut(foot, width)})
}

func (l *messageList) row(i, width int) string {
	theme, message, mark := l.host.Theme, l.messages[i], "  "
	text := startOf(message.Text)
	if i == l.selected {
		mark, text = theme.Accent.Render("▸ "), theme.Accent.Render(text)
	}
	number := theme.Muted.Render(fmt.Sprintf("%*d  ", len(fmt.Sprint(len(l.messages))), message.Message))
	facts := fmt.Sprintf("%s  %8s", cmp.Or(label.Changed(message.Changed), "no changes"), label.Age(message.Time))
	return label.Spread(mark+number+text, theme.Muted.Render(cells.Cut(facts, width/2)), width)
}

// startOf is more of a message than a line can show.
func startOf(message string) string {
	const most = 1000 // bytes
	return cells.Line(message[:min(len(message), most)])
}
