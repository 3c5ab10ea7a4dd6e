// Package chat is one session on the screen: its transcript, its pending approval, the input and the status line.
package chat

import (
	"context"
	"sync/atomic"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/store/journal"
	"agent/reins/themes"
	"agent/reins/ui/internal/tui/screen"
	"agent/reins/ui/internal/tui/screens/review"
	"agent/reins/ui/internal/tui/widgets/approval"
	"agent/reins/ui/internal/tui/widgets/filenames"
	"agent/reins/ui/internal/tui/widgets/input"
)

// frame is the least time between two updates from one session; what happens meanwhile arrives together.
const frame = time.Second / 20

// Msg is news for one chat, whether or not it is on the screen.
type Msg struct {
	apply func() tea.Cmd
}

// Deliver hands the news to its chat.
func (m Msg) Deliver() tea.Cmd {
	return m.apply()
}

// after changes a chat once a time has passed.
func after(wait time.Duration, change func()) tea.Cmd {
	return tea.Tick(wait, func(time.Time) tea.Msg {
		return Msg{func() tea.Cmd {
			change()
			return nil
		}}
	})
}

// Model is a chat.
type Model struct {
	Session engine.Session
	// Deleted, if set, reports whether the store has no such session. It is called outside Update.
	Deleted func() bool
	// Review opens the screens of /diff, /undo and /rewind.
	Review review.Host

	ctx    context.Context
	theme  *themes.Theme
	cursor engine.Cursor
	latest engine.Update

	transcript *transcript
	margins    margins
	prompt     *approval.Prompt
	drawn      *approval.Prompt // the one that the last frame had room for: no other can be answered
	held       *heldKey
	choosing   *engine.ApprovalMode // shown, but not yet in force
	input      *input.Model
	files      *filenames.Index
	list       *list           // nil unless a word is being completed
	completed  bool            // by the last key
	warned     bool            // by the last key, against sending what is typed
	request    *screen.Request // one that the root has yet to take
	outbox     []errand
	toldGone   atomic.Bool // the user knows that the session has been deleted
	lastKey    time.Time
	trouble    string // shown above the input until the next key
}

// New returns the chat of a session, which it follows until ctx ends. notices are shown above the conversation.
func New(ctx context.Context, theme *themes.Theme, session engine.Session, notices []string) *Model {
	m := &Model{Session: session, ctx: ctx, theme: theme, cursor: session.Watch(), transcript: newTranscript(theme), input: input.New(theme)}
	for _, notice := range notices {
		m.transcript.add(noticeEntry(notice))
	}
	past, _ := m.cursor.Next(ctx) // the first one neither waits nor fails
	m.take(past)
	m.files = &filenames.Index{Workspace: past.Task.Workspace}
	return m
}

// Task returns the session's latest task.
func (m *Model) Task() journal.Summary {
	return m.latest.Task
}

// Follow reads what the chat needs from the store, and then takes each update as it comes. Call it once.
func (m *Model) Follow() tea.Cmd {
	return tea.Batch(m.recallEarlier(), m.nextUpdate())
}

func (m *Model) nextUpdate() tea.Cmd {
	return func() tea.Msg {
		time.Sleep(frame)
		update, err := m.cursor.Next(m.ctx)
		if m.ctx.Err() != nil {
			return nil
		}
		return Msg{func() tea.Cmd {
			if err != nil {
				m.trouble = err.Error()
			} else {
				m.take(update)
			}
			return tea.Batch(m.transcript.loadDiffs(m.Session), m.nextUpdate())
		}}
	}
}

func (m *Model) take(update engine.Update) {
	for _, event := range update.Events {
		m.transcript.apply(event)
		switch body := event.Body.(type) {
		case journal.Message:
			m.input.Remember(body.Text)
		case journal.Queued:
			m.input.Remember(body.Text)
		case journal.Forked:
			if update.Task.Task == "" && event.Time.Equal(update.Task.Started) { // nothing has been sent since
				m.fillInput(body.Draft)
			}
		case journal.Asked:
			m.prompt = approval.New(m.theme, event.Call, body)
		case journal.Decided, journal.Result:
			m.prompt = nil
		}
	}
	m.transcript.addReports()
	if update.Task.State != journal.Waiting {
		m.prompt = nil
	}
	m.latest = update
}

// recallEarlier lets Up reach the messages of the workspace's other sessions.
func (m *Model) recallEarlier() tea.Cmd {
	return screen.After(m.Session.EarlierMessages, func(messages []string, _ error) tea.Cmd { // the first message reports a faulty store
		m.input.RememberEarlier(messages)
		return nil
	})
}

// fillInput puts a text in the input, for the user to change and send.
func (m *Model) fillInput(text string) {
	m.closeList()
	m.input.SetValue(text)
}
