package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// ErrOwned means that another process is running the session's task.
var ErrOwned = errors.New("another reins is running this session; wait for it, or stop it there")

// A probe holds the lock for an instant, so a claim that fails once may not have met an owner.
const (
	claimPatience = 500 * time.Millisecond
	claimRetry    = 5 * time.Millisecond
)

// Claim makes the caller the session's only owner, until it closes the result or its process ends.
func (s *Store) Claim(session string) (io.Closer, error) {
	ctx, cancel := context.WithTimeout(context.Background(), claimPatience)
	defer cancel()
	lock := s.sessionLock(session)
	_, err := lock.TryLockContext(ctx, claimRetry)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return nil, ErrOwned
	case err != nil:
		return nil, fmt.Errorf("cannot lock the session: %w", err)
	}
	return lock, nil
}

// owned probes the session's lock. Call it inside a transaction: an owner commits its task's end
// before it lets go, so a task that is active and unowned there has really been abandoned.
func (s *Store) owned(session string) (bool, error) {
	lock := s.sessionLock(session)
	defer lock.Close()
	free, err := lock.TryRLock()
	return !free, err
}

func (s *Store) sessionLock(session string) *flock.Flock {
	return flock.New(filepath.Join(s.dir, "locks", url.PathEscape(session)+".lock"), flock.SetPermissions(ownerOnlyFile))
}

// awaitTurn queues for the database in the kernel. bbolt's own lock is polled every 50 ms, which can starve a writer.
func (s *Store) awaitTurn(shared bool) (io.Closer, error) {
	lock := flock.New(filepath.Join(s.dir, "reins.lock"), flock.SetPermissions(ownerOnlyFile))
	acquire := lock.Lock
	if shared {
		acquire = lock.RLock
	}
	acquired, abandoned := make(chan error), make(chan struct{})
	go func() {
		select {
		case acquired <- acquire():
		case <-abandoned:
			lock.Close()
		}
	}()
	for {
		select {
		case err := <-acquired:
			if err != nil {
				return nil, s.unusable(err)
			}
			return lock, nil
		case <-time.After(s.patience):
			if !s.isBeingReplaced() {
				close(abandoned)
				return nil, fmt.Errorf("another process has held %s for %s; is a reins suspended? Resume or end it, then try again", lock.Path(), s.patience)
			}
		}
	}
}
