// Package dashboard is the live table of every task on the machine, those that need the user first.
//
// It reads only the store, so another process's task shows just as one of this process's does.
package dashboard

import (
	"context"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/store/journal"
	"agent/reins/themes"
	"agent/reins/ui/internal/tui/widgets/input"
	"agent/reins/ui/internal/worktree"
)

// Host is what the dashboard needs of the console.
type Host struct {
	History   engine.History
	Worktrees worktree.Dir
	Workspace string // of new tasks
	Alone     bool   // there is no chat to go back to

	// New and Open are called outside Update.
	New  func(workspace string) (engine.Session, error)
	Open func(journal.Summary) (engine.Session, error)

	// Held returns a session that has a chat in this console, or nil.
	Held func(session string) engine.Session
	// Hold gives a session a chat, and Show brings that to the screen too.
	Hold, Show func(engine.Session) tea.Cmd
	// Read is told of each list. The first after an opening holds what is old.
	Read func(tasks []journal.Summary, first bool) tea.Cmd
}

type mode int

const (
	browsing mode = iota
	filtering
	composing
)

// Model is the dashboard. It keeps its filter and its draft while it is closed.
type Model struct {
	ctx   context.Context
	theme *themes.Theme
	host  Host

	stopPolling context.CancelFunc // nil while it is closed
	loaded      bool
	tasks       []journal.Summary
	table       *table
	wanted      string // a session whose task is to be selected once it is listed
	story       *story // of the selected task, or of one that was
	reading     bool   // a story
	zoomed      bool   // the details fill the screen

	mode     mode
	filter   *input.Model
	draft    *input.Model
	isolated bool // the draft is for a worktree

	lastKey    time.Time
	question   *question
	held       *heldAnswer
	waking     bool
	cancelling string // the task that the same key again would cancel
	status     string // until the next key
	failed     bool
}

// New returns a closed dashboard, which works until ctx ends.
func New(ctx context.Context, theme *themes.Theme, host Host) *Model {
	m := &Model{ctx: ctx, theme: theme, host: host, filter: input.New(theme), draft: input.New(theme)}
	m.filter.SetPlaceholder("Filter by words, state, folder or model")
	m.table = &table{theme: theme, columns: m.columns()}
	return m
}

// Open starts the polling, and selects the task that most needs the user.
func (m *Model) Open() tea.Cmd {
	m.Close()
	ctx, stop := context.WithCancel(m.ctx)
	m.stopPolling, m.loaded, m.lastKey = stop, false, time.Now()
	m.table.setRows(nil)
	return m.poll(ctx, true)
}

// Enter notes that a key has just closed a screen above this one, so that the next cannot answer by accident.
func (m *Model) Enter() {
	m.lastKey = time.Now()
}

// Close ends the polling.
func (m *Model) Close() {
	if m.stopPolling != nil {
		m.stopPolling()
	}
	m.stopPolling, m.question, m.held, m.cancelling = nil, nil, nil, ""
}

// Selected has no Task if the table is empty.
func (m *Model) Selected() journal.Summary {
	return m.table.current()
}

// Typing reports whether a task is being written.
func (m *Model) Typing() bool {
	return m.mode == composing && !m.draft.Empty()
}

// Clear gives up what is being written.
func (m *Model) Clear() {
	m.draft.Reset()
	m.mode = browsing
}

// live returns the task's session and its whole past, if this process is running it.
func (m *Model) live(task journal.Summary) (engine.Session, []journal.Event) {
	if session := m.host.Held(task.Session); session != nil {
		if now, _ := session.Watch().Next(m.ctx); now.Running { // the first update neither waits nor fails
			return session, now.Events
		}
	}
	return nil, nil
}

// elsewhere reports whether another process is running the task.
func (m *Model) elsewhere(task journal.Summary) bool {
	session := m.host.Held(task.Session)
	if session == nil || !task.State.Active() {
		return task.State.Active()
	}
	now, _ := session.Watch().Next(m.ctx)
	return now.Elsewhere
}

func (m *Model) say(status string, err error) {
	if m.status, m.failed = status, err != nil; m.failed {
		m.status = err.Error()
	}
}
