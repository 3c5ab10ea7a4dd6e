package chat

import (
	"context"
	"fmt"
	"path"
	"strings"
	"sync/atomic"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/themes"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/keys"
	"agent/reins/ui/internal/tui/screen"
	"agent/reins/ui/internal/tui/widgets"
	"agent/reins/ui/internal/tui/widgets/approval"
	"agent/reins/ui/internal/tui/widgets/filenames"
	"agent/reins/ui/internal/tui/widgets/input"
)

// composer is the input, with the completion of commands and file names.
type composer struct {
	ctx     context.Context
	theme   *themes.Theme
	session engine.Session
	input   *input.Model
	files   *filenames.Index

	completion *completion // nil unless a word is being completed
	completed  bool        // the last key was Tab, and was meant for a word
	warned     bool        // the last key was Enter, and brought a warning about the text
}

func newComposer(ctx context.Context, theme *themes.Theme, session engine.Session, workspace string) *composer {
	return &composer{ctx: ctx, theme: theme, session: session, input: input.New(theme), files: &filenames.Index{Workspace: workspace}}
}

// loadHistory lets Up reach the messages of the workspace's other sessions.
func (c *composer) loadHistory() tea.Cmd {
	return screen.After(c.session.EarlierMessages, func(messages []string, _ error) tea.Cmd { // the first message reports a faulty store
		c.input.RememberEarlier(messages)
		return nil
	})
}

// fill puts a text in the input, for the user to change and send.
func (c *composer) fill(text string) {
	c.closeCompletion()
	c.input.SetValue(text)
}

// putBack returns an unsent text to the input, before whatever has been typed since.
func (c *composer) putBack(text string) {
	if text == "" {
		return
	}
	if !c.input.Empty() {
		text += "\n" + c.input.Value()
	}
	c.fill(text)
}

// edit offers completions only for typing, so that a recalled or pasted message leaves the arrows to the history.
func (c *composer) edit(key tea.KeyMsg) tea.Cmd {
	switch {
	case approval.Types(key) && !key.Paste:
		return tea.Batch(c.input.Update(key), c.suggest())
	case completeKey.Matches(key):
		return c.suggest()
	default:
		c.closeCompletion()
		return c.input.Update(key)
	}
}

// holdsMessage reports whether the input is for the model, and not empty or a command.
func (c *composer) holdsMessage() bool {
	return !c.input.Empty() && strings.IndexAny(c.input.Typed(), "/!") != 0
}

// isSecondTab must see every key. A quick second Tab, as a shell wants, is meant for the word and not for an approval.
func (c *composer) isSecondTab(key tea.KeyMsg, idle time.Duration) bool {
	c.completed = c.completed && completeKey.Matches(key) && c.completion == nil && idle < approval.Quiet
	return c.completed
}

// suggest opens the completion of the word at the caret, if that is a command or a file's name.
func (c *composer) suggest() tea.Cmd {
	before, message, line := c.completion, c.input.Value(), c.input.BeforeCaret()
	c.closeCompletion()
	if line == message && couldBeCommand(line) {
		c.completion = &completion{word: line, items: commandSuggestions(line, c.session.Settings().Commands())}
		return nil
	}
	word := mentionAtEnd(line)
	if word == "" || strings.HasPrefix(message, "!") {
		return nil
	}
	list := &completion{word: word, pending: true}
	if c.completion = list; before != nil && before.isFiles() {
		list.items = before.items
	}
	find := func() ([]string, error) {
		return c.files.Find(c.ctx, strings.TrimPrefix(word[1:], `"`), func() bool { return !list.closed.Load() }), nil
	}
	return screen.After(find, func(names []string, _ error) tea.Cmd {
		list.items, list.chosen, list.pending = fileSuggestions(names), 0, false
		if c.completion == list && list.accepted {
			return c.complete()
		}
		return nil
	})
}

func (c *composer) closeCompletion() {
	if c.completion != nil {
		c.completion.closed.Store(true)
	}
	c.completion = nil
}

// completionKey takes Tab even when nothing matches: it was meant for the word, and must not move to an approval.
func (c *composer) completionKey(key tea.KeyMsg) (cmd tea.Cmd, taken bool) {
	list := c.completion
	if list == nil {
		return nil, false
	}
	switch count := len(list.items); {
	case closeListKey.Matches(key):
		c.closeCompletion()
	case completeKey.Matches(key):
		list.accepted, c.completed = true, true
		cmd = c.complete()
	case count == 0:
		return nil, false
	case previousKey.Matches(key):
		list.chosen = (list.chosen + count - 1) % count
	case nextKey.Matches(key):
		list.chosen = (list.chosen + 1) % count
	case sendKey.Matches(key) && list.completesOnEnter():
		runs := list.items[list.chosen].runs
		return c.complete(), !runs
	default:
		return nil, false
	}
	return cmd, true
}

func (c *composer) complete() tea.Cmd {
	list := c.completion
	if list.pending || len(list.items) == 0 {
		return nil
	}
	item := list.items[list.chosen]
	if c.input.Complete(list.word, item.text); item.isFolder {
		return c.suggest()
	}
	c.closeCompletion()
	return nil
}

// suggestions is what stands above the input: the completion, or a hint about what is typed.
func (c *composer) suggestions(width int, mayTakeBack bool) []string {
	switch {
	case c.completion != nil:
		return c.completion.view(c.theme, width)
	case strings.HasPrefix(c.input.Value(), "!"):
		return []string{indent + label.Hints(c.theme, sendKey.Hint("runs it here; the model sees the output with your next message"))}
	case mayTakeBack:
		return []string{indent + label.Hints(c.theme, takeBackKey.Hint("takes back what is queued"))}
	default:
		return nil
	}
}

const maxSuggestions = 6 // in view at once

// completion is the ways to finish one word. Each change to the word makes a new one.
type completion struct {
	word     string // from its / or @ to the caret
	items    []suggestion
	chosen   int
	pending  bool        // items are those of the word before, if any
	accepted bool        // Tab has been pressed meanwhile
	closed   atomic.Bool // stops the search for files
}

type suggestion struct {
	text        string // in place of the word
	label, note string
	runs        bool // Enter may run it as it is
	isFolder    bool // so the name goes on
}

func (c *completion) isFiles() bool { return c.word[0] == '@' }

// completesOnEnter is false where the message is to go as typed: its last name is whole, or the list has yet to catch up.
func (c *completion) completesOnEnter() bool {
	return !c.pending && len(c.items) > 0 && c.items[c.chosen].text != c.word+" "
}

func (c *completion) view(theme *themes.Theme, width int) (rows []string) {
	column := 0
	for _, item := range c.items {
		column = max(column, len(item.label)+2)
	}
	top := max(0, c.chosen-maxSuggestions+1)
	for i := top; i < min(len(c.items), top+maxSuggestions); i++ {
		name, lead, note := cells.Pad(c.items[i].label, column), "", c.items[i].note
		if c.isFiles() {
			shown := label.End(cells.Line(c.items[i].label), width-len(indent))
			lead, _ = path.Split(strings.TrimSuffix(shown, "/"))
			name = shown[len(lead):]
		}
		if i == c.chosen {
			name = theme.Accent.Render(name)
		}
		rows = append(rows, cells.Cut(widgets.Marker(theme, i == c.chosen)+theme.Muted.Render(lead)+name+theme.Muted.Render(note), width))
	}
	place := ""
	if len(c.items) > maxSuggestions {
		place = theme.Muted.Render(fmt.Sprintf("%d of %d", c.chosen+1, len(c.items)))
	}
	return append(rows, indent+label.Spread(c.hints(theme), place, width-len(indent)))
}

func (c *completion) hints(theme *themes.Theme) string {
	closes := closeListKey.Hint("close")
	switch {
	case len(c.items) == 0 && c.pending:
		return theme.Muted.Render("Listing the files…   ") + label.Hints(theme, closes)
	case len(c.items) == 0 && c.isFiles():
		return theme.Muted.Render("No file matches   ") + label.Hints(theme, closes)
	case len(c.items) == 0:
		return theme.Muted.Render("No command matches   ") + label.Hints(theme, closes)
	}
	hints := []string{keys.PairHint(previousKey, nextKey, "choose"), completeKey.Hint("complete")}
	if c.items[c.chosen].runs {
		hints = append(hints, sendKey.Hint("run"))
	}
	return label.Hints(theme, append(hints, closes)...)
}
