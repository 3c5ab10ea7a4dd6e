// Package dashboard is the live table of every task on the machine, those that need the user first.
// It reads only the history, so another process's task shows just as one of this process's does.
//
// Start with Model, which routes keys to its parts, and lays them out in view.go. Each part has a file: the table,
// the details of the selected task, the answerer of its approval, and the composer of a new task.
package dashboard

import (
	"context"
	"errors"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/store/journal"
	"agent/reins/themes"
	"agent/reins/ui/internal/tui/keys"
	"agent/reins/ui/internal/tui/screen"
	"agent/reins/ui/internal/tui/widgets"
	"agent/reins/ui/internal/tui/widgets/input"
	"agent/reins/ui/internal/tui/widgets/markdown"
	"agent/reins/ui/internal/worktree"
)

var (
	openKey     = keys.New("dashboard.open", "open the task, or start the new one", "enter")
	startKey    = keys.New("dashboard.start", "start a task", "s")
	worktreeKey = keys.New("dashboard.worktree", "start a task in a git worktree of its own", "w")
	yesKey      = keys.New("dashboard.yes", "approve the call, if all of it shows", "y")
	noKey       = keys.New("dashboard.no", "deny it", "n")
	pauseKey    = keys.New("dashboard.pause", "pause or resume", "p")
	cancelKey   = keys.New("dashboard.cancel", "cancel for good, when pressed twice", "x")
	applyKey    = keys.New("dashboard.apply", "review a worktree's changes, and apply them", "a")
	discardKey  = keys.New("dashboard.discard", "review them, and discard the worktree", "d")
	filterKey   = keys.New("dashboard.filter", "filter the tasks", "/")
	zoomKey     = keys.New("dashboard.details", "details alone; for a new task, a worktree or not", "tab")
	moves       = keys.Moves{
		Up:       keys.New("dashboard.up", "the task above", "up", "k"),
		Down:     keys.New("dashboard.down", "the task below", "down", "j"),
		PageUp:   keys.New("dashboard.page_up", "a page up", "pgup"),
		PageDown: keys.New("dashboard.page_down", "a page down", "pgdown"),
		Top:      keys.New("dashboard.top", "the first task", "home"),
		End:      keys.New("dashboard.end", "the last task", "end"),
	}
	helpKey = keys.New("dashboard.help", "keys and commands", "?")
	backKey = keys.New("dashboard.back", "back", "esc")
	quitKey = keys.New("dashboard.quit", "quit `reins dashboard`", "q")
)

var errElsewhere = errors.New("this task runs in another terminal, so it is read-only here")

// Host is what the dashboard needs of the console.
type Host struct {
	History   engine.History
	Worktrees worktree.Dir
	Workspace string // of new tasks
	Alone     bool   // there is no chat to go back to

	// New and Open are called outside Update.
	New  func(workspace string) (engine.Session, error)
	Open func(journal.Summary) (engine.Session, error)

	// InChat returns a session that has a chat in this console, or nil.
	InChat func(session string) engine.Session
	// AddChat gives a session a chat, and ShowChat brings that to the screen too.
	AddChat, ShowChat func(engine.Session) tea.Cmd
	// Notify is given each list that is read. first marks the first since the dashboard opened, whose news is old.
	Notify func(tasks []journal.Summary, first bool) tea.Cmd
}

// running returns the task's session and all its events, if this process is running it.
func (h Host) running(task journal.Summary) (engine.Session, []journal.Event) {
	if session := h.InChat(task.Session); session != nil {
		if now, _ := session.Watch().Next(context.Background()); now.Running { // the first update neither waits nor fails
			return session, now.Events
		}
	}
	return nil, nil
}

// elsewhere reports whether another process is running the task.
func (h Host) elsewhere(task journal.Summary) bool {
	session := h.InChat(task.Session)
	if session == nil || !task.State.Active() {
		return task.State.Active()
	}
	now, _ := session.Watch().Next(context.Background())
	return now.Elsewhere
}

// mode is where typed text goes.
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

	table    *table
	details  *details
	answerer *answerer
	composer *composer

	stopPolling context.CancelFunc // nil while it is closed
	mode        mode
	zoomed      bool   // the details fill the screen
	cancelling  string // the task that the same key again would cancel
	status      widgets.Status
}

// New returns a closed dashboard, which works until ctx ends.
func New(ctx context.Context, theme *themes.Theme, host Host) *Model {
	return &Model{
		ctx: ctx, theme: theme, host: host,
		table:    newTable(theme, host.Worktrees),
		details:  &details{theme: theme, host: host, markdown: markdown.New(theme), log: &taskLog{}},
		answerer: &answerer{theme: theme, host: host},
		composer: &composer{theme: theme, host: host, draft: input.New(theme)},
	}
}

// Open starts the polling, and selects the task that most needs the user.
func (m *Model) Open() tea.Cmd {
	m.Close()
	m.Enter()
	ctx, stop := context.WithCancel(m.ctx)
	m.stopPolling = stop
	m.table.unload()
	return m.poll(ctx, true)
}

// Enter counts as a key, so that the key after the one that revealed the dashboard cannot answer by accident.
func (m *Model) Enter() { m.answerer.lastKey = time.Now() }

// Close ends the polling.
func (m *Model) Close() {
	if m.stopPolling != nil {
		m.stopPolling()
	}
	m.stopPolling, m.cancelling = nil, ""
	m.answerer.reset()
}

// Selected has no Task if the table is empty.
func (m *Model) Selected() journal.Summary { return m.table.rows.Selected() }

// Typing reports whether a task is being written.
func (m *Model) Typing() bool { return m.mode == composing && !m.composer.draft.Empty() }

// Clear discards the task that is being written.
func (m *Model) Clear() {
	m.composer.draft.Reset()
	m.mode = browsing
}

// poll reads the list whenever it may have changed, also after an error, until ctx ends.
func (m *Model) poll(ctx context.Context, first bool) tea.Cmd {
	latest := m.table.latestUpdate()
	return screen.After(func() ([]journal.Summary, error) {
		if !first {
			awaitChange(ctx, m.host.History, latest)
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return m.host.History.Tasks(maxTasks)
	}, func(tasks []journal.Summary, err error) tea.Cmd {
		if ctx.Err() != nil {
			return nil
		}
		if err != nil {
			m.status.Set("", err)
			return m.poll(ctx, false)
		}
		notices := m.host.Notify(tasks, !m.table.loaded)
		m.table.load(tasks)
		return tea.Batch(notices, m.followSelection(), m.poll(ctx, false))
	})
}

// awaitChange reads only the latest task, which any event changes. It gives up after two seconds, because a process
// that dies writes no event.
func awaitChange(ctx context.Context, history engine.History, latest time.Time) {
	const every, times = 250 * time.Millisecond, 8
	for range times {
		select {
		case <-ctx.Done():
			return
		case <-time.After(every):
		}
		if now, _ := history.Tasks(1); len(now) > 0 && !now[0].Updated.Equal(latest) { // the full read reports any error
			return
		}
	}
}

// followSelection brings the details and the open approval up to date with the selected task.
func (m *Model) followSelection() tea.Cmd {
	read := m.details.follow(m.Selected(), func(err error) tea.Cmd {
		if err != nil {
			m.status.Set("", err)
		}
		return m.followSelection()
	})
	return tea.Batch(read, m.answerer.follow(m.Selected(), m.details.log.asked))
}

// Key takes a key that the console has no use for.
func (m *Model) Key(key tea.KeyMsg) (cmd tea.Cmd, closed bool) {
	rested, cancelling := m.answerer.rested(), m.cancelling
	m.answerer.lastKey, m.cancelling, m.status, m.table.wanted = time.Now(), "", widgets.Status{}, ""
	switch {
	case m.answerer.pending != nil:
		m.answerer.settle(openKey.Matches(key))
	case m.mode == composing:
		cmd = m.composeKey(key)
	case m.mode == filtering:
		cmd = m.filterKey(key)
	case backKey.Matches(key) && m.zoomed:
		m.zoomed = false
	case backKey.Matches(key) && !m.table.filter.Empty():
		m.table.clearFilter()
	case backKey.Matches(key):
		closed = !m.host.Alone
	case yesKey.Matches(key), noKey.Matches(key):
		var err error
		cmd, err = m.answerer.press(yesKey.Matches(key), rested)
		m.status.Set("", err)
	case !m.table.rows.Move(moves, key):
		cmd = m.actionKey(key, cancelling)
	}
	return tea.Batch(cmd, m.followSelection()), closed
}

func (m *Model) filterKey(key tea.KeyMsg) tea.Cmd {
	switch {
	case keys.IsText(key): // whatever action has the letter
	case backKey.Matches(key):
		m.table.clearFilter()
		fallthrough
	case openKey.Matches(key):
		m.mode = browsing
		return nil
	case m.table.rows.Move(moves, key):
		return nil
	}
	defer m.table.applyFilter()
	return m.table.filter.Update(key)
}

func (m *Model) composeKey(key tea.KeyMsg) tea.Cmd {
	switch {
	case keys.IsText(key): // whatever action has the letter
	case backKey.Matches(key):
		m.mode = browsing
		return nil
	case zoomKey.Matches(key):
		m.composer.inWorktree = !m.composer.inWorktree
		return nil
	case openKey.Matches(key):
		return m.startTask()
	}
	return m.composer.draft.Update(key)
}

func (m *Model) startTask() tea.Cmd {
	start := m.composer.submit(m.ctx, func(session engine.Session, err error) tea.Cmd {
		if m.status.Set("", err); err != nil {
			m.mode = composing
			return nil
		}
		m.table.selectWhenListed(session.ID())
		return tea.Batch(m.host.AddChat(session), m.followSelection())
	})
	if start != nil {
		m.mode = browsing
		if m.table.clearFilter(); m.composer.inWorktree {
			m.status.Set("Making a worktree…", nil)
		}
	}
	return start
}

func (m *Model) actionKey(key tea.KeyMsg, cancelling string) tea.Cmd {
	switch task := m.Selected(); {
	case startKey.Matches(key), worktreeKey.Matches(key):
		m.mode, m.composer.inWorktree, m.zoomed = composing, worktreeKey.Matches(key), false
	case filterKey.Matches(key):
		m.mode, m.zoomed = filtering, false
	case helpKey.Matches(key):
		return screen.Help.Send
	case quitKey.Matches(key) && m.host.Alone:
		return screen.Quit.Send
	case task.Task == "":
	case zoomKey.Matches(key):
		m.zoomed = !m.zoomed
	case openKey.Matches(key):
		return m.withSession(task, func(engine.Session) error { return nil }, m.host.ShowChat)
	case applyKey.Matches(key), discardKey.Matches(key):
		pressed := m.answerer.lastKey
		review := worktreeReview{ctx: m.ctx, theme: m.theme, host: m.host, status: &m.status, task: task}
		return review.open(discardKey.Matches(key), func() bool { return m.answerer.lastKey.Equal(pressed) && m.stopPolling != nil })
	case task.State.Unfinished() && (pauseKey.Matches(key) || cancelKey.Matches(key)):
		return m.pauseOrCancel(task, cancelKey.Matches(key), cancelling == task.Task)
	}
	return nil
}

func (m *Model) pauseOrCancel(task journal.Summary, cancel, confirmed bool) tea.Cmd {
	switch running, _ := m.host.running(task); {
	case m.host.elsewhere(task):
		m.status.Set("", errElsewhere)
	case cancel && confirmed:
		return m.withSession(task, (engine.Session).Cancel, m.host.AddChat)
	case cancel:
		m.cancelling = task.Task
	case task.State == journal.Paused:
		return m.withSession(task, func(s engine.Session) error { return s.Send("") }, m.host.AddChat)
	case running != nil:
		_ = running.Pause()
	}
	return nil
}

// withSession acts on a task's session outside Update, and then hands it to the console.
func (m *Model) withSession(task journal.Summary, act func(engine.Session) error, hand func(engine.Session) tea.Cmd) tea.Cmd {
	return screen.After(func() (engine.Session, error) {
		session, err := m.host.Open(task)
		if err != nil {
			return nil, err
		}
		return session, act(session)
	}, func(session engine.Session, err error) tea.Cmd {
		if err != nil {
			m.status.Set("", err)
			return nil
		}
		return hand(session)
	})
}
