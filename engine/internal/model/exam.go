package model

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/ollama/ollama/api"

	"agent/reins/store/journal"
)

// The bounds on a reply in an exam. A model that will not stop thinking needs the first.
const (
	maxExamTokens = 4096
	maxExamText   = 1200 // bytes, reasoning aside
)

// ErrModeRefused means that a server or a template takes no request in some calling mode.
var ErrModeRefused = errors.New("the calling mode was refused")

// Facts is what is known of a model that has answered. A window is in tokens, and 0 if unknown.
type Facts struct {
	Mode     string // the calling mode that a task would use
	Guess    string // the one that auto picks from the server's word alone
	Measured bool   // Mode comes from Prefer

	Window  int     // the one that a task would fill
	Served  int     // the one that the server gives
	Trained int     // the model's own
	OnGPU   float64 // the share of the model in video memory, on Ollama

	NoTools      string // if the server has no native calls for it, what the user can do about that
	GarblesTools bool   // its template shows it something other than their schemas
}

// Exam puts questions to a model in any calling mode, whatever the config names.
type Exam struct {
	Facts
	usual  *Model // as a task would have it, with its notes
	steady *Model
}

// Examine has a model answer once, briefly, which loads it and puts the key and the address to the test.
func (s *Server) Examine(ctx context.Context, name string, notes Notebook, show func(Draft)) (*Exam, error) {
	m, err := s.Load(ctx, name, notes)
	if err != nil {
		return nil, err
	}
	e := &Exam{usual: m, steady: m.steadied()}
	for {
		_, window := e.steady.current()
		r := e.steady.request(window)
		r.turns, r.maxTokens = []turn{{role: roleUser, text: "Say OK."}}, 16
		if _, err = (exchange{model: e.steady, show: show}).run(ctx, r.sized(0)); !is[*Adapted](err) {
			break
		}
	}
	if err != nil {
		return nil, err
	}
	t := m.traits
	e.Facts = Facts{
		Mode: m.mode, Guess: guessMode(t), Measured: s.link.config.autoMode() && m.mode == m.measuredMode(),
		Window: e.steady.window, Served: t.served, Trained: t.trained, NoTools: t.noTools, GarblesTools: t.garblesTools,
	}
	if o, isOllama := s.wire.(*ollama); isOllama {
		e.Served, e.OnGPU = o.loadedAs(ctx, name)
	}
	return e, ctx.Err()
}

// steadied returns the model set to give the same reply each time and soon, unless the config says otherwise.
// It keeps no notes, and a refusal does not change its mode.
func (m *Model) steadied() *Model {
	l := *m.server.link
	l.config.ToolCalls, l.config.Temperature, l.config.Think = m.mode, cmp.Or(l.config.Temperature, new(0.0)), cmp.Or(l.config.Think, "off")
	s := &Server{link: &l, wire: m.server.wire, patience: m.server.patience, retrier: m.server.retrier}
	s.queue.free = 1
	steady := &Model{server: s, name: m.name, traits: m.traits, window: m.window, served: m.served, maxOutput: cmp.Or(m.maxOutput, maxExamTokens)}
	steady.lessons.add(m.lessons.all()...)
	return steady
}

// loadedAs returns zeros if Ollama does not say.
func (o *ollama) loadedAs(ctx context.Context, name string) (window int, onGPU float64) {
	page, err := api.NewClient(o.root, o.link.pages()).ListRunning(ctx)
	if err != nil {
		return 0, 0
	}
	i := slices.IndexFunc(page.Models, func(m api.ProcessModelResponse) bool { return strings.EqualFold(untagged(m.Name), untagged(name)) })
	if i < 0 {
		return 0, 0
	}
	return page.Models[i].ContextLength, float64(page.Models[i].SizeVRAM) / float64(max(page.Models[i].Size, 1))
}

// Ask takes a question whose prefix has only a mode, a system message and tools. A reply that runs on is ended as babble.
func (e *Exam) Ask(ctx context.Context, q Question, show func(Draft)) (journal.Reply, error) {
	mode := modes[q.Prefix.Mode]
	if mode == nil {
		return journal.Reply{}, ErrModeRefused
	}
	q.Prefix.Model = e.steady.name
	_, q.Prefix.Window = e.steady.current()
	q.Prefix, q.Babbling = mode.open(q.Prefix), func() func(string, string) bool { return runsOn }
	reply, err := e.steady.Ask(ctx, q, show)
	f, isFault := errors.AsType[*fault](err)
	if isFault && (errors.Is(f, errNoTools) || errors.Is(f, errTemplate) || f.refusal != nil && f.aboutShape() && f.objects()) {
		return reply, &fault{what: f.what, advice: f.advice, kind: ErrModeRefused}
	}
	return reply, err
}

func runsOn(text, _ string) bool {
	if strings.HasPrefix(strings.TrimSpace(text), "<think>") {
		_, text, _ = strings.Cut(text, "</think>")
	}
	return len(text) > maxExamText
}

// Prefer makes auto choose a mode for this model on this server, for as long as a note is trusted.
func (e *Exam) Prefer(mode string) error { return e.usual.keepMeasured(mode) }
