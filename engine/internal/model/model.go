package model

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"sync"

	"agent/reins/store/journal"
)

// The bounds on the reply to a side request.
const (
	maxAside      = 2048          // tokens
	maxAsideBytes = 16 * maxAside // for a server that ignores that
)

// Model is one model on a Server. It is safe for concurrent use.
type Model struct {
	server  *Server
	name    string
	traits  traits
	lessons lessons
	asked   lastAsked

	mu        sync.Mutex
	mode      string
	window    int
	served    int // see request
	maxOutput int // 0 if the user has set no limit
	refused   []*journal.Image
}

func (m *Model) current() (mode string, window int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.mode, m.window
}

// Name is the model's name on its server.
func (m *Model) Name() string { return m.name }

// Prefix returns what opens every request, as the calling mode will send it.
func (m *Model) Prefix(system string, tools []journal.Tool) journal.Prefix {
	mode, window := m.current()
	prefix := modes[mode].open(journal.Prefix{Model: m.name, Mode: mode, Window: window, System: system, Tools: tools})
	if _, isGuided := modes[mode].(guided); isGuided {
		return withForm(prefix)
	}
	return prefix
}

// Ask returns the model's next turn, in the calling mode of the question's prefix.
//
// It calls show, one call at a time, with the whole reply so far; a retry starts that afresh.
// If ctx ends, the error is ctx's and the reply holds the text and reasoning that had come.
// After an *Adapted error, make a new Prefix and ask again; after an *Overflow, compact the conversation too.
func (m *Model) Ask(ctx context.Context, q Question, show func(Draft)) (journal.Reply, error) {
	mode := modes[q.Prefix.Mode]
	if mode == nil {
		return journal.Reply{}, &Adapted{fmt.Sprintf("This version of reins has no calling mode %q, so it uses another.", q.Prefix.Mode)}
	}
	if m.server.link.config.Bare && q.Prefix.Mode == "native" {
		mode = bare{}
	}
	x := exchange{model: m, show: show, babbling: q.Babbling, drafter: func() func(Draft) Draft { return mode.drafter(q) }}
	r := mode.request(m.request(q.Prefix.Window), q).sized(q.Size)
	m.leaveOutUnseen(r.turns)
	returnDetails(r.turns, q.Conversation)
	raw, err := x.run(ctx, r)
	if err != nil && ctx.Err() == nil {
		return journal.Reply{}, err
	}
	raw.Interrupted = err != nil
	reply := mode.reply(raw, q)
	switch {
	case err != nil:
		reply.Calls, reply.Garbled, reply.CutOff = nil, "", false
		return reply, ctx.Err()
	case reply.Babbled || reply.Garbled != "":
		reply.Calls = nil
	}
	for i := range reply.Calls {
		reply.Calls[i].ID = newCallID()
	}
	return reply, m.crowdedOut(r, reply)
}

// Aside puts one question outside any conversation: with no tools and no thinking, for a short reply.
func (m *Model) Aside(ctx context.Context, q Aside) (journal.Reply, error) {
	tooLong := func(text, reasoning string) bool { return len(text)+len(reasoning) > maxAsideBytes }
	x := exchange{model: m, show: func(Draft) {}, aside: true, babbling: func() func(string, string) bool { return tooLong }}
	turns := []turn{{role: roleSystem, text: q.System}, {role: roleUser, text: q.Question}}
	if q.System == "" {
		turns = turns[1:]
	}
	for {
		_, window := m.current()
		r := m.request(window)
		r.turns, r.schema, r.think = turns, q.Schema, "off"
		r.maxTokens = min(cmp.Or(q.MaxTokens, maxAside), cmp.Or(r.maxTokens, window/4, maxAside))
		reply, err := x.run(ctx, r.sized(0))
		// Each task hears of a smaller window when it next asks.
		if !is[*Adapted](err) {
			reply = readText(reply, nil, Question{}) // for the think tags of a model that thinks regardless
			return journal.Reply{Text: reply.Text, Reasoning: reply.Reasoning, Usage: reply.Usage, CutOff: reply.CutOff}, err
		}
	}
}

// request returns the user's settings, for a mode to complete.
func (m *Model) request(window int) request {
	config := m.server.link.config
	m.mu.Lock()
	defer m.mu.Unlock()
	return request{
		model: m.name, window: window, served: m.served, maxTokens: m.maxOutput,
		temperature: config.Temperature, think: config.Think, rawPatterns: m.server.IsOllama(),
	}
}

// sized notes the prompt's size, and lowers a limit on the reply that would not fit beside it: some servers refuse that.
func (r request) sized(size int) request {
	if r.size = size; size == 0 {
		r.size = estimate(r.turns, r.tools)
	}
	if r.window > 0 {
		r.maxTokens = min(r.maxTokens, max(r.window-r.size*11/10, r.window/8))
	}
	return r
}

// newCallID returns nine letters and digits, the form that most servers take.
func newCallID() string {
	const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	id := make([]byte, 9)
	for i := range id {
		id[i] = alphabet[rand.N(len(alphabet))]
	}
	return string(id)
}
