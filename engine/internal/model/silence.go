package model

import (
	"context"
	"slices"
	"sync"
	"time"

	"agent/reins/engine/internal/model/ollama"
	"agent/reins/engine/internal/model/wire"
)

// silence tells the user why a model's reply has not begun: the server is loading the model, or reading the prompt.
// It is safe for concurrent use.
type silence struct {
	ollama *ollama.Client // nil for another server, which cannot say that it is loading
	remote bool           // the model is in a cloud, and so is never loaded
	delay  time.Duration  // a shorter wait is not explained, and costs no request

	mu     sync.Mutex
	cached []wire.Turn // of the latest request, which the server has most likely kept
}

// explain begins once the delay has passed. After stop has returned, it shows nothing more.
func (s *silence) explain(ctx context.Context, r wire.Request, show func(Draft)) (stop func()) {
	s.mu.Lock()
	cached := s.cached
	s.cached = r.Turns
	s.mu.Unlock()

	ctx, cancel := context.WithCancel(ctx)
	done, poll := make(chan struct{}), 2*s.delay
	timer := time.AfterFunc(s.delay, func() {
		defer close(done)
		for s.ollama != nil && !s.remote && s.ollama.IsLoading(ctx, r.Model, poll) {
			cached = nil
			show(Draft{Loading: true})
			select {
			case <-time.After(poll):
			case <-ctx.Done():
			}
		}
		if ctx.Err() == nil {
			show(Draft{Reading: uncached(r, cached), Mute: s.ollama != nil && len(r.Tools) > 0})
		}
	})
	return sync.OnceFunc(func() {
		if cancel(); !timer.Stop() {
			<-done
		}
	})
}

// uncached estimates the tokens of a request that were in neither the request before it nor that one's reply.
func uncached(r wire.Request, before []wire.Turn) int {
	same := 0
	for same < min(len(before), len(r.Turns)) && before[same].Text == r.Turns[same].Text && slices.Equal(before[same].Calls, r.Turns[same].Calls) {
		same++
	}
	if same == 0 {
		return max(1, r.Size)
	}
	if same == len(before) && same < len(r.Turns) && r.Turns[same].Role == wire.RoleAssistant {
		same++
	}
	return max(1, wire.Estimate(r.Turns[same:], nil))
}
