package model

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"time"

	"agent/reins/store/journal"
)

// Model is one model on a Server. It is safe for concurrent use.
type Model struct {
	server *Server
	name   string
	mode   string
	traits

	mu      sync.Mutex
	refused []string // optional fields that the server is known not to take
}

// Prefix returns what opens every request, as the calling mode will send it.
func (m *Model) Prefix(system string, tools []journal.Tool) journal.Prefix {
	return modes[m.mode].open(journal.Prefix{Model: m.name, Mode: m.mode, Window: m.window, System: system, Tools: tools})
}

// Ask returns the model's next turn.
//
// It calls show, from the caller's goroutine, with the whole reply so far; a retry starts that afresh.
// If ctx ends, the error is ctx's and the reply holds the text and reasoning that had come.
func (m *Model) Ask(ctx context.Context, q Question, show func(Draft)) (journal.Reply, error) {
	mode, config := modes[m.mode], m.server.link.config
	r := request{model: m.name, window: m.window, maxTokens: config.MaxOutputTokens, temperature: config.Temperature, think: config.Think}
	r = mode.request(r, q)
	if len(r.tools) > 0 && m.noTools != "" {
		return journal.Reply{}, &fault{what: fmt.Sprintf("%q on %s does not support tools", m.name, m.server.shown()), advice: m.noTools}
	}
	var raw journal.Reply
	err := m.server.retrier.do(ctx, Transient, show, func() (err error) {
		if err := m.server.queue.enter(ctx, show); err != nil {
			return err
		}
		defer m.server.queue.leave()
		draft := mode.drafter(q)
		raw, err = m.try(ctx, r, func(d Draft) { show(draft(d)) })
		if err != nil && ctx.Err() == nil {
			raw = journal.Reply{} // a failed try leaves nothing behind
		}
		return err
	})
	reply := mode.reply(raw, q)
	switch {
	case err == nil:
		for i := range reply.Calls {
			reply.Calls[i].ID = newCallID()
		}
		return reply, nil
	case ctx.Err() != nil:
		reply.Calls, reply.CutOff, reply.Interrupted = nil, false, true
		return reply, ctx.Err()
	case errors.Is(err, ErrUnknownModel):
		return journal.Reply{}, m.server.listInstead(ctx, m.name, err)
	default:
		return journal.Reply{}, err
	}
}

// try sends r, and again without each optional field that the server refuses by name.
func (m *Model) try(ctx context.Context, r request, show func(Draft)) (journal.Reply, error) {
	m.mu.Lock()
	r.refused = slices.Clone(m.refused)
	m.mu.Unlock()
	for {
		reply, err := m.send(ctx, r, show)
		if field := refusedField(err, m.server.wire.optional(r)); field != "" {
			r.refused = append(r.refused, field)
			continue
		}
		if err == nil {
			m.mu.Lock()
			m.refused = r.refused
			m.mu.Unlock()
		}
		return reply, err
	}
}

func (m *Model) send(ctx context.Context, r request, show func(Draft)) (journal.Reply, error) {
	ctx, watchdog := watch(ctx, m.server.patience)
	defer watchdog.close()
	out := &stream{show: show, watch: watchdog, sent: time.Now()}
	err := m.server.wire.chat(ctx, r, out)
	if err != nil && out.size == 0 {
		return journal.Reply{}, err
	}
	return out.reply(r), err
}

func refusedField(err error, optional []string) string {
	f, ok := errors.AsType[*fault](err)
	if !ok || f.refusal == nil || f.refusal.status != http.StatusBadRequest && f.refusal.status != http.StatusUnprocessableEntity {
		return ""
	}
	for _, field := range optional {
		if mentions(f.refusal.body, field) {
			return field
		}
	}
	return ""
}

// newCallID returns nine letters and digits, the only form that every server takes.
func newCallID() string {
	const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	id := make([]byte, 9)
	for i := range id {
		id[i] = alphabet[rand.N(len(alphabet))]
	}
	return string(id)
}
