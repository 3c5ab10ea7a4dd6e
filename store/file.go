package store

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"agent/reins/store/internal/pages"
)

func damage(cause error) error {
	return fmt.Errorf("%w: %w", pages.ErrDamaged, cause)
}

func (s *Store) isEmpty() bool {
	info, err := os.Stat(s.path())
	return errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0
}

func (s *Store) use(readOnly bool, transact func(*bolt.DB) error) error {
	return s.mending(readOnly, func() error { return s.withDatabase(readOnly, transact) })
}

// mending does work in its turn at the database. If that meets damage, it mends the file and does the work again.
func (s *Store) mending(shared bool, work func() error) error {
	if err := s.inTurn(shared, work); !errors.Is(err, pages.ErrDamaged) {
		return err
	}
	return s.inTurn(false, func() error {
		found := work() // another process may have mended it meanwhile
		if !errors.Is(found, pages.ErrDamaged) {
			return found
		}
		if err := s.mend(found); err != nil {
			return fmt.Errorf("cannot use %s: %w, and recovering it failed: %w", s.path(), found, err)
		}
		return work()
	})
}

func (s *Store) inTurn(shared bool, work func() error) error {
	turn, err := s.awaitTurn(shared)
	if err != nil {
		return err
	}
	defer turn.Close()
	return work()
}

// withDatabase opens the file, in the caller's turn.
func (s *Store) withDatabase(readOnly bool, transact func(*bolt.DB) error) (err error) {
	isNew := s.isEmpty()
	if !isNew {
		if err := s.examine((*pages.File).CheckHead); err != nil {
			return err
		}
	}
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true)) // a damaged page may point outside the mapped file
	defer func() {
		if fault := recover(); fault != nil { // how bbolt reports a damaged page, but also how a bug shows
			if err = s.examine((*pages.File).Check); err == nil {
				err = s.unusable(fmt.Errorf("%v", fault))
			}
		}
	}()
	db, err := bolt.Open(s.path(), ownerOnlyFile, &bolt.Options{ReadOnly: readOnly, Timeout: s.patience, NoStatistics: true})
	if err != nil {
		if isNew {
			_ = os.Truncate(s.path(), 0) // what a full disk left of it would pass for damage
		}
		return s.unusable(err)
	}
	defer db.Close()
	if err = transact(db); isMuddle(err) {
		return cmp.Or(s.examine((*pages.File).Check), s.unusable(err))
	}
	return err
}

// isMuddle tells the errors by which bbolt refuses a key that a damaged page has given.
func isMuddle(err error) bool {
	return errors.Is(err, bolterrors.ErrBucketNotFound) || errors.Is(err, bolterrors.ErrIncompatibleValue)
}

func (s *Store) examine(check func(*pages.File) error) error {
	file, err := pages.Open(s.path())
	if err != nil {
		return s.unusable(err)
	}
	defer file.Close()
	return check(file)
}

func (s *Store) unusable(cause error) error {
	if OutOfRoom(cause.Error()) {
		return fmt.Errorf("the disk is full (%w); make room for %s, as with `reins sessions prune`, and try again", cause, s.dir)
	}
	return fmt.Errorf("cannot use %s: %w; check its permissions and the disk, or move it aside to start afresh", s.path(), cause)
}

// OutOfRoom reports whether a message tells of a full disk or a spent quota. It takes text, as that is all that bbolt passes on.
func OutOfRoom(message string) bool {
	causes := []string{"no space left on device", "quota exceeded", "file too large", "not enough space on the disk"}
	return slices.ContainsFunc(causes, func(cause string) bool { return strings.Contains(message, cause) })
}
