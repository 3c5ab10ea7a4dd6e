package term

import (
	"context"
	"fmt"
	"reflect"
	"runtime/debug"
	"time"

	tea "github.com/charmbracelet/bubbletea"
)

// The least time between two frames.
const (
	usualGap = time.Second / 30
	keyGap   = 4 * time.Millisecond // when the user is waiting for it
)

// host stands between Bubble Tea and the model. It hands each view to the screen, and catches panics,
// which Bubble Tea would print on the alternate screen, where they are wiped.
type host struct {
	model   tea.Model
	out     *screen
	running context.Context
	stop    context.CancelCauseFunc

	size *tea.WindowSizeMsg // nothing is drawn until it is known
	gap  time.Duration      // before the latest message's frame
}

func (h *host) Init() tea.Cmd {
	defer h.catch()
	return h.guard(h.model.Init())
}

func (h *host) Update(msg tea.Msg) (tea.Model, tea.Cmd) { return h, h.update(msg) }

func (h *host) update(msg tea.Msg) (cmd tea.Cmd) {
	defer h.catch()
	h.gap = usualGap
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		h.size, h.gap = &msg, keyGap
		h.out.forget()
	case tea.KeyMsg:
		h.gap = keyGap
	case backgroundReply:
		msg.learn()
		return nil
	case escape:
		_, _ = h.out.Write([]byte(msg)) // the keyboard notices a terminal that has closed
		return nil
	}
	h.model, cmd = h.model.Update(msg)
	return h.guard(cmd)
}

func (h *host) View() string {
	defer h.catch()
	if view := h.model.View(); h.size != nil {
		h.out.show(frame{view, h.size.Width, h.size.Height}, h.gap)
	}
	return ""
}

// guard makes cmd catch its panics, and those of the commands that it returns.
func (h *host) guard(cmd tea.Cmd) tea.Cmd {
	if cmd == nil {
		return nil
	}
	return func() tea.Msg {
		defer h.catch()
		msg := cmd()
		cmds := commandsIn(msg)
		for i := range cmds {
			cmds[i] = h.guard(cmds[i])
		}
		return msg
	}
}

// commandsIn returns the commands of a batch or a sequence, in place. It takes reflection, as a sequence's type is private.
func commandsIn(msg tea.Msg) []tea.Cmd {
	value, list := reflect.ValueOf(msg), reflect.TypeFor[[]tea.Cmd]()
	if !value.IsValid() || !value.CanConvert(list) {
		return nil
	}
	return value.Convert(list).Interface().([]tea.Cmd)
}

func (h *host) catch() {
	if cause := recover(); cause != nil {
		h.stop(fmt.Errorf("panic: %v\n\n%s", cause, debug.Stack()))
	}
}
