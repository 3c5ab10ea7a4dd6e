// Package console is the root of the terminal UI: it owns the chats, and switches between them and the lists.
//
// Update waits for nothing: the store is reached from commands, and each chat follows its own session.
package console

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/store/journal"
	"agent/reins/themes"
	"agent/reins/ui/internal/chat"
	"agent/reins/ui/internal/dashboard"
	"agent/reins/ui/internal/memories"
	"agent/reins/ui/internal/screen"
	"agent/reins/ui/internal/sessions"
	"agent/reins/ui/internal/term"
)

// Options is how the console starts.
type Options struct {
	Theme     *themes.Theme
	Workspace string          // of new sessions
	Reasoning bool            // is shown, folded
	Session   *engine.Session // nil starts a new one
	Prompt    string          // sent at once
	Notices   []string        // shown above the first conversation
	Mouse     bool            // the wheel scrolls, at the cost of the terminal's own selection

	// Open returns a listed session, under the settings of its own workspace.
	Open func(journal.Summary) (*engine.Session, error)
}

type place int

const (
	chatScreen place = iota
	dashboardScreen
	sessionsScreen
	helpScreen
	guestScreen
)

type model struct {
	ctx     context.Context
	engine  *engine.Engine
	options Options

	width, height int
	screen        place
	chats         []*chat.Model // each one opened so far, so that none loses its draft or its place
	chat          *chat.Model
	dashboard     *dashboard.Model
	sessions      *sessions.Model
	guest         screen.Screen
	trouble       string // shown on the last line until the next key
	pulsing       bool
}

// Run shows the console until the user quits or ctx ends. Closing the engine then pauses its tasks.
func Run(ctx context.Context, e *engine.Engine, options Options) (err error) {
	if options.Session == nil {
		if options.Session, err = e.NewSession(options.Workspace); err != nil {
			return err
		}
	}
	following, stop := context.WithCancel(ctx)
	defer stop()
	m := &model{ctx: following, engine: e, options: options}
	m.chat = chat.New(following, options.Theme, options.Session, options.Notices)
	m.chat.ShowReasoning(options.Reasoning)
	m.chats = []*chat.Model{m.chat}
	if _, err := term.Run(ctx, m); err != nil {
		return err
	}
	m.sayHowToReturn()
	return nil
}

func (m *model) sayHowToReturn() {
	for _, c := range m.chats {
		if task := c.Task(); c == m.chat && task.Task != "" || task.State.Active() {
			fmt.Printf("To carry on: reins resume %s\n", task.Session)
		}
	}
}

func (m *model) Init() tea.Cmd {
	cmds := []tea.Cmd{m.chat.Follow()}
	if m.options.Prompt != "" {
		cmds = append(cmds, m.chat.Send(m.options.Prompt))
	}
	if m.options.Mouse {
		cmds = append(cmds, tea.EnableMouseCellMotion)
	}
	return tea.Batch(cmds...)
}

// news is what a command found out. It is applied in Update, which alone may change the model.
type news func() tea.Cmd

type pulse struct{}

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = cmp.Or(msg.Width, 80), cmp.Or(msg.Height, 24) // a serial line reports no size
	case tea.KeyMsg:
		cmd = m.key(msg)
	case tea.MouseMsg:
		m.wheel(msg.Button)
	case chat.Msg:
		cmd = msg.Deliver()
	case screen.News:
		cmd = msg()
	case screen.Show:
		m.screen, m.guest, cmd = guestScreen, msg.Screen, msg.Load
	case screen.Request:
		cmd = m.grant(msg)
	case news:
		cmd = msg()
	case pulse:
		m.pulsing = false
	}
	return m, tea.Batch(cmd, m.keepPulse())
}

func (m *model) grant(request screen.Request) tea.Cmd {
	switch request {
	case screen.NewSession:
		return m.newSession()
	case screen.Sessions:
		return m.showSessions()
	case screen.Tasks:
		return m.showDashboard()
	case screen.Memory:
		facts := memories.New(m.options.Theme, m.engine.Memory(m.chat.Task().Workspace))
		m.screen, m.guest = guestScreen, facts
		return facts.Load()
	case screen.Help:
		m.screen = helpScreen
	case screen.Quit:
		return tea.Quit
	}
	return nil
}

// keepPulse redraws the clock of a task under way. An idle console draws nothing.
func (m *model) keepPulse() tea.Cmd {
	if m.pulsing || m.screen != chatScreen || !m.chat.Busy() {
		return nil
	}
	m.pulsing = true
	return tea.Tick(chat.Pulse, func(time.Time) tea.Msg { return pulse{} })
}

// show brings a session's chat to the screen.
func (m *model) show(session *engine.Session) (follow tea.Cmd) {
	m.chat, follow = m.chatOf(session)
	m.backToChat()
	return follow
}

// chatOf returns a session's chat, with the command that starts it if it is new.
func (m *model) chatOf(session *engine.Session) (*chat.Model, tea.Cmd) {
	if i := slices.IndexFunc(m.chats, func(c *chat.Model) bool { return c.Session == session }); i >= 0 {
		return m.chats[i], nil
	}
	c := chat.New(m.ctx, m.options.Theme, session, nil)
	c.ShowReasoning(m.options.Reasoning)
	m.chats = append(m.chats, c)
	return c, c.Follow()
}

func (m *model) backToChat() {
	m.screen, m.dashboard, m.sessions = chatScreen, nil, nil
	m.chat.Enter()
}

// others returns the tasks of the chats that are out of sight.
func (m *model) others() (tasks []journal.Summary) {
	for _, c := range m.chats {
		if c != m.chat {
			tasks = append(tasks, c.Task())
		}
	}
	return tasks
}
