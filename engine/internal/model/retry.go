package model

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"agent/reins/engine/internal/model/transport"
)

// Transient reports whether trying again later may work.
func Transient(err error) bool {
	f, ok := errors.AsType[*transport.Error](err)
	return ok && f.Transient
}

const (
	maxDoublings  = 5
	maxRetryAfter = 2 * time.Minute
	maxLoading    = time.Hour // llama-server's router can say for ever that a broken model is loading
)

// retrier tries again after a transient fault: when the server says to, or else after a pause that doubles.
type retrier struct {
	retries    int
	firstPause time.Duration
}

func (r retrier) do(ctx context.Context, worthRetrying func(error) bool, show func(Draft), try func() error) error {
	for failures := 0; ; failures++ {
		err := outwaitLoading(ctx, r.firstPause, show, try)
		if err != nil && ctx.Err() != nil {
			return ctx.Err()
		}
		f, ok := errors.AsType[*transport.Error](err)
		if !ok || !worthRetrying(err) {
			return err
		}
		pause := r.firstPause << min(failures, maxDoublings)
		pause += rand.N(pause/4 + 1)
		if f.Refusal != nil && f.Refusal.RetryAfter > 0 {
			pause = f.Refusal.RetryAfter
		}
		if pause > maxRetryAfter {
			f.Advice = fmt.Sprintf("It asks for a wait of %s: try again then.", pause.Round(time.Second))
			return f
		}
		if failures >= r.retries {
			return err
		}
		show(Draft{Retry: f.What, RetryAt: time.Now().Add(pause)})
		select {
		case <-time.After(pause):
			show(Draft{})
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// outwaitLoading tries for as long as the server says that it is loading the model.
func outwaitLoading(ctx context.Context, pause time.Duration, show func(Draft), try func() error) error {
	err := try()
	f, isFault := errors.AsType[*transport.Error](err)
	if !isFault || !errors.Is(f, ErrLoading) {
		return err
	}
	waiting := Draft{Loading: true, Retry: f.What, RetryAt: time.Now().Add(pause)}
	for errors.Is(err, ErrLoading) {
		if time.Since(waiting.RetryAt) > maxLoading {
			return &transport.Error{What: "after an hour, " + f.What, Advice: "Look at the server's log.", Kind: ErrLoading}
		}
		show(waiting)
		select {
		case <-time.After(pause):
			err = try()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return err
}

type loadingKey struct{}

// ShowingLoad returns a context under which Dial and Load call show while the server is loading, and with the zero
// Draft once that is over.
func ShowingLoad(ctx context.Context, show func(Draft)) context.Context {
	return context.WithValue(ctx, loadingKey{}, show)
}

// whileBusy waits for a server that is starting up, but not for one that is not there.
func (r retrier) whileBusy(ctx context.Context, try func() error) error {
	busy := func(err error) bool { return Transient(err) && !errors.Is(err, ErrUnreachable) }
	show, isWatched := ctx.Value(loadingKey{}).(func(Draft))
	var loading Draft
	err := r.do(ctx, busy, func(draft Draft) {
		if loading = draft; isWatched && draft.Loading {
			show(draft)
		}
	}, try)
	if isWatched && loading.Loading {
		show(Draft{})
	}
	if loading.Loading && errors.Is(err, context.DeadlineExceeded) {
		return &transport.Error{What: loading.Retry, Advice: transport.AdviceLoading, Kind: ErrLoading, Transient: true}
	}
	return err
}
