package host

import "sync"

// serialQueue runs work in the background, in the order in which it was given.
type serialQueue struct {
	mu   sync.Mutex
	last chan struct{} // closed when all is done; nil before the first
}

func (q *serialQueue) do(work func()) (done <-chan struct{}) {
	q.mu.Lock()
	defer q.mu.Unlock()
	earlier, own := q.last, make(chan struct{})
	q.last = own
	go func() {
		defer close(own)
		if earlier != nil {
			<-earlier
		}
		work()
	}()
	return own
}
