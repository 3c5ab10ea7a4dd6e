package stats

import (
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/themes"
	"agent/reins/ui/internal/tui/keys"
	"agent/reins/ui/internal/tui/screen"
	"agent/reins/ui/internal/tui/widgets"
	"agent/reins/ui/internal/worktree"
)

var (
	moves = keys.Moves{
		Up:       keys.New("stats.up", "scroll up", "up"),
		Down:     keys.New("stats.down", "scroll down", "down"),
		PageUp:   keys.New("stats.page_up", "a page up", "pgup"),
		PageDown: keys.New("stats.page_down", "a page down", "pgdown"),
		Top:      keys.New("stats.top", "the top", "home"),
		End:      keys.New("stats.end", "the end", "end"),
	}
	periodKey  = keys.New("stats.period", "the next period", "p")
	modelKey   = keys.New("stats.model", "each model in turn, then all", "m")
	scopeKey   = keys.New("stats.scope", "this folder, or all", "tab")
	refreshKey = keys.New("stats.refresh", "count again", "r")
	backKey    = keys.New("stats.back", "back", "esc")
)

// periods are in days, and allTime has no start.
var periods = []int{14, 30, 90, allTime, 1, 7}

const allTime = 0

// Host is what the screen reads.
type Host struct {
	History   engine.History
	Worktrees worktree.Dir
	Workspace string
	Now       func() time.Time
}

// choice is what the user has asked to see.
type choice struct {
	period int // its place in periods
	here   bool
	model  string
}

// Model is the screen.
type Model struct {
	theme *themes.Theme
	host  Host

	wanted, shown choice // they differ until a count comes back, so that a heading never tells of other figures
	loads         int
	report        Report
	counted       time.Time // zero until the first count
	err           error

	pager   widgets.Pager
	laidOut layout // of what the pager holds
}

// layout is all that the drawn body depends on, apart from the report.
type layout struct {
	width, height int
	theme         string
}

// New returns a screen that is empty until Load.
func New(theme *themes.Theme, host Host) *Model {
	return &Model{theme: theme, host: host}
}

// Load counts what is wanted, and abandons any earlier count.
func (m *Model) Load() tea.Cmd {
	m.loads++
	load, wanted, host, now := m.loads, m.wanted, m.host, m.host.Now()
	return screen.After(func() (Report, error) {
		filter := Filter{Model: wanted.model}
		if days := periods[wanted.period]; days != allTime {
			filter.From = LastDays(days, now)
		}
		if wanted.here {
			filter.Workspace = host.Worktrees.Origin(host.Workspace)
		}
		return Read(host.History, host.Worktrees, filter)
	}, func(report Report, err error) tea.Cmd {
		if load == m.loads {
			m.shown, m.report, m.counted, m.err = wanted, report, now, err
			m.laidOut = layout{}
		}
		return nil
	})
}

// Key takes a key. closed means that the user has left the screen.
func (m *Model) Key(key tea.KeyMsg) (cmd tea.Cmd, closed bool) {
	switch {
	case periodKey.Matches(key):
		m.wanted.period = (m.wanted.period + 1) % len(periods)
	case scopeKey.Matches(key):
		m.wanted.here = !m.wanted.here
	case modelKey.Matches(key):
		choices := append(slices.Clone(m.report.Known), "")
		m.wanted.model = choices[(slices.Index(choices, m.wanted.model)+1)%len(choices)]
	case !refreshKey.Matches(key):
		m.pager.Scroll(moves, key)
		return nil, backKey.Matches(key)
	}
	return m.Load(), false
}
