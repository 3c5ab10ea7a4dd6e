package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"agent/reins/engine/internal/model/habits"
	"agent/reins/engine/internal/model/ollama"
	"agent/reins/engine/internal/model/openai"
	"agent/reins/engine/internal/model/places"
	"agent/reins/engine/internal/model/transport"
	"agent/reins/engine/internal/model/wire"
)

// Kinds of error that a caller can act on. Test for them with errors.Is.
var (
	ErrUnreachable  = transport.ErrUnreachable
	ErrUnauthorized = transport.ErrUnauthorized
	ErrUnknownModel = transport.ErrUnknownModel
	ErrWrongPath    = transport.ErrNoPage
	ErrLoading      = transport.ErrLoading
)

type (
	// Info is a model as its server lists it.
	Info = wire.Info
	// PullProgress is how far a download has come.
	PullProgress = ollama.PullProgress
)

// Server is a model server that has answered. It is safe for concurrent use.
type Server struct {
	config   Config
	http     *transport.Client
	wire     wire.Wire
	ollama   *ollama.Client                 // the same as wire, or nil if the server is not Ollama
	queue    *semaphore.Weighted            // see enterQueue
	shared   places.Queue                   // of all processes, behind that
	places   int64                          // in the queue
	warming  *atomic.Pointer[chan struct{}] // closed at the end of the latest warm-up
	timeouts transport.Timeouts
	retrier  retrier
}

// Dial finds out what kind of server the config names. It fails at once if nothing answers.
func Dial(ctx context.Context, config Config) (*Server, error) {
	if err := config.check(); err != nil {
		return nil, err
	}
	keepAlive, err := config.keepAlive()
	if err != nil {
		return nil, err
	}
	address, err := transport.ParseAddress(config.BaseURL)
	if err != nil {
		return nil, err
	}
	client, err := transport.New(config.transportOptions(), address.Root())
	if err != nil {
		return nil, err
	}
	s := &Server{config: config, http: client, retrier: retrier{config.Retries, time.Second}, warming: new(atomic.Pointer[chan struct{}])}
	err = s.retrier.whileBusy(ctx, func() (err error) {
		s.wire, err = s.detect(ctx, address, keepAlive)
		return err
	})
	if err != nil {
		client.Close()
		return nil, err
	}
	s.ollama, _ = s.wire.(*ollama.Client)
	idle, concurrent := 2*time.Minute, 4
	if s.IsOllama() {
		idle, concurrent = 10*time.Minute, 1
	}
	s.timeouts = transport.Timeouts{
		FirstToken: cmp.Or(config.FirstTokenTimeout, 10*time.Minute), Idle: cmp.Or(config.IdleTimeout, idle), Closing: 2 * time.Second,
	}
	s.places = int64(cmp.Or(max(config.MaxConcurrent, 0), concurrent))
	s.queue, s.shared = semaphore.NewWeighted(s.places), places.For(config.QueueDir, s.wire.URL().Host, int(s.places))
	return s, nil
}

// detect finds the wire to use at an address. Ollama speaks both, and its own is preferred, since only that can set the window.
func (s *Server) detect(ctx context.Context, address transport.Address, keepAlive time.Duration) (wire.Wire, error) {
	native := ollama.New(s.http, address.Root(), s.config.Context, keepAlive)
	if s.config.Provider == "ollama" {
		return native, native.Ping(ctx)
	}
	compatible, imitatesOllama, listErr := openai.Find(ctx, s.http, address, s.config.Context)
	if s.config.Provider == "openai" || errors.Is(listErr, ErrUnreachable) || imitatesOllama {
		return compatible, transport.IgnorePageError(listErr)
	}
	if listErr == nil {
		ctx = transport.Optional(ctx)
	}
	ollamaErr := native.Identify(ctx)
	switch {
	case ollamaErr == nil:
		return native, nil
	case listErr == nil:
		return compatible, ctx.Err()
	default:
		return compatible, cmp.Or(transport.IgnorePageError(listErr), transport.IgnorePageError(ollamaErr))
	}
}

// Locate is Dial, but also fails for an address with a wrong path, which Dial takes for a server that keeps no list.
// Its advice names the right address, if the same host has one.
func Locate(ctx context.Context, config Config) (*Server, error) {
	s, err := Dial(ctx, config)
	if err == nil {
		err = s.checkPath(ctx)
	}
	if err == nil {
		return s, nil
	}
	f, isFault := errors.AsType[*transport.Error](err)
	if !isFault || !errors.Is(f, transport.ErrNoPage) {
		return nil, err
	}
	wrong := &transport.Error{What: "there is no model API at this path: " + f.What, Advice: transport.AdviceCheckAddress + " Most end in /v1; Ollama's has no path.", Kind: transport.ErrNoPage}
	if right := apiOnSameHost(ctx, config); right != "" {
		wrong.Advice = fmt.Sprintf("The same host has one at %s: put that in --base-url or model.base_url.", right)
	}
	return nil, wrong
}

func (s *Server) checkPath(ctx context.Context) error {
	_, err := s.wire.Models(ctx)
	if compatible, isOpenAI := s.wire.(*openai.Client); isOpenAI && err != nil {
		return compatible.CheckChat(ctx)
	}
	return err
}

// apiOnSameHost returns the address of the API at the top of the config's host, or "".
func apiOnSameHost(ctx context.Context, config Config) string {
	typed, err := transport.ParseAddress(config.BaseURL)
	if err != nil {
		return ""
	}
	config.BaseURL, config.Retries, config.Debug = typed.At("").String(), 0, ""
	s, err := Dial(ctx, config)
	if err != nil {
		return ""
	}
	if _, err := s.wire.Models(ctx); err != nil {
		return ""
	}
	return s.RedactedURL()
}

// URL returns the server's address, in a form that Dial accepts again.
func (s *Server) URL() string { return s.wire.URL().String() }

// RedactedURL returns the server's address for display: without a password or a query.
func (s *Server) RedactedURL() string { return transport.Display(s.wire.URL()) }

// IsOllama reports whether the server is asked through Ollama's own API.
func (s *Server) IsOllama() bool { return s.ollama != nil }

// Models lists the server's models, except those known not to chat. A server that keeps no list has none.
func (s *Server) Models(ctx context.Context) ([]Info, error) {
	all, err := s.wire.Models(ctx)
	if err != nil && !errors.Is(err, transport.ErrNoPage) {
		return nil, err
	}
	return chatModels(all), nil
}

func chatModels(all []wire.Listed) []Info {
	var models []Info
	for _, m := range all {
		if !m.CannotChat {
			models = append(models, m.Info)
		}
	}
	return models
}

// Check returns ErrUnknownModel if the server lists its models and name is not among them.
func (s *Server) Check(ctx context.Context, name string) error {
	all, err := s.wire.Models(ctx)
	if err != nil {
		return transport.IgnorePageError(err)
	}
	named := func(m wire.Listed) bool {
		return habits.SameModel(m.Name, name) || s.IsOllama() && strings.EqualFold(m.Name, ollama.Untagged(name))
	}
	if slices.ContainsFunc(all, named) {
		return nil
	}
	advice := "Name another with --model."
	if s.IsOllama() {
		if traits, err := s.ollama.Describe(ctx, name); err == nil && traits.Remote { // a cloud's model needs no download
			return nil
		} else if errors.Is(err, ErrUnauthorized) {
			return err
		}
		advice = fmt.Sprintf("Download it with `ollama pull %s`, or name another with --model.", s.http.Excerpt(name))
	}
	what := fmt.Sprintf("no model %q on %s; it has %s", name, s.RedactedURL(), s.http.Excerpt(listNames(chatModels(all))))
	return &transport.Error{What: what, Advice: advice, Kind: ErrUnknownModel}
}

// withModelList replaces a server's "no such model" with an error that lists the models that it has.
func (s *Server) withModelList(ctx context.Context, name string, unknown error) error {
	if err := s.Check(ctx, name); errors.Is(err, ErrUnknownModel) {
		return err
	}
	return unknown
}

func listNames(models []Info) string {
	const maxNamed = 10
	var names []string
	for _, m := range models[:min(len(models), maxNamed)] {
		names = append(names, m.Name)
	}
	if len(models) > maxNamed {
		names = append(names, fmt.Sprintf("%d more", len(models)-maxNamed))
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

// Pull has Ollama download a model. It calls progress from the caller's goroutine.
func (s *Server) Pull(ctx context.Context, name string, progress func(PullProgress)) error {
	if !s.IsOllama() {
		return fmt.Errorf("%s is not Ollama, so reins cannot download %q to it: add the model on that server", s.RedactedURL(), name)
	}
	return s.ollama.Pull(ctx, name, s.timeouts, progress)
}
