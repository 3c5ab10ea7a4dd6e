package chat

import (
	"context"
	"fmt"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/store/journal"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/tui/screen"
)

// Updates come twenty times a second while a reply streams, and each reading takes the store's lock.
func TestAnUpdateReadsNothingFromTheStore(t *testing.T) {
	m := opener(t, 0)()
	ctx, stop := context.WithCancel(t.Context())
	m.ctx, m.cursor = ctx, m.Session.Watch() // its first update does not wait
	next := m.nextUpdate()().(screen.ApplyMsg)()
	stop()
	if msg := next(); msg != nil {
		t.Errorf("after an update, the chat does more than wait for the next: %T", msg)
	}
}

// replayed is a session whose journal is given.
type replayed struct {
	engine.Session
	past engine.Update
}

func (r replayed) Watch() engine.Cursor                        { return r }
func (r replayed) Next(context.Context) (engine.Update, error) { return r.past, nil }

func TestTheForgottenStartOfAConversationIsFoundAgain(t *testing.T) {
	empty := opener(t, 0)()
	session := replayed{Session: empty.Session}
	for n := range 3 * keptBlocks {
		for _, body := range []journal.Body{journal.Started{}, journal.Message{Text: fmt.Sprintf("Shop %d.", n)}} {
			session.past.Events = append(session.past.Events, journal.Event{Seq: len(session.past.Events) + 1, Body: body})
		}
	}
	for want, look := range map[string]func(*Model) tea.Cmd{
		"Shop 0.": func(m *Model) tea.Cmd { m.viewport.key(tea.KeyMsg{Type: tea.KeyCtrlHome}); return m.recallStart() },
		"Shop 7.": func(m *Model) tea.Cmd { return find(m, "shop 7.") },
	} {
		m := New(t.Context(), empty.theme, session, nil)
		if m.View(80, 24); len(m.conversation.blocks) > 2*keptBlocks {
			t.Fatalf("%d blocks are kept", len(m.conversation.blocks))
		}
		look(m)().(screen.ApplyMsg)()
		if shown := cells.Clean(strings.Join(m.View(80, 24), "\n")); !strings.Contains(shown, want) {
			t.Errorf("no %q in:\n%s", want, shown)
		}
	}
}
