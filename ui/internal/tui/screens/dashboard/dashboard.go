// Package dashboard is the live table of the sessions on the machine, those that need the user first.
// It reads only the history, so another process's task shows just as one of this process's does.
//
// Start with Model, which routes keys to its parts, and lays them out in view.go. Each part has a file: the feed of
// tasks, their table, the details of the selected one, the answerer of its approval, the reply to it, the steering
// that reaches its process, and the composer of a new task.
package dashboard

import (
	"context"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/store/journal"
	"agent/reins/themes"
	"agent/reins/ui/internal/tui/keys"
	"agent/reins/ui/internal/tui/screen"
	"agent/reins/ui/internal/tui/term"
	"agent/reins/ui/internal/tui/widgets"
	"agent/reins/ui/internal/tui/widgets/input"
	"agent/reins/ui/internal/tui/widgets/markdown"
	"agent/reins/ui/internal/worktree"
)

var (
	openKey     = keys.New("dashboard.open", "open the task, or send what is typed", "enter")
	startKey    = keys.New("dashboard.start", "start a task", "s")
	worktreeKey = keys.New("dashboard.worktree", "start a task in a git worktree of its own", "w")
	yesKey      = keys.New("dashboard.yes", "approve the call, if all of it shows", "y")
	noKey       = keys.New("dashboard.no", "deny it", "n")
	explainKey  = keys.New("dashboard.explain", "deny it, and tell the model why", "r")
	messageKey  = keys.New("dashboard.message", "send the task a message", "m")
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

// Host is what the dashboard needs of the console.
type Host struct {
	History   engine.History
	Worktrees worktree.Dir
	Workspace string // of new tasks
	Alone     bool   // there is no chat to go back to

	// These are called outside Update. A borrowed session needs no settings, and cannot run a task.
	// CarryOn, which may be nil, starts a worker for a stopped session.
	New     func(workspace string) (engine.Session, error)
	Open    func(journal.Summary) (engine.Session, error)
	Borrow  func(session string, use func(engine.Session) error) error
	CarryOn func(session, message string) error

	// InChat returns a session that has a chat in this console, or nil.
	InChat func(session string) engine.Session
	// AddChat gives a session a chat, and ShowChat brings that to the screen too.
	AddChat, ShowChat func(engine.Session) tea.Cmd
	// Notify is given each list that is read. first marks the first since the dashboard opened, whose news is old.
	Notify func(tasks []journal.Summary, first bool) tea.Cmd
}

// mode is where typed text goes.
type mode int

const (
	browsing mode = iota
	filtering
	composing
	replying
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
	reply    *reply
	steering steering
	feed     *feed // since it was last opened

	stopPolling context.CancelFunc // nil while it is closed
	mode        mode
	zoomed      bool   // the details fill the screen
	chosen      bool   // the user has moved the selection, so no question takes it
	cancelling  string // the task that the same key again would cancel
	status      widgets.Status
}

// New returns a closed dashboard, which works until ctx ends.
func New(ctx context.Context, theme *themes.Theme, host Host) *Model {
	m := &Model{
		ctx: ctx, theme: theme, host: host,
		table:    newTable(theme, host.Worktrees),
		details:  &details{theme: theme, host: host, markdown: markdown.New(theme), log: &taskLog{}},
		reply:    &reply{theme: theme, draft: input.New(theme)},
		composer: &composer{theme: theme, host: host, draft: input.New(theme)},
	}
	m.steering = steering{host: host, status: &m.status, hurry: func() { m.feed.hurry() }}
	m.answerer = &answerer{theme: theme, steering: m.steering, reopened: m.followSelection}
	return m
}

// Open starts the polling, and selects the task that most needs the user.
func (m *Model) Open() tea.Cmd {
	m.Close()
	m.Enter()
	ctx, stop := context.WithCancel(m.ctx)
	m.stopPolling, m.feed, m.chosen = stop, newFeed(m.host), false
	m.table.unload()
	term.ClaimNotices(true)
	return m.poll(ctx)
}

// Enter counts as a key, so that the key after the one that revealed the dashboard cannot answer by accident.
func (m *Model) Enter() { m.answerer.lastKey = time.Now() }

// Close ends the polling.
func (m *Model) Close() {
	if m.stopPolling != nil {
		m.stopPolling()
		term.ClaimNotices(false)
	}
	m.stopPolling, m.cancelling = nil, ""
	m.answerer.reset()
}

// Selected has no Task if the table is empty.
func (m *Model) Selected() journal.Summary { return m.table.rows.Selected() }

// draft is the box that is open for a task, a message or a reason, or nil.
func (m *Model) draft() *input.Model {
	switch m.mode {
	case composing:
		return m.composer.draft
	case replying:
		return m.reply.draft
	default:
		return nil
	}
}

// Typing reports whether a task, a message or a reason is being written.
func (m *Model) Typing() bool { return m.draft() != nil && !m.draft().Empty() }

// Clear discards it.
func (m *Model) Clear() {
	if m.Typing() {
		m.draft().Reset()
	}
	m.mode = browsing
}

// poll takes each new listing, also after an error, until ctx ends.
func (m *Model) poll(ctx context.Context) tea.Cmd {
	feed := m.feed
	return screen.After(func() (listing, error) { return feed.next(ctx) }, func(list listing, err error) tea.Cmd {
		if ctx.Err() != nil {
			return nil
		}
		if err != nil {
			m.status.Set("", err)
			return m.poll(ctx)
		}
		notices := m.host.Notify(list.tasks, !m.table.loaded)
		m.table.load(list, !m.chosen && m.mode == browsing && !m.zoomed && m.cancelling == "")
		return tea.Batch(notices, m.followSelection(), m.poll(ctx))
	})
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
		cmd = m.answerer.settle(openKey.Matches(key))
	case m.mode == composing:
		cmd = m.composeKey(key)
	case m.mode == replying:
		cmd = m.replyKey(key)
	case m.mode == filtering:
		cmd = m.filterKey(key)
	case backKey.Matches(key) && m.zoomed:
		m.zoomed = false
	case backKey.Matches(key) && !m.table.filter.Empty():
		m.table.clearFilter()
	case backKey.Matches(key):
		closed = !m.host.Alone
	case yesKey.Matches(key), noKey.Matches(key):
		cmd = m.answerer.press(yesKey.Matches(key), rested)
		m.chosen = m.chosen && cmd == nil // after an answer, the next question may come into view
	case m.table.rows.Move(moves, key):
		m.chosen = true
	default:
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

func (m *Model) replyKey(key tea.KeyMsg) tea.Cmd {
	switch {
	case keys.IsText(key): // whatever action has the letter
	case backKey.Matches(key):
		m.mode = browsing
		return nil
	case openKey.Matches(key):
		return m.sendReply()
	}
	return m.reply.draft.Update(key)
}

func (m *Model) sendReply() tea.Cmd {
	if m.reply.question == nil && strings.TrimSpace(m.reply.draft.Value()) == "" {
		return nil
	}
	m.mode = browsing
	text, restore := m.reply.take()
	if m.reply.question == nil {
		return m.steering.send(m.reply.task, text, restore)
	}
	m.chosen = false
	return m.answerer.send(m.reply.question, engine.No, text, restore)
}

func (m *Model) startTask() tea.Cmd {
	start := m.composer.submit(m.ctx, func(session engine.Session, err error) tea.Cmd {
		if m.status.Set("", err); err != nil {
			m.mode = composing
			return nil
		}
		m.table.selectWhenListed(session.ID())
		m.feed.hurry()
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
		return m.steering.open(task)
	case messageKey.Matches(key):
		m.mode = replying
		m.reply.open(task, nil)
	case explainKey.Matches(key) && m.answerer.question != nil: // at once, or the reason's letters would act as keys
		m.mode = replying
		m.reply.open(task, m.answerer.question)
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
	switch {
	case cancel && confirmed:
		return m.steering.cancel(task)
	case cancel:
		m.cancelling = task.Task
		return nil
	case task.State == journal.Paused:
		return m.steering.send(task, "", func() {})
	default:
		return m.steering.pause(task)
	}
}
