package model

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"agent/reins/engine/internal/model/mode"
	"agent/reins/engine/internal/model/transport"
	"agent/reins/engine/internal/model/wire"
	"agent/reins/store/journal"
)

// maxGarbled bounds a server's reason for not reading a reply, in characters, since the model is shown it.
const maxGarbled = 200

var errFalseFinish = errors.New("the reply was said to be finished, and was not")

// exchange gets one reply, in as many requests as that takes: run retries attempt, which calls negotiate, which calls send.
type exchange struct {
	model       *Model
	show        func(Draft)
	newDrafter  func() func(raw Draft) Draft // nil shows a reply as it comes
	newDetector func() wire.BabbleDetector   // may be nil
	tokens      *[]wire.Token                // takes the reply's tokens, if the server gives them; may be nil
	optional    bool                         // the task can do without the reply, so a timeout is not retried
}

// sideExchange is an exchange that shows nothing, for a short reply that the task can do without.
func sideExchange(m *Model) exchange {
	tooLong := func(text, reasoning string) bool { return len(text)+len(reasoning) > maxSideBytes }
	return exchange{model: m, show: func(Draft) {}, optional: true, newDetector: func() wire.BabbleDetector { return tooLong }}
}

// run asks until there is a reply, or no reason to expect one.
func (x exchange) run(ctx context.Context, r wire.Request) (reply journal.Reply, err error) {
	m := x.model
	worthRetrying := func(err error) bool { return Transient(err) && (!x.optional || !transport.Is[transport.Stall](err)) }
	err = m.server.retrier.do(ctx, worthRetrying, x.show, func() (err error) {
		reply, err = x.attempt(ctx, r)
		return err
	})
	// A schema that crashes the server looks like a passing failure, but comes on every try. So try once without it.
	if f, ok := transport.AsRefusal(err); ok && f.Transient && f.Refusal.MayBlameRequest() && r.Schema != nil && !m.notes.has(schemaWorkaround(r)) {
		if plain, again := x.attempt(ctx, withWorkarounds(r, schemaWorkaround(r))); again == nil || ctx.Err() != nil {
			return plain, again
		}
	}
	switch {
	case errors.Is(err, errFalseFinish):
		return reply, nil // it happened on every try, so the fault may be the model's
	case isOverflow(r, err):
		f, _ := errors.AsType[*transport.Error](err)
		return journal.Reply{}, m.limits.overflowed(r, f)
	case errors.Is(err, ErrUnknownModel):
		return journal.Reply{}, m.server.withModelList(ctx, r.Model, err)
	default:
		return reply, err
	}
}

// attempt waits in the server's queue, and holds its place while it negotiates.
func (x exchange) attempt(ctx context.Context, r wire.Request) (journal.Reply, error) {
	m := x.model
	if err := m.server.queue.enter(ctx, x.show); err != nil {
		return journal.Reply{}, err
	}
	defer m.server.queue.leave()
	if window := m.limits.currentWindow(); window != r.Window {
		return journal.Reply{}, &Adapted{fmt.Sprintf("The window of %q is now %d tokens.", m.name, window)}
	}
	if len(r.Tools) > 0 && m.traits.NoTools != "" {
		what := fmt.Sprintf("%q on %s does not support tools", m.name, m.server.Shown())
		return journal.Reply{}, m.adapt(r, &transport.Error{What: what, Advice: m.traits.NoTools, Kind: transport.ErrNoTools})
	}
	reply, err := x.negotiate(ctx, r)
	if err != nil && ctx.Err() == nil && !errors.Is(err, errFalseFinish) {
		return journal.Reply{}, m.adapt(r, err) // the partial reply of a failed try is dropped
	}
	return reply, err
}

// negotiate sends r, and answers a refusal at once with each workaround that might mend it.
// One that leaves the refusal as it was is dropped. The others are kept for later requests, if a reply comes in the end.
func (x exchange) negotiate(ctx context.Context, r wire.Request) (journal.Reply, error) {
	m := x.model
	r = withWorkarounds(r, m.notes.all()...)
	reply, err := x.send(ctx, applyWorkarounds(r))
	for tries := workaroundsToTry(m.server.wire, r, err); len(tries) > 0; {
		changed := withWorkarounds(r, tries[0]...)
		answer, again := x.send(ctx, applyWorkarounds(changed))
		if sameRefusal(err, again) {
			tries = tries[1:]
			continue
		}
		r, reply, err = changed, answer, again
		tries = workaroundsToTry(m.server.wire, r, err)
	}
	if err == nil {
		m.notes.add(r.Workarounds...)
		m.notes.save()
	}
	return reply, err
}

// send makes one request.
func (x exchange) send(ctx context.Context, r wire.Request) (journal.Reply, error) {
	server := x.model.server
	ctx, watchdog := transport.Watch(ctx, server.timeouts)
	defer watchdog.Close()
	stopExplaining := x.explainSilence(ctx, r)
	defer stopExplaining()
	show := func(draft Draft) {
		stopExplaining()
		x.show(draft)
	}
	out := &wire.Stream{Show: show, Progress: show, Watchdog: watchdog}
	if x.newDrafter != nil {
		draft := x.newDrafter()
		out.Show = func(raw Draft) { show(draft(raw)) }
	}
	out.Start(x.newDetector)
	err := server.wire.Chat(ctx, r, out)
	reply := out.Reply(r)
	if x.tokens != nil {
		*x.tokens = out.Tokens()
	}
	f, refused := transport.AsRefusal(err)
	switch {
	case errors.Is(err, transport.ErrBabbled):
		reply.Calls, reply.Babbled = nil, true
	case refused && errors.Is(err, transport.ErrGarbled):
		reply.Calls, reply.Garbled = nil, transport.Shorten(server.http.Excerpt(f.Refusal.Message()), maxGarbled)
	case err != nil && out.Empty():
		if f != nil && errors.Is(f, transport.ErrCutShort) && !server.IsOllama() {
			f.Kind = transport.ErrEmpty
		}
		return journal.Reply{}, err
	case err != nil:
		return reply, err
	default:
		return x.checkFinish(reply, out, r)
	}
	return reply, nil
}

// checkFinish returns errFalseFinish if a finished reply is incomplete, and drops its calls if the server reported an error.
func (x exchange) checkFinish(reply journal.Reply, out *wire.Stream, r wire.Request) (journal.Reply, error) {
	how := out.FalseFinish(func(text string) bool { return mode.TriesToCall(text, r.Tools) })
	if how == "" {
		return reply, nil
	}
	if out.Failed() || len(reply.Calls) == 0 {
		reply.Calls, reply.Garbled = nil, "the server "+how
	}
	return reply, &transport.Error{What: x.model.server.Shown() + " " + how, Advice: transport.AdviceCheckLog, Kind: errFalseFinish, Transient: true}
}

const (
	silenceDelay = 500 * time.Millisecond // a shorter wait for a reply is not explained, and costs no request
	loadPoll     = time.Second
)

// explainSilence shows why a reply has not begun: the server is loading the model, or reading the prompt.
// After stop has returned, it shows nothing more.
func (x exchange) explainSilence(ctx context.Context, r wire.Request) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	before, done := x.model.previous.swap(r.Turns), make(chan struct{})
	timer := time.AfterFunc(silenceDelay, func() {
		defer close(done)
		server := x.model.server
		for server.IsOllama() && server.ollama.IsLoading(ctx, r.Model, loadPoll) {
			before = nil
			x.show(Draft{Loading: true})
			select {
			case <-time.After(loadPoll):
			case <-ctx.Done():
			}
		}
		if ctx.Err() == nil {
			x.show(Draft{Reading: uncached(r, before), Mute: server.IsOllama() && len(r.Tools) > 0})
		}
	})
	return sync.OnceFunc(func() {
		if cancel(); !timer.Stop() {
			<-done
		}
	})
}

// lastRequest is the turns of a model's latest request, which its server has most likely cached.
type lastRequest struct {
	mu    sync.Mutex
	turns []wire.Turn
}

func (l *lastRequest) swap(turns []wire.Turn) (before []wire.Turn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	before, l.turns = l.turns, turns
	return before
}

// uncached estimates the tokens of a request that were in neither the request before it nor that one's reply.
func uncached(r wire.Request, before []wire.Turn) int {
	same := 0
	for same < min(len(before), len(r.Turns)) && before[same].Text == r.Turns[same].Text && slices.Equal(before[same].Calls, r.Turns[same].Calls) {
		same++
	}
	if same == 0 {
		return max(1, r.Size)
	}
	if same == len(before) && same < len(r.Turns) && r.Turns[same].Role == wire.RoleAssistant {
		same++
	}
	return max(1, wire.Estimate(r.Turns[same:], nil))
}
