package model

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// patience is how long a server may keep a request waiting. There is no total: a slow, live reply is left alone.
type patience struct {
	firstToken time.Duration
	idle       time.Duration // silence, once the reply has begun
	closing    time.Duration // for the counts that follow a finished reply
}

// stall is the error of a request that ran out of patience.
type stall struct {
	waited time.Duration
	silent bool // nothing at all came, not even a keep-alive
}

func (s stall) Error() string {
	if s.silent {
		return fmt.Sprintf("was silent for %s in mid-reply", s.waited)
	}
	return fmt.Sprintf("sent no token for %s", s.waited)
}

func stallAdvice(err error) string {
	if s, _ := errors.AsType[stall](err); s.silent {
		return "If the model is only slow, raise model.idle_timeout."
	}
	return "If the model is only slow, raise model.first_token_timeout."
}

// watchdog ends a request that has stalled. Only the request's own goroutine may call its methods.
//
// Any byte ends a silence, but only a token is progress: keep-alives cannot hold a dead reply open for ever.
type watchdog struct {
	patience
	stop              context.CancelCauseFunc
	progress, silence *time.Timer
}

// watch returns a context that ends, with a stall as its cause, when patience runs out.
func watch(ctx context.Context, p patience) (context.Context, *watchdog) {
	ctx, stop := context.WithCancelCause(ctx)
	w := &watchdog{patience: p, stop: stop}
	w.progress = time.AfterFunc(p.firstToken, func() { stop(stall{waited: p.firstToken}) })
	return ctx, w
}

// Write notes that the server has sent something.
func (w *watchdog) Write(data []byte) (int, error) {
	if w.silence != nil {
		w.silence.Reset(w.idle)
	}
	return len(data), nil
}

func (w *watchdog) progressed() {
	if w.silence == nil {
		w.silence = time.AfterFunc(w.idle, func() { w.stop(stall{waited: w.idle, silent: true}) })
	}
	w.progress.Reset(w.firstToken + w.idle)
}

func (w *watchdog) finishing() {
	w.progress.Reset(w.closing)
}

func (w *watchdog) close() {
	w.progress.Stop()
	if w.silence != nil {
		w.silence.Stop()
	}
	w.stop(nil)
}

// stalled returns the reason for which ctx ended, if it has, and else err.
func stalled(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}
