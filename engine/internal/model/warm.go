package model

import (
	"context"
	"net/netip"
	"slices"
	"strings"
	"time"

	"agent/reins/engine/internal/model/mode"
	"agent/reins/engine/internal/model/openai"
	"agent/reins/engine/internal/model/wire"
)

const (
	// standIn takes the place of the message being typed, since some templates refuse a prompt without one.
	standIn = "Hello."

	leastWorthWarming = 100 // uncached tokens
)

// Warms reports whether Warm would be of use in a calling mode, and as far as the server shows, free.
func (m *Model) Warms(calling string) bool {
	s := m.server
	compatible, _ := s.wire.(*openai.Client)
	switch {
	case !isLocal(s.wire.URL().Hostname()):
		return false
	case s.IsOllama():
		return !m.traits.Remote
	case compatible != nil && compatible.IsLlama():
		return true
	default: // one that is given a key may be a gateway to a hosted model
		return calling == mode.Guided && !s.http.HasOwnKey()
	}
}

// isLocal reports whether a host is this machine, or one on its own network.
func isLocal(host string) bool {
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsLoopback() || ip.IsPrivate()
	}
	dot := strings.LastIndexByte(host, '.')
	return dot < 0 || slices.Contains([]string{"localhost", "local", "lan", "internal"}, host[dot+1:])
}

// Warm has the server load the model and cache the question's prompt, unless it is busy or has done so.
// It tries once, and learns nothing from a failure: the next round will meet the same one.
//
// It holds the whole queue. A round that began beside it would get another slot, and read the prompt a second time.
func (m *Model) Warm(ctx context.Context, q Question) {
	calling, s := mode.ByName[q.Prefix.Mode], m.server
	if calling == nil || !s.queue.TryAcquire(s.places) {
		return
	}
	defer s.queue.Release(s.places)
	entering, giveUp := context.WithCancel(ctx) // another process's task needs the server, and its cache
	defer giveUp()
	leave, err := s.shared.Enter(entering, giveUp)
	if err != nil {
		return
	}
	defer leave()
	over := make(chan struct{})
	s.warming.Store(&over)
	defer close(over)

	r := calling.Request(m.newRequest(q.Prefix.Window), withTurn(q, standIn))
	r.Schema, r.NoCalls, r.MaxTokens = nil, true, 1
	m.images.apply(r.Turns)
	r = applyWorkarounds(withWorkarounds(withSize(r, 0), m.notes.all()...))
	if m.silence.isCached(r) && (s.ollama == nil || !s.ollama.IsLoading(ctx, m.name, time.Second)) {
		return
	}
	x := sideExchange(m)
	x.newDetector = func() wire.BabbleDetector { // for a server that ignores the limit
		return func(text, reasoning string) bool { return len(text)+len(reasoning) > 100 }
	}
	if reply, err := x.send(ctx, r); err != nil && reply.Text == "" {
		m.silence.forget()
	}
}

// awaitWarmUp is for a request that skips the queue, and might time out while the server loads the model.
func (s *Server) awaitWarmUp(ctx context.Context) {
	if over := s.warming.Load(); over != nil {
		select {
		case <-*over:
		case <-ctx.Done():
		}
	}
}

// isCached reports whether the latest request left little of r for the server to read.
func (s *silence) isCached(r wire.Request) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.cached != nil && uncached(r, s.cached) < leastWorthWarming
}

func (s *silence) forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cached = nil
}
