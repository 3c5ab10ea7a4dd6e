package model

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/semaphore"

	"agent/reins/engine/internal/model/habits"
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
	if err := enterQueue(ctx, m.server.queue, x.show); err != nil {
		return journal.Reply{}, err
	}
	defer m.server.queue.Release(1)
	leave, err := m.server.shared.Enter(ctx, func() { x.show(Draft{Queued: true}) })
	if err != nil {
		return journal.Reply{}, err
	}
	defer leave()
	if window := m.limits.currentWindow(); window != r.Window {
		return journal.Reply{}, &Adapted{fmt.Sprintf("The window of %q is now %d tokens.", m.name, window)}
	}
	if len(r.Tools) > 0 && m.traits.NoTools != "" {
		what := fmt.Sprintf("%q on %s does not support tools", m.name, m.server.RedactedURL())
		return journal.Reply{}, m.adapt(r, &transport.Error{What: what, Advice: m.traits.NoTools, Kind: transport.ErrNoTools})
	}
	reply, err := x.negotiate(ctx, r)
	if err != nil && ctx.Err() == nil && !errors.Is(err, errFalseFinish) {
		return journal.Reply{}, m.adapt(r, err) // the partial reply of a failed try is dropped
	}
	return reply, err
}

// enterQueue waits for one of a server's places, which are given in order of arrival.
// Waiting here shows as queued, where waiting inside the server would look like a stall.
func enterQueue(ctx context.Context, queue *semaphore.Weighted, show func(Draft)) error {
	if queue.TryAcquire(1) {
		return nil
	}
	show(Draft{Queued: true})
	if err := queue.Acquire(ctx, 1); err != nil {
		return err
	}
	show(Draft{})
	return nil
}

// negotiate sends r, and answers a refusal at once with each workaround that might mend it.
// One that leaves the refusal as it was is dropped. The others are kept for later requests, if a reply comes in the end.
func (x exchange) negotiate(ctx context.Context, r wire.Request) (journal.Reply, error) {
	m := x.model
	r = withWorkarounds(r, m.notes.all()...)
	reply, err := x.send(ctx, applyWorkarounds(r))
	var named []string
	for tries := workaroundsToTry(m.server.wire, r, err); len(tries) > 0; {
		changed := withWorkarounds(r, tries[0]...)
		answer, again := x.send(ctx, applyWorkarounds(changed))
		if sameRefusal(err, again) {
			tries = tries[1:]
			continue
		}
		refused, _ := transport.AsRefusal(err)
		named = append(named, namedBy(refused.Refusal, r, tries[0])...)
		r, reply, err = changed, answer, again
		tries = workaroundsToTry(m.server.wire, r, err)
	}
	if err == nil {
		m.answered.Store(true)
		m.notes.add(r.Workarounds...)
		m.notes.addNamed(named...)
		m.notes.save()
	}
	return reply, err
}

// send makes one request.
func (x exchange) send(ctx context.Context, r wire.Request) (journal.Reply, error) {
	server := x.model.server
	ctx, watchdog := transport.Watch(ctx, server.timeouts)
	defer watchdog.Close()
	stopExplaining := x.model.silence.explain(ctx, r, x.show)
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
	if errors.Is(err, ErrLoading) {
		x.model.silence.forget() // the server has read none of it
	}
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
// A reply that a filter has stopped is a failure, since the same request would be stopped again.
func (x exchange) checkFinish(reply journal.Reply, out *wire.Stream, r wire.Request) (journal.Reply, error) {
	server := x.model.server
	ending, reason := out.Ending()
	if ending == habits.Filtered {
		what := fmt.Sprintf("the content filter of %s stopped the reply (%s)", server.RedactedURL(), server.http.Excerpt(reason))
		return journal.Reply{}, &transport.Error{What: what, Advice: transport.AdviceFiltered}
	}
	how := out.FalseFinish(func(text string) bool { return mode.TriesToCall(text, r.Tools) })
	if how == "" {
		return reply, nil
	}
	if ending == habits.Broken && reason != "error" {
		how += " (" + server.http.Excerpt(reason) + ")"
	}
	if ending == habits.Broken || len(reply.Calls) == 0 {
		reply.Calls, reply.Garbled = nil, "the server "+how
	}
	return reply, &transport.Error{What: server.RedactedURL() + " " + how, Advice: transport.AdviceCheckLog, Kind: errFalseFinish, Transient: true}
}
