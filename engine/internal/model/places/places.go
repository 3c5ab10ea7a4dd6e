// Package places shares a server's places among processes, so that each request waits here and not inside the server,
// where it would time out. A place is a locked file, which the system frees if its holder dies.
package places

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"
)

const (
	retry     = 50 * time.Millisecond
	heartbeat = 2 * time.Second
	maxPlaces = 64 // more are not shared, since no one would wait

	// silence is how long a holder may miss its heartbeat. It has then been suspended, and must not hold the others up.
	silence = 5 * heartbeat
)

// Queue is one server's places. The zero Queue never waits.
type Queue struct {
	door   string // held by the one who is next, so that a holder who comes straight back goes behind them
	places []string
}

// For returns the queue of a server, in a folder that is made when it is needed. With no folder, nothing is shared.
func For(folder, server string, count int) (q Queue) {
	if folder == "" || count > maxPlaces {
		return q
	}
	q.door = filepath.Join(folder, fmt.Sprintf("%.8x", sha256.Sum256([]byte(server))))
	for i := range count {
		q.places = append(q.places, fmt.Sprint(q.door, "-", i))
	}
	return q
}

// Enter takes a place, and returns the way to leave it. If it must wait, it calls waiting first.
func (q Queue) Enter(ctx context.Context, waiting func()) (leave func(), err error) {
	if q.door == "" {
		return func() {}, nil
	}
	_ = os.MkdirAll(filepath.Dir(q.door), 0o700) // without it, take lets all through
	leaveDoor, err := take(ctx, []string{q.door}, waiting)
	if err != nil {
		return nil, err
	}
	defer leaveDoor()
	return take(ctx, q.places, waiting)
}

// take locks one of the files. If one cannot be used, or all their holders are silent, it goes on without.
func take(ctx context.Context, files []string, waiting func()) (leave func(), err error) {
	for first := true; ; first = false {
		for _, file := range files {
			lock := flock.New(file, flock.SetPermissions(0o600))
			if locked, err := lock.TryLock(); err != nil {
				return func() {}, nil //nolint:nilerr // the server has a queue of its own
			} else if locked {
				return hold(lock), nil
			}
		}
		if first {
			waiting()
		} else if !slices.ContainsFunc(files, isAlive) { // by now a new holder has had its first heartbeat
			return func() {}, nil
		}
		select {
		case <-time.After(retry):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func hold(lock *flock.Flock) (leave func()) {
	beat := func() { _ = os.Chtimes(lock.Path(), time.Now(), time.Now()) } // a missed one only lets another in
	beat()
	ctx, stop := context.WithCancel(context.Background())
	go func() {
		for tick := time.Tick(heartbeat); ; beat() {
			select {
			case <-tick:
			case <-ctx.Done():
				return
			}
		}
	}()
	return func() {
		stop()
		lock.Close()
	}
}

func isAlive(file string) bool {
	info, err := os.Stat(file)
	return err == nil && time.Since(info.ModTime()) < silence
}
