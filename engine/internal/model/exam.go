package model

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"golang.org/x/sync/semaphore"

	"agent/reins/engine/internal/model/mode"
	"agent/reins/engine/internal/model/transport"
	"agent/reins/engine/internal/model/wire"
	"agent/reins/store/journal"
)

// The bounds on a reply in an exam. A model that will not stop thinking needs the first.
const (
	maxExamTokens = 4096
	maxExamText   = 1200 // bytes, not counting reasoning
)

// ErrModeRefused means that a server or a template takes no request in some calling mode.
var ErrModeRefused = errors.New("the calling mode was refused")

// Facts is what is known of a model that has answered. A window is in tokens, and 0 if unknown.
type Facts struct {
	Mode     string // the calling mode that a task would use
	Guess    string // the one that auto picks from what the server says of the model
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
	notes *notes // the model's own, as a task would read them
	model *Model // see examCopy
}

// Examine has a model answer once, briefly, which loads it and tests the key and the address.
func (s *Server) Examine(ctx context.Context, name string, notebook Notebook, show func(Draft)) (*Exam, error) {
	loaded, err := s.Load(ShowingLoad(ctx, show), name, notebook)
	if err != nil {
		return nil, err
	}
	m := examCopy(loaded)
	err = m.sayOK(ctx, 16, show)
	if f, refused := transport.AsRefusal(err); refused && !f.Recognised && f.BlamesRequest() {
		// The server may have refused only the exam's own settings, which a task does not send.
		m.server.config = s.config
		m.server.config.ToolCalls = loaded.firstMode
		m.limits.maxOutput = s.config.MaxOutputTokens
		err = m.sayOK(ctx, s.config.MaxOutputTokens, show)
	}
	if err != nil {
		return nil, err
	}
	m.learnWindow(ctx)
	t, guess := m.traits, guessMode(m.traits)
	facts := Facts{
		Mode: loaded.firstMode, Guess: guess, Measured: s.config.autoMode() && loaded.firstMode == loaded.notes.measuredMode(guess),
		Window: m.limits.currentWindow(), Served: t.Served, Trained: t.Trained, NoTools: t.NoTools, GarblesTools: t.GarblesTools,
	}
	if s.IsOllama() {
		facts.Served, facts.OnGPU = s.ollama.LoadedAs(ctx, name)
	}
	return &Exam{facts, loaded.notes, m}, ctx.Err()
}

func (m *Model) sayOK(ctx context.Context, maxTokens int, show func(Draft)) error {
	x := exchange{model: m, show: show, newDetector: func() wire.BabbleDetector { return tooLongForExam }}
	for {
		r := m.newRequest(m.limits.currentWindow())
		r.Turns, r.MaxTokens = []wire.Turn{{Role: wire.RoleUser, Text: "Say OK."}}, maxTokens
		if _, err := x.run(ctx, withSize(r, 0)); !transport.Is[*Adapted](err) {
			return err
		}
	}
}

// examCopy returns a copy of a newly loaded model that replies briefly and repeatably, unless the config says otherwise.
// It saves no notes, and a refusal does not change its mode.
func examCopy(m *Model) *Model {
	server := *m.server
	server.queue = semaphore.NewWeighted(1)
	config := &server.config
	config.ToolCalls, config.MaxOutputTokens = m.firstMode, cmp.Or(config.MaxOutputTokens, maxExamTokens)
	config.Temperature, config.Think = cmp.Or(config.Temperature, new(0.0)), cmp.Or(config.Think, "off")
	return newModel(&server, m.name, m.traits, &notes{workarounds: m.notes.all()})
}

// Ask takes a question whose prefix has only a mode, a system message and tools. A reply that is too long is ended as babble.
func (e *Exam) Ask(ctx context.Context, q Question, show func(Draft)) (journal.Reply, error) {
	calling := mode.ByName[q.Prefix.Mode]
	if calling == nil {
		return journal.Reply{}, ErrModeRefused
	}
	q.Prefix.Model, q.Prefix.Window = e.model.name, e.model.limits.currentWindow()
	q.Prefix, q.Babbling = calling.Prefix(q.Prefix), func() wire.BabbleDetector { return tooLongForExam }
	reply, err := e.model.Ask(ctx, q, show)
	f, ok := errors.AsType[*transport.Error](err)
	if ok && (errors.Is(f, transport.ErrNoTools) || errors.Is(f, transport.ErrTemplate) || f.Refusal != nil && f.MayBeAboutFormat() && f.BlamesRequest()) {
		return reply, &transport.Error{What: f.What, Advice: f.Advice, Kind: ErrModeRefused}
	}
	return reply, err
}

func tooLongForExam(text, _ string) bool {
	if strings.HasPrefix(strings.TrimSpace(text), "<think>") {
		_, text, _ = strings.Cut(text, "</think>")
	}
	return len(text) > maxExamText
}

// Prefer makes auto choose a mode for this model on this server, for as long as a note is trusted.
func (e *Exam) Prefer(best string) error {
	return e.notes.saveMeasuredMode(best, guessMode(e.model.traits))
}
