package chat

import (
	"context"
	"testing"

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
