// Package screen is what the console's root and its screens know of each other.
package screen

import (
	"time"

	tea "github.com/charmbracelet/bubbletea"
)

// Screen fills the window in place of the chat, until it closes.
type Screen interface {
	// Key takes each key that is not the whole console's.
	Key(key tea.KeyMsg) (cmd tea.Cmd, closed bool)
	// View returns height lines.
	View(width, height int) []string
}

// Show asks the root to put a screen up, and then to run Load, which may be nil.
type Show struct {
	Screen Screen
	Load   tea.Cmd
}

// News is what a command found out. The root runs it in Update, which alone may change a model.
type News func() tea.Cmd

// After does I/O outside Update, and then applies what came of it inside.
func After[T any](do func() (T, error), apply func(T, error) tea.Cmd) tea.Cmd {
	return func() tea.Msg {
		result, err := do()
		return News(func() tea.Cmd { return apply(result, err) })
	}
}

// Later runs then in Update, after a wait.
func Later(wait time.Duration, then News) tea.Cmd {
	return tea.Tick(wait, func(time.Time) tea.Msg { return then })
}

// Request asks the root for something that only it can do.
type Request int

// The requests.
const (
	NewSession Request = iota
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
