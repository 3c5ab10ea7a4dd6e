// Package chat is one session on the screen.
//
// Start at Model, below, which joins the parts: keys.go says which part gets a key, and view.go where each is drawn.
//
//   - conversation turns the session's transcript into blocks (block.go, call.go, diff.go).
//   - earlier.go forgets the start of a long one, until it is wanted.
//   - viewport scrolls through the blocks and selects among them, and search finds text in them.
//   - composer is the input with its completion, and outbox sends what was typed there, in order.
//   - approver is the call that waits for the user, and modePicker says which calls do.
//   - overview and statusLine say how the task stands.
//
// A new slash command is one row of Commands, in commands.go, with its function beneath or in the file for its topic.
// slash.go parses and completes it from that row.
package chat

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/engine/transcript"
	"agent/reins/store/journal"
	"agent/reins/themes"
	"agent/reins/ui/internal/tui/screen"
	"agent/reins/ui/internal/tui/screens/review"
)

// updateInterval is the least time between two updates from one session; what happens meanwhile arrives together.
const updateInterval = time.Second / 20

// Pulse is how often a busy chat should be drawn, for its clock.
const Pulse = 250 * time.Millisecond

// Model is a chat. It passes updates and keys to its parts, and lays out what they draw.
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

	conversation *conversation
	viewport     *viewport
	overview     overview
	approver     approver
	mode         modePicker
	composer     *composer
	outbox       outbox
	banner       *banner

	lastKey   time.Time
	warmUps   int             // calls of Session.Warm that have yet to return
	recalling bool            // the start of the conversation is being read again
	request   *screen.Request // one that the root has yet to take
}

// banner is the feedback on the user's last key. The next key clears it.
type banner struct {
	err  string // shown above the input
	info string // shown on the rule under the conversation
}

// New returns the chat of a session, which it follows until ctx ends. notices are shown above the conversation.
func New(ctx context.Context, theme *themes.Theme, session engine.Session, notices []string) *Model {
	m := &Model{Session: session, ctx: ctx, theme: theme, cursor: session.Watch(), conversation: newConversation(), banner: &banner{}}
	past, _ := m.cursor.Next(ctx) // a fault comes again with the next
	m.viewport = newViewport(theme, m.conversation, m.banner)
	m.overview = overview{reader: &m.conversation.reader}
	m.composer = newComposer(ctx, theme, session, past.Task.Workspace)
	m.approver = approver{theme: theme, session: session, input: m.composer.input, banner: m.banner, onAnswer: m.viewport.follow}
	m.mode = modePicker{session: session}
	m.outbox = outbox{composer: m.composer, banner: m.banner, onPost: m.viewport.follow}
	for _, notice := range notices {
		m.conversation.add(noticeBlock(notice))
	}
	m.apply(past)
	if settings := session.Settings(); settings.Reopened() {
		m.conversation.add(noticeBlock(fmt.Sprintf("Reopened with the approval mode that it had: %s. %s.", settings.Approval(), capitalised(modeKey.Hint("changes it")))))
	}
	return m
}

// Task returns the session's latest task.
func (m *Model) Task() journal.Summary {
	return m.latest.Task
}

// Busy reports whether the chat shows a clock.
func (m *Model) Busy() bool {
	return m.latest.Task.State.Active() || m.latest.Activity != ""
}

// Follow reads what the chat needs from the store, and then takes each update as it comes. Call it once.
func (m *Model) Follow() tea.Cmd {
	return tea.Batch(m.composer.loadHistory(), m.nextUpdate())
}

func (m *Model) nextUpdate() tea.Cmd {
	return func() tea.Msg {
		time.Sleep(updateInterval)
		update, err := m.cursor.Next(m.ctx)
		if m.ctx.Err() != nil {
			return nil
		}
		return screen.ApplyMsg(func() tea.Cmd {
			if err != nil {
				m.banner.err = err.Error()
			} else {
				m.apply(update)
			}
			return tea.Batch(m.viewport.loadDiffs(m.Session), m.nextUpdate())
		})
	}
}

func (m *Model) apply(update engine.Update) {
	for _, entry := range m.conversation.read(update.Events) {
		switch entry.Kind {
		case transcript.TaskStart:
			m.viewport.freeMemory()
		case transcript.Message, transcript.Queued:
			m.composer.input.Remember(entry.Text)
		case transcript.Fork:
			if update.Task.Task == "" && entry.Time.Equal(update.Task.Started) { // nothing has been sent since
				m.composer.fill(entry.Forked.Draft)
			}
		}
	}
	m.approver.update(m.conversation.reader.Question, update)
	if m.warmUps > 0 && update.Draft.Queued { // behind its own warm-up, and no other task
		update.Activity = "Reading the prompt"
	}
	m.latest = update
}

// Send gives the session a message. If it is refused, it comes back to the input.
func (m *Model) Send(text string) tea.Cmd {
	return m.deliver(text, "Not sent: ", func() error {
		if err := m.Session.Send(text); !errors.Is(err, engine.ErrNothingToResume) {
			return err
		}
		return nil
	})
}

// runShell runs a command that the user typed after a "!".
func (m *Model) runShell(command string) tea.Cmd {
	arguments, _ := json.Marshal(map[string]string{"command": command}) // strings always encode
	return m.deliver("!"+command, "Not run: ", func() error { return m.Session.Call("shell", string(arguments)) })
}

// deliver posts something that adds to the session. It stops once if that has been deleted, since going on stores all of it again.
func (m *Model) deliver(typed, errPrefix string, do func() error) tea.Cmd {
	state := m.Task().State
	wasStored := state != "" && !state.Active()
	return m.outbox.post(typed, func() (*screen.Show, error) {
		gone := wasStored && m.Deleted != nil && m.Deleted()
		if warned := m.outbox.warnedDeleted.Swap(gone); gone && !warned {
			return nil, fmt.Errorf("%sthis session has been deleted in another terminal; %s, and %s",
				errPrefix, sendKey.Hint("again brings it back"), consoleHint("console.new", "starts a new one"))
		}
		if err := do(); err != nil {
			return nil, fmt.Errorf("%s%w", errPrefix, err)
		}
		return nil, nil
	})
}

// Report shows what came of /diff, /undo or /rewind.
func (m *Model) Report(report review.Report) {
	if m.banner.info = report.News; report.Err != nil {
		m.banner.err = report.Err.Error()
	}
	if len(report.Lines) > 0 {
		m.conversation.addReport(report)
		m.viewport.follow()
	}
}

// ShowReasoning turns the model's reasoning on or off. The clock still says when it is thinking.
func (m *Model) ShowReasoning(show bool) {
	m.viewport.redraw(func() { m.viewport.hideReasoning = !show })
}

// TakeRequest returns what the latest key asked of the root, if anything. The root must grant it before the next key.
func (m *Model) TakeRequest() *screen.Request {
	request := m.request
	m.request = nil
	return request
}
