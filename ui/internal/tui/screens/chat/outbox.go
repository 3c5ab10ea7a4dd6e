package chat

import (
	"slices"
	"strings"
	"sync/atomic"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/ui/internal/tui/screen"
)

// outbox passes what the user types to the engine, outside Update and in the order in which it was typed.
type outbox struct {
	composer *composer
	banner   *banner
	onPost   func()

	queue         []outgoing  // the first is under way
	warnedDeleted atomic.Bool // the user knows that the session has been deleted
}

type outgoing struct {
	typed string                       // comes back to the input if do fails
	do    func() (*screen.Show, error) // returns a screen if the user has more to decide
}

func (o *outbox) post(typed string, do func() (*screen.Show, error)) tea.Cmd {
	o.onPost()
	if o.queue = append(o.queue, outgoing{typed, do}); len(o.queue) > 1 {
		return nil
	}
	return o.sendFirst()
}

// sendFirst stops at an item that does not go through: what was typed after it may have depended on it.
func (o *outbox) sendFirst() tea.Cmd {
	if len(o.queue) == 0 {
		return nil
	}
	return screen.After(o.queue[0].do, func(next *screen.Show, err error) tea.Cmd {
		if err != nil {
			o.banner.err = err.Error()
			o.returnAll()
			return nil
		}
		if o.queue = o.queue[1:]; next == nil {
			return o.sendFirst()
		}
		o.returnAll()
		return func() tea.Msg { return *next }
	})
}

func (o *outbox) returnAll() {
	for _, unsent := range slices.Backward(o.queue) {
		o.composer.putBack(unsent.typed)
	}
	o.queue = nil
}

// takeBack returns the session's queued messages to the input, unless the task has just taken them.
func (o *outbox) takeBack(session engine.Session) tea.Cmd {
	return screen.After(session.TakeBack, func(messages []string, err error) tea.Cmd {
		o.composer.putBack(strings.Join(messages, "\n"))
		if err != nil {
			o.banner.err = err.Error()
		} else if len(messages) == 0 {
			o.banner.err = "Too late: the message has joined the task."
		}
		return nil
	})
}
