// Package tui is the root of the terminal UI: it owns the chats, and the screens that are put up over them.
//
// Update waits for nothing: the store is reached from commands, and each chat follows its own session.
package tui

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/store/journal"
	"agent/reins/themes"
	"agent/reins/ui/internal/tui/screen"
	"agent/reins/ui/internal/tui/screens/chat"
	"agent/reins/ui/internal/tui/screens/dashboard"
	"agent/reins/ui/internal/tui/term"
	"agent/reins/ui/internal/tui/widgets/attention"
	"agent/reins/ui/internal/worktree"
)

// Options is how the console starts.
type Options struct {
	Theme     *themes.Theme
	History   engine.History
	Worktrees worktree.Dir
	Workspace string         // of new sessions
	Session   engine.Session // nil starts a new one
	Prompt    string         // sent at once
	Notices   []string       // shown above the first conversation
	Dashboard bool           // is where it starts, and what other screens go back to
	Mouse     bool           // the wheel scrolls, at the cost of the terminal's own selection
	Reasoning bool           // is shown, folded
	Notify    string         // how the user is called back
	Scratch   bool           // the sessions end with the console, so none is offered for resuming

	// Banner, if set, gives a line that stays above every screen. It is passed the chat's task.
	Banner func(journal.Summary) string
	// Open returns a listed session, under the settings of its own workspace.
	Open func(journal.Summary) (engine.Session, error)
}

type model struct {
	ctx     context.Context
	engine  engine.Client
	options Options

	width, height int
	chats         []*chat.Model // each one opened so far, so that none loses its draft or its place
	chat          *chat.Model
	screens       []screen.Screen // over the chat; the last one shows
	dashboard     *dashboard.Model
	browser       screen.Screen // the latest one
	question      *tea.KeyMsg   // the character that has just opened the help
	trouble       string        // shown on the last line until the next key
	pulsing       bool

	watch   *attention.Watch
	unseen  map[*chat.Model]bool // see noteSeen
	focus   tea.Msg              // the terminal's latest report of it; nil if it makes none
	lastKey time.Time
}

// Run shows the console until the user quits or ctx ends. Closing the engine then pauses its tasks.
func Run(ctx context.Context, e engine.Client, options Options) (err error) {
	if options.Session == nil {
		if options.Session, err = e.NewSession(options.Workspace); err != nil {
			return err
		}
	}
	following, stop := context.WithCancel(ctx)
	defer stop()
	m := &model{ctx: following, engine: e, options: options, watch: attention.NewWatch(), unseen: map[*chat.Model]bool{}, lastKey: time.Now()}
	m.chat = m.addChat(options.Session, options.Notices)
	if _, err := term.Run(ctx, m); err != nil || options.Scratch {
		return err
	}
	for _, c := range m.chats {
		if task := c.Task(); c == m.chat && task.Task != "" || task.State.Active() {
			fmt.Printf("To carry on: reins resume %s\n", task.Session)
		}
	}
	return nil
}

func (m *model) Init() tea.Cmd {
	cmds := []tea.Cmd{m.chat.Follow(), tea.EnableReportFocus}
	if m.options.Prompt != "" {
		cmds = append(cmds, m.chat.Send(m.options.Prompt))
	}
	if m.options.Dashboard {
		cmds = append(cmds, m.showDashboard())
		m.trouble = strings.Join(m.options.Notices, "; ")
	}
	if m.options.Mouse {
		cmds = append(cmds, tea.EnableMouseCellMotion)
	}
	return tea.Batch(cmds...)
}

type pulse struct{}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = cmp.Or(msg.Width, 80), cmp.Or(msg.Height, 24) // a serial line reports no size
	case tea.KeyMsg:
		cmd = m.key(msg)
	case tea.MouseMsg:
		cmd = m.mouse(msg.Button)
	case tea.FocusMsg, tea.BlurMsg:
		m.focus = msg
	case screen.News:
		cmd = msg()
	case screen.Show:
		cmd = m.push(msg)
	case screen.Request:
		cmd = m.grant(msg)
	case pulse:
		m.pulsing = false
	}
	if request := m.chat.TakeRequest(); request != nil {
		cmd = tea.Batch(cmd, m.grant(*request))
	}
	m.noteSeen()
	return m, tea.Batch(cmd, m.keepPulse(), m.heedChats())
}

// keepPulse redraws the clock of a task under way. An idle console draws nothing.
func (m *model) keepPulse() tea.Cmd {
	if m.pulsing || m.top() != nil || !m.chat.Busy() {
		return nil
	}
	m.pulsing = true
	return tea.Tick(chat.Pulse, func(time.Time) tea.Msg { return pulse{} })
}
