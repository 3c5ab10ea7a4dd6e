package model

import "context"

// queue holds a place for each request that may run at once.
// Waiting here shows as queued; waiting inside the server would look like a stall.
type queue chan struct{}

func (q queue) enter(ctx context.Context, show func(Draft)) error {
	select {
	case q <- struct{}{}:
		return nil
	default:
	}
	show(Draft{Queued: true})
	select {
	case q <- struct{}{}:
		show(Draft{})
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (q queue) leave() { <-q }
