package term

import (
	"context"
	"fmt"
	"reflect"
	"runtime/debug"

	tea "github.com/charmbracelet/bubbletea"
)

// host stands between Bubble Tea and the model. It finds the caret in each view, and catches panics,
// which Bubble Tea would print on the alternate screen, where they are wiped.
type host struct {
	model   tea.Model
	out     *screen
	running context.Context
	stop    context.CancelCauseFunc
	height  int
}

func (h *host) Init() tea.Cmd {
	defer h.catch()
	return h.guard(h.model.Init())
}

func (h *host) Update(msg tea.Msg) (tea.Model, tea.Cmd) { return h, h.update(msg) }

func (h *host) update(msg tea.Msg) (cmd tea.Cmd) {
	defer h.catch()
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		h.height = msg.Height
	case escape:
		_, _ = h.out.Write([]byte(msg)) // the keyboard notices a terminal that has closed
		return nil
	}
	h.model, cmd = h.model.Update(msg)
	return h.guard(cmd)
}

func (h *host) View() string {
	defer h.catch()
	return noteCaret(h.model.View(), h.height)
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
