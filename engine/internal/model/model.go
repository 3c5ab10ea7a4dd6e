// Package model asks a model server for the next turn of a conversation.
//
// Dial finds a Server, Server.Load gives a Model, and Model.Ask makes one round's request. Start at Ask.
// The request passes through these layers, and its reply comes back through them:
//
//   - package mode turns journal events into a wire.Request, and reads calls out of the reply with dialect and repair;
//   - exchange.go queues it, retries it, and tries the workarounds in workarounds.go if the server refuses its format;
//   - package ollama or openai sends it, through package transport, and gathers the reply in a wire.Stream.
//
// When a request fails in a way that another would not, adapt.go changes the model's mode, window (limits.go) or images.
// notes.go keeps what was learned from run to run. silence.go says why a reply has not begun.
// blocks.go asks a guided model for a call's code, and form.go and request.go what a user's request wants.
// exam.go serves `reins doctor`, and replay.go rebuilds a past request. Package habits holds what is particular to one vendor.
//
// Errors are written for the user: what happened, at which address, and what to do. None holds a secret.
package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"agent/reins/engine/internal/model/mode"
	"agent/reins/engine/internal/model/transport"
	"agent/reins/engine/internal/model/wire"
	"agent/reins/store/journal"
)

type (
	// Question is one round's request, in the journal's terms.
	Question = mode.Question
	// Draft is the whole of a reply so far, or the reason why there is none yet.
	Draft = wire.Draft
)

// Explained returns the tools with one more argument, in which the model gives its reason for a call.
func Explained(tools []journal.Tool) []journal.Tool { return mode.Explained(tools) }

// Model is one model on a Server. It is safe for concurrent use.
type Model struct {
	server *Server
	name   string
	traits wire.Traits

	firstMode string      // the calling mode that Load chose
	fellBack  atomic.Bool // that mode has been refused, so the prompt mode is used
	answered  atomic.Bool // it has replied since learnWindow last asked

	limits  limits
	images  imageFilter
	notes   *notes
	silence silence
}

// Load learns a model's window and what it can do. It waits for a server that is loading.
// With a nil notebook, what is learned of the model later lasts only as long as the Model.
func (s *Server) Load(ctx context.Context, name string, notebook Notebook) (*Model, error) {
	var traits wire.Traits
	err := s.retrier.whileBusy(ctx, func() (err error) {
		traits, err = s.wire.Describe(ctx, name)
		return err
	})
	if errors.Is(err, ErrUnknownModel) {
		return nil, s.withModelList(ctx, name, err)
	}
	if err != nil {
		return nil, err
	}
	m := newModel(s, name, traits, openNotes(notebook, "model "+s.RedactedURL()+" "+name, s.config.requestSettings()))
	m.firstMode = chooseMode(s.config, traits, m.notes)
	return m, nil
}

func newModel(s *Server, name string, traits wire.Traits, notes *notes) *Model {
	return &Model{
		server: s, name: name, traits: traits, notes: notes,
		limits:  limits{window: traits.Window, serverWindow: traits.Window, maxOutput: s.config.MaxOutputTokens},
		images:  imageFilter{blind: traits.NoImages},
		silence: silence{ollama: s.ollama, remote: traits.Remote, delay: 500 * time.Millisecond},
	}
}

// chooseMode resolves the config's tool_calls. Under auto, a mode that an Exam measured comes before the guess.
func chooseMode(config Config, traits wire.Traits, notes *notes) string {
	if !config.autoMode() {
		return config.ToolCalls
	}
	guess := guessMode(traits)
	chosen := cmp.Or(notes.measuredMode(guess), guess)
	if chosen == mode.Native && notes.has(needsPromptMode) {
		return mode.Prompt
	}
	return chosen
}

func guessMode(traits wire.Traits) string {
	const smallModel = 5e9 // parameters
	switch {
	case traits.Parameters > 0 && traits.Parameters < smallModel:
		return mode.Guided
	case traits.NoTools != "" || traits.GarblesTools:
		return mode.Prompt
	default:
		return mode.Native
	}
}

// Name is the model's name on its server.
func (m *Model) Name() string { return m.name }

// ServerURL is the address of the model's server, with no password.
func (m *Model) ServerURL() string { return m.server.RedactedURL() }

// Provider names the model's kind of server.
func (m *Model) Provider() string {
	if m.server.IsOllama() {
		return "ollama"
	}
	return "openai"
}

// RejectsImages reports whether the server has said that the model takes no images.
func (m *Model) RejectsImages() bool { return m.traits.NoImages }

// Prefix returns what opens every request, as the calling mode will send it.
func (m *Model) Prefix(system string, tools []journal.Tool) journal.Prefix {
	name := m.firstMode
	if m.fellBack.Load() {
		name = mode.Prompt
	}
	prefix := mode.ByName[name].Prefix(journal.Prefix{Model: m.name, Mode: name, Window: m.limits.currentWindow(), System: system, Tools: tools})
	if name == mode.Guided {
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
	calling := mode.ByName[q.Prefix.Mode]
	if calling == nil {
		return journal.Reply{}, &Adapted{fmt.Sprintf("This version of reins has no calling mode %q, so it uses another.", q.Prefix.Mode)}
	}
	if m.server.config.Bare && q.Prefix.Mode == mode.Native {
		calling = mode.Bare{}
	}
	m.learnWindow(ctx)
	r := withSize(calling.Request(m.newRequest(q.Prefix.Window), q), q.Size)
	if q.Varied {
		r = mode.Varied(r)
	}
	m.images.apply(r.Turns)
	x := exchange{model: m, show: show, newDetector: q.Babbling, newDrafter: func() func(Draft) Draft { return calling.Drafter(q) }}
	raw, err := x.run(ctx, r)
	if err != nil && ctx.Err() == nil {
		return journal.Reply{}, err
	}
	raw.Interrupted = err != nil
	reply := calling.Reply(raw, q)
	switch {
	case err != nil:
		reply.Calls, reply.Garbled, reply.CutOff = nil, "", false
		return reply, ctx.Err()
	case reply.Babbled || reply.Garbled != "":
		reply.Calls = nil
	}
	if q.Prefix.Mode == mode.Guided {
		if reply, err = m.askForBlock(ctx, q, r, reply, show); err != nil {
			return journal.Reply{}, cmp.Or(ctx.Err(), err)
		}
	}
	for i := range reply.Calls {
		reply.Calls[i].ID = newCallID()
	}
	return reply, m.limits.checkCutOff(r, reply)
}

// learnWindow asks again about a model that had no window until a reply loaded it.
func (m *Model) learnWindow(ctx context.Context) {
	if m.traits.Unloaded && m.limits.currentWindow() == 0 && m.answered.Swap(false) {
		if traits, err := m.server.wire.Describe(ctx, m.name); err == nil && traits.Window > 0 {
			m.limits.lowerWindow(traits.Window)
		}
	}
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

// SideRequest is a question outside any conversation, such as the request for a summary.
type SideRequest struct {
	System, Question string
	Schema           json.RawMessage // may be nil; a server may ignore it, so check the reply
	MaxTokens        int             // of the reply; 0 is a quarter of the window, up to maxSideTokens
}

// The bounds on the reply to a side request.
const (
	maxSideTokens = 2048
	maxSideBytes  = 16 * maxSideTokens // for a server that ignores the limit in tokens
)

// SideRequest asks with no tools and no thinking, for a short reply.
func (m *Model) SideRequest(ctx context.Context, q SideRequest) (journal.Reply, error) {
	turns := []wire.Turn{{Role: wire.RoleSystem, Text: q.System}, {Role: wire.RoleUser, Text: q.Question}}
	if q.System == "" {
		turns = turns[1:]
	}
	for {
		r := m.newRequest(m.limits.currentWindow())
		if r.Turns, r.Schema = turns, q.Schema; !r.ThinkingOff() {
			r.Think = "off"
		}
		r.MaxTokens = min(cmp.Or(q.MaxTokens, maxSideTokens), cmp.Or(r.MaxTokens, r.Window/4, maxSideTokens))
		reply, err := sideExchange(m).run(ctx, withSize(r, 0))
		// A smaller window need not be reported here: each task learns of it from its next Ask.
		if !transport.Is[*Adapted](err) {
			reply = mode.WithoutMarkup(reply) // some models think even when told not to
			return journal.Reply{Text: reply.Text, Reasoning: reply.Reasoning, Usage: reply.Usage, CutOff: reply.CutOff}, err
		}
	}
}

// newRequest returns the user's settings, for a mode to complete.
func (m *Model) newRequest(window int) wire.Request {
	config := m.server.config
	serverWindow, maxOutput := m.limits.forRequest()
	return wire.Request{
		Model: m.name, Window: window, ServerWindow: serverWindow, MaxTokens: maxOutput,
		Temperature: config.Temperature, Think: config.Think, LeastThink: m.traits.LeastThink, RawPatterns: m.server.IsOllama(),
	}
}

// withSize sets the prompt's size, or estimates it if size is 0. It lowers a limit on the reply
// that would not fit beside the prompt, since some servers refuse that.
func withSize(r wire.Request, size int) wire.Request {
	if r.Size = size; size == 0 {
		r.Size = wire.Estimate(r.Turns, r.Tools)
	}
	if r.Window > 0 {
		r.MaxTokens = min(r.MaxTokens, max(r.Window-r.Size*11/10, r.Window/8))
	}
	return r
}
