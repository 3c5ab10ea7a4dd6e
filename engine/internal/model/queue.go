package model

import (
	"context"
	"slices"
	"sync"
)

// queue lets a few requests to one server run at once, in the order in which they came.
// Waiting here shows as queued; waiting inside the server would look like a stall.
type queue struct {
	mu      sync.Mutex
	free    int
	waiting []chan struct{} // each is closed when its turn comes
}

func (q *queue) enter(ctx context.Context, show func(Draft)) error {
	called := q.join()
	if called == nil {
		return nil
	}
	show(Draft{Queued: true})
	select {
	case <-called:
		show(Draft{})
		return nil
	case <-ctx.Done():
		if !q.withdraw(called) {
			q.leave()
		}
		return ctx.Err()
	}
}

// join takes a free place and returns nil, or else goes to the back.
func (q *queue) join() chan struct{} {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.free > 0 {
		q.free--
		return nil
	}
	called := make(chan struct{})
	q.waiting = append(q.waiting, called)
	return called
}

// withdraw reports false if the request has been given a place meanwhile.
func (q *queue) withdraw(called chan struct{}) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	i := slices.Index(q.waiting, called)
	if i >= 0 {
		q.waiting = slices.Delete(q.waiting, i, i+1)
	}
	return i >= 0
}

func (q *queue) leave() {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.waiting) == 0 {
		q.free++
		return
	}
	close(q.waiting[0])
	q.waiting = q.waiting[1:]
}
