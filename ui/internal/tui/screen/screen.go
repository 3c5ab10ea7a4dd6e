// Package screen is the contract between the console's root and its screens. Start with Screen.
package screen

import (
	"time"

	tea "github.com/charmbracelet/bubbletea"
)

// Screen fills the window in place of the chat, until it closes. Neither method may wait: I/O goes through After.
type Screen interface {
	// Key takes each key that is not the whole console's.
	Key(key tea.KeyMsg) (cmd tea.Cmd, closed bool)
	// View returns height lines.
	View(width, height int) []string
}

// Closer is a Screen with work to stop when it is taken down, by its own key or by the root.
type Closer interface{ Close() }

// Enterer is a Screen that wants to know when a screen above it has closed.
type Enterer interface{ Enter() }

// Show asks the root to put a screen up, and then to run Load, which may be nil.
type Show struct {
	Screen Screen
	Load   tea.Cmd
}

// Send is the Show as a command.
func (s Show) Send() tea.Msg { return s }

// ApplyMsg is a command's result, as a function that applies it. The root runs it in Update, which alone may change a model.
type ApplyMsg func() tea.Cmd

// After does I/O outside Update, and then applies the result inside.
func After[T any](do func() (T, error), apply func(T, error) tea.Cmd) tea.Cmd {
	return func() tea.Msg {
		result, err := do()
		return ApplyMsg(func() tea.Cmd { return apply(result, err) })
	}
}

// Try does I/O outside Update, and if that fails, reports it inside.
func Try(do func() error, failed func(error)) tea.Cmd {
	return func() tea.Msg {
		err := do()
		if err == nil {
			return nil
		}
		return ApplyMsg(func() tea.Cmd {
			failed(err)
			return nil
		})
	}
}

// Later runs then in Update, after a wait.
func Later(wait time.Duration, then ApplyMsg) tea.Cmd {
	return tea.Tick(wait, func(time.Time) tea.Msg { return then })
}

// Request asks the root to open one of its screens, to start a session or to quit. The root's screens.go grants them.
type Request int

// The requests.
const (
	NewSession Request = iota + 1
	Sessions
	Tasks
	Stats
	Memory
	Themes
	Help
	Quit
)

// Send is the request as a command.
func (r Request) Send() tea.Msg { return r }
