package model

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"agent/reins/store/journal"
)

// maxGarbled bounds a server's reason for not reading a reply, in characters: the model is shown it.
const maxGarbled = 200

// exchange gets one reply, in as many requests as that takes.
type exchange struct {
	model    *Model
	show     func(Draft)
	drafter  func() func(raw Draft) Draft             // nil shows a reply as it comes
	babbling func() func(text, reasoning string) bool // may be nil
	tokens   *[]token                                 // takes those of the reply, if the server gives them; may be nil
	aside    bool                                     // the task can do without the reply, so a silent server is not waited for twice
}

// run asks until there is a reply, or no reason to expect one.
func (x exchange) run(ctx context.Context, r request) (reply journal.Reply, err error) {
	server := x.model.server
	worthRetrying := func(err error) bool { return Transient(err) && (!x.aside || !is[stall](err)) }
	err = server.retrier.do(ctx, worthRetrying, x.show, func() (err error) {
		reply, err = x.attempt(ctx, r)
		return err
	})
	// A schema that crashes a server looks like any other fault, but for coming every time.
	if f, ok := asRefusal(err); ok && f.transient && f.refusal.mayBeOurFault() && r.schema != nil && !slices.Contains(x.model.lessons.all(), r.schemaLesson()) {
		if plain, again := x.attempt(ctx, r.minding(r.schemaLesson())); again == nil || ctx.Err() != nil {
			return plain, again
		}
	}
	switch {
	case errors.Is(err, errFalseFinish):
		return reply, nil // it keeps happening, so the fault may be the model's
	case isOverflow(r, err):
		f, _ := errors.AsType[*fault](err)
		return journal.Reply{}, x.model.overflowed(r, f)
	case errors.Is(err, ErrUnknownModel):
		return journal.Reply{}, server.listInstead(ctx, r.model, err)
	default:
		return reply, err
	}
}

// attempt waits for its turn, and keeps it while it finds a shape of request that the server takes.
func (x exchange) attempt(ctx context.Context, r request) (journal.Reply, error) {
	m := x.model
	if err := m.server.queue.enter(ctx, x.show); err != nil {
		return journal.Reply{}, err
	}
	defer m.server.queue.leave()
	if _, window := m.current(); window != r.window {
		return journal.Reply{}, &Adapted{fmt.Sprintf("The window of %q is now %d tokens.", m.name, window)}
	}
	if len(r.tools) > 0 && m.traits.noTools != "" {
		what := fmt.Sprintf("%q on %s does not support tools", m.name, m.server.Shown())
		return journal.Reply{}, m.adapt(r, &fault{what: what, advice: m.traits.noTools, kind: errNoTools})
	}
	reply, err := x.negotiate(ctx, r)
	if err != nil && ctx.Err() == nil && !errors.Is(err, errFalseFinish) {
		return journal.Reply{}, m.adapt(r, err) // a failed try leaves nothing behind
	}
	return reply, err
}

// send makes one request.
func (x exchange) send(ctx context.Context, r request) (journal.Reply, error) {
	server := x.model.server
	ctx, watchdog := watch(ctx, server.patience)
	defer watchdog.close()
	stopExplaining := x.explainSilence(ctx, r)
	defer stopExplaining()
	show := func(draft Draft) {
		stopExplaining()
		x.show(draft)
	}
	out := &stream{show: show, report: show, watch: watchdog, babble: watchForBabble(x.babbling), sent: time.Now()}
	if x.drafter != nil {
		draft := x.drafter()
		out.show = func(raw Draft) { show(draft(raw)) }
	}
	err := server.wire.chat(ctx, r, out)
	reply := out.reply(r)
	if x.tokens != nil {
		*x.tokens = out.tokens
	}
	f, refused := asRefusal(err)
	switch {
	case errors.Is(err, errBabbled):
		reply.Calls, reply.Babbled = nil, true
	case refused && errors.Is(err, errGarbled):
		reply.Calls, reply.Garbled = nil, shorten(server.link.quote(f.refusal.said()), maxGarbled)
	case err != nil && out.size == 0:
		if f != nil && errors.Is(f, errCutShort) && !server.IsOllama() {
			f.kind = errEmpty
		}
		return journal.Reply{}, err
	case err != nil:
		return reply, err
	default:
		return x.checkFinish(reply, out, r)
	}
	return reply, nil
}

// checkFinish gives a falsely finished reply an error, and a form that runs nothing half written.
func (x exchange) checkFinish(reply journal.Reply, out *stream, r request) (journal.Reply, error) {
	how := out.falseFinish(r.tools)
	if how == "" {
		return reply, nil
	}
	if out.reason == "error" || len(reply.Calls) == 0 {
		reply.Calls, reply.Garbled = nil, "the server "+how
	}
	return reply, &fault{what: x.model.server.Shown() + " " + how, advice: checkLog, kind: errFalseFinish, transient: true}
}
