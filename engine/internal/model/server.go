package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Server is a model server that has answered. It is safe for concurrent use.
type Server struct {
	link     *link
	wire     wire
	queue    queue
	patience patience
	retrier  retrier
}

// Info is a model as its server lists it.
type Info struct {
	Name       string
	Size       int64  // in bytes; 0 if the server does not say
	Parameters string // such as "8.2B"; empty if the server does not say
}

type listed struct {
	Info
	cannotChat bool
}

// Dial finds out what kind of server the config names. It fails at once if nothing answers.
func Dial(ctx context.Context, config Config) (*Server, error) {
	if err := config.check(); err != nil {
		return nil, err
	}
	address, err := parseAddress(config.BaseURL)
	if err != nil {
		return nil, err
	}
	link, err := newLink(config, address.root())
	if err != nil {
		return nil, err
	}
	s := &Server{link: link, retrier: retrier{config.Retries, time.Second}}
	err = s.retrier.whileBusy(ctx, func() (err error) {
		s.wire, err = detect(ctx, s.link, address)
		return err
	})
	if err != nil {
		s.link.transport.CloseIdleConnections()
		return nil, err
	}
	idle, concurrent := 2*time.Minute, 4
	if s.IsOllama() {
		idle, concurrent = 10*time.Minute, 1
	}
	s.patience = patience{cmp.Or(config.FirstTokenTimeout, 10*time.Minute), cmp.Or(config.IdleTimeout, idle), 2 * time.Second}
	s.queue.free = cmp.Or(max(config.MaxConcurrent, 0), concurrent)
	return s, nil
}

// URL returns the server's address, in a form that Dial accepts again.
func (s *Server) URL() string { return s.wire.url().String() }

// Shown returns the server's address for display: without a password or a query.
func (s *Server) Shown() string { return shown(s.wire.url()) }

// IsOllama reports whether the server is asked through Ollama's own API.
func (s *Server) IsOllama() bool {
	_, ok := s.wire.(*ollama)
	return ok
}

// Models lists the server's models, but for those known not to chat. A server that keeps no list has none.
func (s *Server) Models(ctx context.Context) ([]Info, error) {
	all, err := s.wire.models(ctx)
	if err != nil && !errors.Is(err, errNoPage) {
		return nil, err
	}
	return chatModels(all), nil
}

func chatModels(all []listed) []Info {
	var models []Info
	for _, m := range all {
		if !m.cannotChat {
			models = append(models, m.Info)
		}
	}
	return models
}

// Check returns ErrUnknownModel if the server lists its models and name is not among them.
func (s *Server) Check(ctx context.Context, name string) error {
	all, err := s.wire.models(ctx)
	if err != nil {
		return blocking(err)
	}
	named := func(m listed) bool {
		return m.Name == name || s.IsOllama() && strings.EqualFold(m.Name, untagged(name))
	}
	if slices.ContainsFunc(all, named) {
		return nil
	}
	advice := "Name another with --model."
	if s.IsOllama() {
		advice = fmt.Sprintf("Download it with `ollama pull %s`, or name another with --model.", s.link.quote(name))
	}
	what := fmt.Sprintf("no model %q on %s; it has %s", name, s.Shown(), s.link.quote(inWords(chatModels(all))))
	return &fault{what: what, advice: advice, kind: ErrUnknownModel}
}

// listInstead improves on a server's word that it has no such model, by saying which it has.
func (s *Server) listInstead(ctx context.Context, name string, unknown error) error {
	if err := s.Check(ctx, name); errors.Is(err, ErrUnknownModel) {
		return err
	}
	return unknown
}

func inWords(models []Info) string {
	const most = 10
	var names []string
	for _, m := range models[:min(len(models), most)] {
		names = append(names, m.Name)
	}
	if len(models) > most {
		names = append(names, fmt.Sprintf("%d more", len(models)-most))
	}
	switch last := len(names) - 1; last {
	case -1:
		return "none"
	case 0:
		return names[0]
	default:
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
}

// Load learns a model's window and what it can do. It does not load its weights.
// With nil notes, what is learned of the model later lasts only as long as the Model.
func (s *Server) Load(ctx context.Context, name string, notes Notebook) (*Model, error) {
	var found traits
	err := s.retrier.whileBusy(ctx, func() (err error) {
		found, err = s.wire.describe(ctx, name)
		return err
	})
	if errors.Is(err, ErrUnknownModel) {
		return nil, s.listInstead(ctx, name, err)
	}
	if err != nil {
		return nil, err
	}
	m := &Model{server: s, name: name, traits: found, window: found.window, served: found.window, maxOutput: s.link.config.MaxOutputTokens}
	m.lessons.open(notes, "model "+s.Shown()+" "+name)
	m.mode = chooseMode(s.link.config, found, m.measuredMode(), m.lessons.all())
	return m, nil
}
