package model

import (
	"context"
	"slices"
	"sync"
	"time"
)

const (
	noticeable = 500 * time.Millisecond // a shorter wait for a reply is not explained, and costs no request
	loadPoll   = time.Second
)

// explainSilence shows why a reply has not begun. Once the function that it returns has returned, it shows no more.
func (x exchange) explainSilence(ctx context.Context, r request) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	before, done := x.model.asked.swap(r.turns), make(chan struct{})
	timer := time.AfterFunc(noticeable, func() {
		defer close(done)
		o, isOllama := x.model.server.wire.(*ollama)
		for isOllama && o.isLoading(ctx, r.model) {
			before = nil
			x.show(Draft{Loading: true})
			select {
			case <-time.After(loadPoll):
			case <-ctx.Done():
			}
		}
		if ctx.Err() == nil {
			x.show(Draft{Reading: unread(r, before), Mute: isOllama && len(r.tools) > 0})
		}
	})
	return sync.OnceFunc(func() {
		if cancel(); !timer.Stop() {
			<-done
		}
	})
}

// lastAsked is the turns of a model's latest request, which its server has most likely cached.
type lastAsked struct {
	mu    sync.Mutex
	turns []turn
}

func (l *lastAsked) swap(turns []turn) (before []turn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	before, l.turns = l.turns, turns
	return before
}

// unread estimates the tokens of a request that were in neither the one before nor its reply.
func unread(r request, before []turn) int {
	same := 0
	for same < min(len(before), len(r.turns)) && before[same].text == r.turns[same].text && slices.Equal(before[same].calls, r.turns[same].calls) {
		same++
	}
	if same == 0 {
		return max(1, r.size)
	}
	if same == len(before) && same < len(r.turns) && r.turns[same].role == roleAssistant {
		same++
	}
	return max(1, estimate(r.turns[same:], nil))
}
