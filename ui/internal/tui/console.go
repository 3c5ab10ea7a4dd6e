// Package tui is the root of the console. Start with Run and Update, in this file.
//
// The root holds a chat for each open session (chats.go), and a stack of screens over the current chat (stack.go).
// It asks before quitting (quit.go), routes keys (keys.go), draws the frame around them (view.go) and sends notifications (notify.go).
// Update never waits: the store is read in commands, and each chat follows its own session.
//
// To add a screen:
//
//  1. Write a screen.Screen in a package under screens/, from the parts in widgets. screens/help is the smallest.
//  2. Add a Request constant in screen/screen.go, and a case that builds the screen in handleRequest (screens.go).
//  3. Give the user a way in: a binding in keys.go with a row in shortcuts (screens.go), or a command in screens/chat/commands.go.
//
// Keys declared with keys.New appear in the help and in `reins keys`, and can be rebound, with nothing more to do.
package tui

import (
	"cmp"
	"context"
	"errors"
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
	// Borrow lends a session for steering its task, under no settings at all. If it is nil, the engine opens the session.
	Borrow func(session string, use func(engine.Session) error) error
	// CarryOn, if set, has a worker go on with a stopped session. An empty message resumes its task.
	CarryOn func(session, message string) error
}

type model struct {
	ctx     context.Context
	engine  engine.Client
	options Options

	chats     chats
	stack     stack
	notifier  notifier
	dashboard *dashboard.Model // made once, so that it keeps its filter and its draft

	width, height int
	openedHelp    *tea.KeyMsg // the character that has just opened the help
	stopped       *chat.Model // the one whose task a Ctrl+C has just stopped, which may not show yet
	errorText     string      // shown on the last line until the next key
	keepsTasks    bool        // the user has chosen to leave them running
	ticking       bool        // a clockTick is on its way
}

// Run shows the console until the user quits or ctx ends. It returns the sessions whose tasks are to run on: by the
// user's choice, or because the terminal has closed. Closing the engine pauses any other.
func Run(ctx context.Context, e engine.Client, options Options) (running []engine.Session, err error) {
	if options.Session == nil {
		if options.Session, err = e.NewSession(options.Workspace); err != nil {
			return nil, err
		}
	}
	if options.Borrow == nil {
		options.Borrow = func(id string, use func(engine.Session) error) error {
			session, err := e.Open(id)
			if err != nil {
				return err
			}
			return use(session)
		}
	}
	following, stop := context.WithCancel(ctx)
	defer stop()
	m := &model{ctx: following, engine: e, options: options, notifier: newNotifier(options.Notify)}
	m.chats = newChats(m.newChat(options.Session, options.Notices), m.newChat)
	switch _, err := term.Run(ctx, m); {
	case errors.Is(err, term.ErrClosed) && !options.Scratch:
		return m.running(), err
	case err != nil || options.Scratch:
		return nil, err
	case m.keepsTasks:
		return m.running(), nil
	}
	for _, c := range m.chats.all {
		if task := c.Task(); c == m.chats.current && task.Task != "" || c.Session.Now().Running {
			fmt.Printf("To carry on: reins resume %s\n", task.Session)
		}
	}
	return nil, nil
}

func (m *model) Init() tea.Cmd {
	cmds := []tea.Cmd{m.chats.current.Follow(), tea.EnableReportFocus}
	if m.options.Prompt != "" {
		cmds = append(cmds, m.chats.current.Send(m.options.Prompt))
	}
	if m.options.Dashboard {
		cmds = append(cmds, m.handleRequest(screen.Tasks))
		m.errorText = strings.Join(m.options.Notices, "; ")
	}
	if m.options.Mouse {
		cmds = append(cmds, tea.EnableMouseCellMotion)
	}
	return tea.Batch(cmds...)
}

// clockTick redraws the clock of a running task. An idle console has none, and draws nothing.
type clockTick struct{}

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
		m.notifier.focus = msg
	case screen.ApplyMsg:
		cmd = msg()
	case screen.Show:
		cmd = m.stack.push(msg, noRequest)
	case screen.Request:
		cmd = m.handleRequest(msg)
	case clockTick:
		m.ticking = false
	}
	if request := m.chats.current.TakeRequest(); request != nil {
		cmd = tea.Batch(cmd, m.handleRequest(*request))
	}
	chatShows := m.stack.top() == nil
	m.chats.markSeen(chatShows)
	if chatShows && !m.ticking && m.chats.current.Busy() {
		m.ticking = true
		cmd = tea.Batch(cmd, tea.Tick(chat.Pulse, func(time.Time) tea.Msg { return clockTick{} }))
	}
	// Only this console's tasks, or every console on the machine would ring for each. The dashboard adds the rest.
	return m, tea.Batch(cmd, m.notify(append(m.chats.otherTasks(), m.chats.current.Task()), false))
}

// notify tells the user what is new in the tasks that are not on the screen. With ownOnly, it only takes note of
// the tasks that have no chat here.
func (m *model) notify(tasks []journal.Summary, ownOnly bool) tea.Cmd {
	return m.notifier.notify(tasks, func(task journal.Summary) (onScreen, muted bool) {
		onScreen = m.stack.top() == nil && m.chats.current.Task().Session == task.Session ||
			m.stack.shows(screen.Tasks) && m.dashboard.Selected().Session == task.Session
		return onScreen, ownOnly && m.chats.find(task.Session) == nil
	})
}
