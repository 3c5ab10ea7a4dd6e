// Package fakemodel is a scripted model server on loopback, for tests.
//
// It speaks the OpenAI wire or Ollama's, and refuses the histories that real servers and their templates refuse.
package fakemodel

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Wire is the protocol that a Server speaks.
type Wire string

// The wires.
const (
	OpenAI Wire = "openai"
	Ollama Wire = "ollama"
)

// Wires lists every wire, for tests that run on each.
var Wires = []Wire{OpenAI, Ollama}

// Server answers chat requests from a script. Its methods are safe for concurrent use.
type Server struct {
	URL string // ends in /v1 on the OpenAI wire

	http   *httptest.Server
	wire   Wire
	key    string
	window int
	pages  map[string]string

	mu       sync.Mutex
	models   []string
	script   []Step
	each     func(Request) Step
	requests []Request
	form     Step
	forms    []Request
	warmUp   Step
	warmUps  []Request
	pulls    []Pull
	pulled   []string
}

// Option changes a Server before it starts.
type Option func(*Server)

// WithModels replaces the one model, "m". With no names, the server has none.
func WithModels(names ...string) Option {
	return func(s *Server) { s.models = slices.Clone(names) }
}

// WithKey refuses every request that lacks this bearer token.
func WithKey(key string) Option {
	return func(s *Server) { s.key = key }
}

// WithWindow sets the models' context window in tokens, in place of 131072.
func WithWindow(tokens int) Option {
	return func(s *Server) { s.window = tokens }
}

// WithPage answers requests for path with body. An empty body makes it a 404.
func WithPage(path, body string) Option {
	return func(s *Server) { s.pages[path] = body }
}

// Start runs a server until the test ends.
func Start(t testing.TB, wire Wire, options ...Option) *Server {
	t.Helper()
	s := &Server{wire: wire, window: 131072, models: []string{"m"}, pages: map[string]string{}, warmUp: Say("Hi"), form: Say(`{"wants": "answer"}`)}
	for _, option := range options {
		option(s)
	}
	s.http = httptest.NewServer(s)
	s.URL = s.http.URL
	if wire == OpenAI {
		s.URL += "/v1"
	}
	t.Cleanup(s.Close)
	return s
}

// Close stops the server and drops its connections, as a crash would.
func (s *Server) Close() {
	s.http.Listener.Close()
	s.http.CloseClientConnections()
	s.http.Close()
}

// ServeHTTP lets a test serve the same script at another address, or behind a handler of its own.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	page, replaced := s.pages[r.URL.Path]
	switch {
	case s.key != "" && r.Header.Get("Authorization") != "Bearer "+s.key:
		s.refuse(w, http.StatusUnauthorized, "Incorrect API key provided")
	case !replaced:
		s.route(r.URL.Path)(w, r)
	case page == "":
		http.NotFound(w, r)
	default:
		fmt.Fprint(w, page)
	}
}

func (s *Server) route(path string) http.HandlerFunc {
	routes := map[string]http.HandlerFunc{"/v1/models": s.listModels, "/v1/chat/completions": s.chat}
	if s.wire == Ollama {
		routes = map[string]http.HandlerFunc{
			"/v1/models": s.listModels, "/api/version": version, "/api/tags": s.listTags,
			"/api/show": s.show, "/api/pull": s.pull, "/api/chat": s.chat,
		}
	}
	if handler, found := routes[path]; found {
		return handler
	}
	return http.NotFound
}

// names returns the models as the wire lists them.
func (s *Server) names() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	names := make([]string, len(s.models))
	for i, name := range s.models {
		names[i] = s.tagged(name)
	}
	return names
}

func (s *Server) tagged(name string) string {
	if s.wire == Ollama && !strings.Contains(name, ":") {
		return name + ":latest"
	}
	return name
}

func (s *Server) has(name string) bool {
	return slices.Contains(s.names(), s.tagged(name))
}

type object = map[string]any

func (s *Server) listModels(w http.ResponseWriter, _ *http.Request) {
	models := []object{}
	for _, name := range s.names() {
		models = append(models, object{"id": name, "object": "model", "max_model_len": s.window})
	}
	send(w, object{"object": "list", "data": models})
}

func (s *Server) refuse(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	send(w, s.fault(message))
}

func (s *Server) fault(message string) object {
	if s.wire == Ollama {
		return object{"error": message}
	}
	return object{"error": object{"message": message}}
}

// send writes one line of JSON, at once. A client that has left is no fault of the test.
func send(w http.ResponseWriter, value object) {
	_ = json.NewEncoder(w).Encode(value)
	_ = http.NewResponseController(w).Flush()
}
