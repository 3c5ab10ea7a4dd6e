package prompt

import (
	"context"
	"slices"
	"sync"

	"agent/reins/engine"
	"agent/reins/engine/internal/eventlog"
	"agent/reins/engine/internal/model"
	"agent/reins/store/journal"
)

// Warmer has a server read a session's next prompt before its message is sent. All sessions share one.
//
// A task whose prompt begins as the warm-up's does waits for it in the server's queue, where nothing times out:
// that reading had to be done anyway. Any other task ends it. The zero value is ready for use.
type Warmer struct {
	mu      sync.Mutex
	current *warmUp // nil if there is none
	closed  bool
}

type warmUp struct {
	stop context.CancelFunc
	done chan struct{}

	// These are set together, once it is known what will be sent.
	log    *eventlog.Log
	model  *model.Model
	prefix journal.Prefix
}

// Warm returns when the warm-up is over. ready comes first, and says whether to go on.
// A task that starts after ready has been called is sure to find the warm-up.
func (w *Warmer) Warm(ctx context.Context, b Builder, ready func(context.Context) bool) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	up := &warmUp{stop: stop, done: make(chan struct{})}
	if !w.begin(up) {
		return
	}
	defer w.end(up)
	if b.Config.Prices[b.Router.Name()] != (engine.Price{}) || !ready(ctx) {
		return
	}
	m, err := b.Router.Main(ctx)
	if err != nil || !m.Warms(m.Prefix("", nil).Mode) {
		return
	}
	question := nextQuestion(b, m)
	w.mu.Lock()
	up.log, up.model, up.prefix = b.Log, m, question.Prefix
	w.mu.Unlock()
	if ctx.Err() == nil {
		m.Warm(ctx, question)
	}
}

// nextQuestion is as much of the next round's as is sure to be in it.
func nextQuestion(b Builder, m *model.Model) model.Question {
	session := b.Log.State()
	if b.isStale(m) {
		prefix, _ := b.build(m)
		session.Prefix = journal.MapText(prefix, b.Log.Mask.Hide).(journal.Prefix) // as the journal would hold it
	}
	if b.Router.Room(session.Prefix.Window).Due(session) {
		session.Conversation = nil
	}
	return model.Question{Prefix: session.Prefix, Conversation: session.Conversation}
}

func (w *Warmer) begin(up *warmUp) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closed || w.current != nil {
		return false
	}
	w.current = up
	return true
}

func (w *Warmer) end(up *warmUp) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.current = nil
	close(up.done)
}

// yieldTo ends the warm-up, unless it is for this session's present prefix on this model.
func (w *Warmer) yieldTo(log *eventlog.Log, m *model.Model) {
	prefix := log.State().Prefix
	w.mu.Lock()
	defer w.mu.Unlock()
	if up := w.current; up != nil && (up.log != log || up.model != m || !samePrefix(up.prefix, prefix)) {
		up.stop()
	}
}

func samePrefix(a, b journal.Prefix) bool {
	return a.Mode == b.Mode && a.Window == b.Window && a.System == b.System && slices.EqualFunc(a.Tools, b.Tools, sameTool)
}

// stop ends the warm-up, if there is one, and waits until it has left the server.
func (w *Warmer) stop() {
	w.mu.Lock()
	up := w.current
	w.mu.Unlock()
	if up != nil {
		up.stop()
		<-up.done
	}
}

// Close ends the warm-up, and allows no other.
func (w *Warmer) Close() {
	w.mu.Lock()
	w.closed = true
	w.mu.Unlock()
	w.stop()
}
