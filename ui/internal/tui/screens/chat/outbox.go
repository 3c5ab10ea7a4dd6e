package chat

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/ui/internal/tui/screen"
	"agent/reins/ui/internal/tui/screens/models"
)

// errand is something for the engine, which must get them in the order that they were typed.
type errand struct {
	typed string // it comes back to the input if the errand fails
	// do returns a screen if the user has more to decide.
	do func() (*screen.Show, error)
}

// Send gives the session a message. If it is refused, it comes back to the input.
func (m *Model) Send(text string) tea.Cmd {
	return m.post(text, m.unlessDeleted("Not sent: ", func() error {
		if err := m.Session.Send(text); !errors.Is(err, engine.ErrNothingToResume) {
			return err
		}
		return nil
	}))
}

// unlessDeleted stops once at a session that has been deleted, since going on stores the whole of it again.
func (m *Model) unlessDeleted(refusal string, do func() error) func() (*screen.Show, error) {
	state := m.Task().State
	wasStored := state != "" && !state.Active()
	return func() (*screen.Show, error) {
		gone := wasStored && m.Deleted != nil && m.Deleted()
		if told := m.toldGone.Swap(gone); gone && !told {
			return nil, fmt.Errorf("%sthis session has been deleted in another terminal; %s, and %s",
				refusal, sendKey.Hint("again brings it back"), hint("console.new", "starts a new one"))
		}
		return nil, prefaced(refusal, do())
	}
}

func (m *Model) runCommand(command string) tea.Cmd {
	arguments, _ := json.Marshal(map[string]string{"command": command}) // strings always encode
	return m.post("!"+command, m.unlessDeleted("Not run: ", func() error { return m.Session.Call("shell", string(arguments)) }))
}

func (m *Model) chooseModel(name string) tea.Cmd {
	chooser := models.Chooser{Theme: m.theme, Session: m.Session}
	chooser.Post = func(do func() (*screen.Show, error)) tea.Cmd { return m.post("", do) }
	if name == "" {
		return func() tea.Msg { return *chooser.List(m.ctx, m.Session.Settings().Profile()) }
	}
	return m.post("/model "+name, func() (*screen.Show, error) { return chooser.Named(m.ctx, name) })
}

// takeBack returns the queued messages to the input, unless the task has just taken them.
func (m *Model) takeBack() tea.Cmd {
	return screen.After(m.Session.TakeBack, func(messages []string, err error) tea.Cmd {
		if m.putBack(strings.Join(messages, "\n")); err != nil {
			m.trouble = err.Error()
		} else if len(messages) == 0 {
			m.trouble = "Too late: the message has joined the task."
		}
		return nil
	})
}

func (m *Model) mayTakeBack() bool {
	return len(m.transcript.queued) > 0 && m.input.Empty() && !m.latest.Elsewhere
}

func prefaced(words string, err error) error {
	if err == nil {
		return nil
	}
	return errors.New(words + err.Error())
}

func (m *Model) post(typed string, do func() (*screen.Show, error)) tea.Cmd {
	m.transcript.follow()
	if m.outbox = append(m.outbox, errand{typed, do}); len(m.outbox) > 1 {
		return nil
	}
	return m.doFirst()
}

// doFirst stops at an errand that does not go through: what was typed after it may have depended on it.
func (m *Model) doFirst() tea.Cmd {
	if len(m.outbox) == 0 {
		return nil
	}
	return screen.After(m.outbox[0].do, func(next *screen.Show, err error) tea.Cmd {
		if err != nil {
			m.trouble = err.Error()
			m.emptyOutbox()
			return nil
		}
		if m.outbox = m.outbox[1:]; next == nil {
			return m.doFirst()
		}
		m.emptyOutbox()
		return func() tea.Msg { return *next }
	})
}

func (m *Model) emptyOutbox() {
	for _, unsent := range slices.Backward(m.outbox) {
		m.putBack(unsent.typed)
	}
	m.outbox = nil
}

func (m *Model) putBack(text string) {
	if text == "" {
		return
	}
	if !m.input.Empty() {
		text += "\n" + m.input.Value()
	}
	m.fillInput(text)
}
