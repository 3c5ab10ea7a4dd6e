package dashboard

import (
	"errors"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/store/journal"
	"agent/reins/ui/internal/tui/keys"
	"agent/reins/ui/internal/tui/screen"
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
	upKey       = keys.New("dashboard.up", "the task above", "up", "k")
	downKey     = keys.New("dashboard.down", "the task below", "down", "j")
	pageUpKey   = keys.New("dashboard.page_up", "a page up", "pgup")
	pageDownKey = keys.New("dashboard.page_down", "a page down", "pgdown")
	topKey      = keys.New("dashboard.top", "the first task", "home")
	endKey      = keys.New("dashboard.end", "the last task", "end")
	helpKey     = keys.New("dashboard.help", "keys and commands", "?")
	backKey     = keys.New("dashboard.back", "back", "esc")
	quitKey     = keys.New("dashboard.quit", "quit `reins dashboard`", "q")
)

var errElsewhere = errors.New("this task runs in another terminal, so it is read-only here")

// Key takes a key that the console has no use for.
func (m *Model) Key(key tea.KeyMsg) (cmd tea.Cmd, closed bool) {
	rested, cancelling := m.rested(), m.cancelling
	m.lastKey, m.cancelling, m.status, m.wanted = time.Now(), "", "", ""
	switch {
	case m.held != nil:
		m.settleHeld(key)
	case m.mode == composing:
		cmd = m.composeKey(key)
	case m.mode == filtering:
		cmd = m.filterKey(key)
	case backKey.Matches(key):
		closed = m.back()
	case yesKey.Matches(key), noKey.Matches(key):
		cmd = m.hold(yesKey.Matches(key), rested)
	case !m.move(key):
		cmd = m.act(key, cancelling)
	}
	return tea.Batch(cmd, m.follow()), closed
}

func (m *Model) back() (closed bool) {
	switch {
	case m.zoomed:
		m.zoomed = false
	case !m.filter.Empty():
		m.filter.Reset()
		m.narrow()
	default:
		return !m.host.Alone
	}
	return false
}

func (m *Model) move(key tea.KeyMsg) (taken bool) {
	for binding, by := range map[*keys.Binding]struct{ rows, pages int }{
		upKey: {-1, 0}, downKey: {1, 0}, pageUpKey: {0, -1}, pageDownKey: {0, 1}, topKey: {-mostTasks, 0}, endKey: {mostTasks, 0},
	} {
		if binding.Matches(key) {
			m.table.move(by.rows, by.pages)
			return true
		}
	}
	return false
}

func (m *Model) act(key tea.KeyMsg, cancelling string) tea.Cmd {
	switch task := m.Selected(); {
	case startKey.Matches(key), worktreeKey.Matches(key):
		m.mode, m.isolated, m.zoomed = composing, worktreeKey.Matches(key), false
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
		return m.withSession(task, func(engine.Session) error { return nil }, m.host.Show)
	case applyKey.Matches(key), discardKey.Matches(key):
		return m.review(task, discardKey.Matches(key))
	case task.State.Unfinished() && (pauseKey.Matches(key) || cancelKey.Matches(key)):
		return m.steer(task, cancelKey.Matches(key), cancelling == task.Task)
	}
	return nil
}

func (m *Model) steer(task journal.Summary, cancel, confirmed bool) tea.Cmd {
	switch running, _ := m.live(task); {
	case m.elsewhere(task):
		m.say("", errElsewhere)
	case cancel && confirmed:
		return m.withSession(task, (engine.Session).Cancel, m.host.Hold)
	case cancel:
		m.cancelling = task.Task
	case task.State == journal.Paused:
		return m.withSession(task, func(s engine.Session) error { return s.Send("") }, m.host.Hold)
	case running != nil:
		running.Pause()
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
			m.say("", err)
			return nil
		}
		return hand(session)
	})
}

func (m *Model) filterKey(key tea.KeyMsg) (cmd tea.Cmd) {
	switch {
	case typed(key):
		cmd = m.filter.Update(key)
	case backKey.Matches(key):
		m.filter.Reset()
		m.mode = browsing
	case openKey.Matches(key):
		m.mode = browsing
	case !m.move(key):
		cmd = m.filter.Update(key)
	}
	m.narrow()
	return cmd
}

// typed reports whether a key is text, which in a box it stays, whatever action has it.
func typed(key tea.KeyMsg) bool {
	return key.Type == tea.KeyRunes || key.Type == tea.KeySpace
}
