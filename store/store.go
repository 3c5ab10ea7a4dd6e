// Package store keeps sessions in one bbolt file that any number of processes share.
//
// A session is a journal of events (package journal). Start at Append in events.go, which writes the events, the
// task's summary, the stats and the audit in one transaction. summaries.go lists sessions, search.go looks through
// them, and prune.go deletes them. record.go has the stored form of an event, and format.go the buckets and their repair.
// Packages audit, stats and facts keep their own buckets in the same file.
//
// The data folder holds:
//
//	reins.db            the database
//	reins.lock          held for the length of a transaction
//	locks/ID.lock       held by the process that runs session ID's task
//	sockets/ID          where that process listens
//	queue/              the places of each model server, which all processes share
//	output/ID/          session ID's long outputs
//	snapshots/          the engine's copies of files
//	cache/              the compiled PDF reader
//	allowed/            the allow rules saved for each workspace
//	folders/            each workspace's last path, by which a renamed one is known
//	salt                the salt for secrets' placeholders
//	choices.json        what the user chose in earlier runs
//	keys.json           the API keys that the user typed at the first run
//	worktrees/          tasks' own git checkouts
//	eval/, debug/       the data of `reins eval`, and debug records of requests
//	reins.db.damaged-*  a damaged database, set aside
//	tail-ID-*           the end of a journal that could not be read, set aside
//	reins.log*          the engine's log, its older half and its lock
//	notice              a message about a repair that the user has not seen yet
//
// Only the owner can read them. Lock files are never deleted, since that could give one lock two holders.
package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	bolt "go.etcd.io/bbolt"

	"agent/reins/store/audit"
	"agent/reins/store/facts"
	"agent/reins/store/internal/database"
	"agent/reins/store/stats"
)

// Store is the data in one folder. It holds nothing open, and is safe for concurrent use.
type Store struct {
	dir    string
	db     *database.DB
	owners sessionLocks
}

// Open returns the store in dir, making the folder if need be.
func Open(dir string) (*Store, error) {
	locks := filepath.Join(dir, "locks")
	if err := os.MkdirAll(locks, 0o700); err != nil {
		return nil, fmt.Errorf("cannot make the data folder: %w; set REINS_HOME to a folder that you can write to", err)
	}
	return &Store{dir: dir, db: database.New(dir, currentFormat()), owners: sessionLocks{locks}}, nil
}

// Audit returns the record of all tool calls.
func (s *Store) Audit() audit.Log { return audit.New(s.db) }

// Stats returns the totals of the stored sessions.
func (s *Store) Stats() stats.Reader { return stats.New(s.db) }

// Facts returns what is remembered between sessions.
func (s *Store) Facts() facts.Store { return facts.New(s.db) }

// TakeNotice returns what the user should be told about repairs to the database, or "". Each notice is returned once.
func (s *Store) TakeNotice() string { return s.db.TakeNotice() }

// OutputFolder is where a session's long outputs are kept. It may not exist yet.
func (s *Store) OutputFolder(session string) string {
	return filepath.Join(s.dir, "output", url.PathEscape(session))
}

// Note returns the value that SetNote stored, or "". Notes cache what reins could find out again,
// so one that cannot be read counts as absent.
func (s *Store) Note(key string) (value string) {
	_ = s.db.View(func(tx *bolt.Tx) error {
		value = string(tx.Bucket(notesBucket).Get([]byte(key)))
		return nil
	})
	return value
}

// SetNote stores a value for Note.
func (s *Store) SetNote(key, value string) error {
	return s.db.Update(func(tx *bolt.Tx) error { return tx.Bucket(notesBucket).Put([]byte(key), []byte(value)) })
}

// OutOfRoom reports whether an error's text tells of a full disk or a spent quota.
func OutOfRoom(message string) bool { return database.IsDiskFull(message) }

// ErrOwned means that another process is running the session's task.
var ErrOwned = errors.New("another reins is running this session; wait for it, or stop it there")

// isOwned holds a lock for an instant, so Claim must try more than once.
const (
	claimTimeout = 500 * time.Millisecond
	claimRetry   = 5 * time.Millisecond
)

// Claim makes the caller the session's only owner, until it closes the result or its process ends.
func (s *Store) Claim(session string) (io.Closer, error) {
	ctx, cancel := context.WithTimeout(context.Background(), claimTimeout)
	defer cancel()
	lock := s.owners.lockFile(session)
	_, err := lock.TryLockContext(ctx, claimRetry)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return nil, ErrOwned
	case err != nil:
		return nil, fmt.Errorf("cannot lock the session: %w", err)
	}
	return lock, nil
}

// sessionLocks is the folder of lock files, one for each session.
type sessionLocks struct {
	dir string
}

func (l sessionLocks) lockFile(session string) *flock.Flock {
	return flock.New(filepath.Join(l.dir, url.PathEscape(session)+".lock"), flock.SetPermissions(database.FileMode))
}

// isOwned reports whether a process has claimed the session. Call it inside a transaction: an owner commits its task's
// end before it unlocks, so a task that is active and unowned there has really been abandoned.
func (l sessionLocks) isOwned(session string) (bool, error) {
	lock := l.lockFile(session)
	defer lock.Close()
	free, err := lock.TryRLock()
	return !free, err
}
