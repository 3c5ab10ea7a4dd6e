package transport

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// Timeouts say how long a server may keep a request waiting. There is no total, so a slow reply that goes on is left alone.
type Timeouts struct {
	FirstToken time.Duration
	Idle       time.Duration // silence, once the reply has begun
	Closing    time.Duration // for the counts that follow a finished reply
}

// Stall is the error of a request that timed out.
type Stall struct {
	waited time.Duration
	silent bool // nothing at all came, not even a keep-alive
}

func (s Stall) Error() string {
	if s.silent {
		return fmt.Sprintf("was silent for %s in mid-reply", s.waited)
	}
	return fmt.Sprintf("sent no token for %s", s.waited)
}

func adviceForStall(err error) string {
	if s, _ := errors.AsType[Stall](err); s.silent {
		return "If the model is only slow, raise model.idle_timeout."
	}
	return "If the model is only slow, raise model.first_token_timeout."
}

// Watchdog ends a request that has stalled. Only the request's own goroutine may call its methods.
//
// Any byte ends a silence, but only a token is progress: keep-alives cannot hold a dead reply open for ever.
type Watchdog struct {
	Timeouts
	stop              context.CancelCauseFunc
	progress, silence *time.Timer
}

// Watch returns a context that a timeout cancels, with a Stall as its cause.
func Watch(ctx context.Context, timeouts Timeouts) (context.Context, *Watchdog) {
	ctx, stop := context.WithCancelCause(ctx)
	w := &Watchdog{Timeouts: timeouts, stop: stop}
	w.progress = time.AfterFunc(timeouts.FirstToken, func() { stop(Stall{waited: timeouts.FirstToken}) })
	return ctx, w
}

// Write notes that the server has sent something.
func (w *Watchdog) Write(data []byte) (int, error) {
	if w.silence != nil {
		w.silence.Reset(w.Idle)
	}
	return len(data), nil
}

// Progressed notes that a token has come.
func (w *Watchdog) Progressed() {
	if w.silence == nil {
		w.silence = time.AfterFunc(w.Idle, func() { w.stop(Stall{waited: w.Idle, silent: true}) })
	}
	w.progress.Reset(w.FirstToken + w.Idle)
}

// Finishing notes that the reply is complete, and only its token counts may follow.
func (w *Watchdog) Finishing() {
	w.progress.Reset(w.Closing)
}

// Close stops the timers and cancels the context.
func (w *Watchdog) Close() {
	w.progress.Stop()
	if w.silence != nil {
		w.silence.Stop()
	}
	w.stop(nil)
}

// StallOr returns the cause of ctx if that has ended, and else err.
func StallOr(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}
