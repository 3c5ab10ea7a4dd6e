package sessions

import (
	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/store"
	"agent/reins/store/journal"
	"agent/reins/themes"
	"agent/reins/ui/internal/screen"
)

// Host is what the browser needs of the console.
type Host struct {
	Store     *store.Store // store.Open(config.DataDir())
	Workspace string       // "this folder"
	Current   string       // the ID of the session in the chat

	// Open returns a listed session, under the settings of its own workspace. It is called outside Update.
	Open func(journal.Summary) (*engine.Session, error)
	// Show brings a session's chat to the screen. A fork brings its own draft.
	Show func(*engine.Session) tea.Cmd
	// Removed drops the chat of a deleted session, if it has one. The browser stays on the screen.
	Removed func(session string) tea.Cmd
}

// Browser is the screen.
type Browser struct {
	theme *themes.Theme
	host  Host
}

// Browse returns the browser, and the command that fills it and keeps it fresh for as long as it is drawn.
func Browse(theme *themes.Theme, host Host) screen.Show {
	return screen.Show{Screen: &Browser{theme: theme, host: host}}
}

// Key takes a key.
func (b *Browser) Key(key tea.KeyMsg) (cmd tea.Cmd, closed bool) { return nil, key.Type == tea.KeyEsc }

// View returns height lines.
func (b *Browser) View(_, height int) []string { return make([]string, height) }
