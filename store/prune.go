package store

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"time"

	bolt "go.etcd.io/bbolt"

	"agent/reins/store/internal/pages"
	"agent/reins/store/journal"
)

// Pruned is what Prune did away with.
type Pruned struct {
	Sessions, Copies, Outputs int // Outputs counts sessions
	Bytes                     int64
}

// Remove deletes a session, with its tallies, copies and kept outputs. Its audit stays. It fails with ErrOwned if the session is running.
func (s *Store) Remove(session string) error {
	claim, err := s.Claim(session)
	if err != nil {
		return err
	}
	defer claim.Close()
	err = s.update(func(tx *bolt.Tx) error {
		_, err := removeSessions(tx, map[string]bool{session: true})
		return err
	})
	if err != nil {
		return err
	}
	return os.RemoveAll(s.OutputFolder(session))
}

// Prune deletes the sessions last active before a time, expired copies, blobs that nothing refers to and the outputs
// that no unfinished task may need, and then shrinks the file. It spares running sessions.
func (s *Store) Prune(before time.Time) (pruned Pruned, err error) {
	size := sizeOf(s.dir)
	defer func() { pruned.Bytes = max(0, size-sizeOf(s.dir)) }()
	// Outputs go first, since on a full disk the rest needs the room.
	if pruned.Outputs, err = s.pruneOutputs(before); err != nil || s.isEmpty() {
		return pruned, s.tooFullToPrune(err)
	}
	var old map[string]bool
	var copies int
	err = s.update(func(tx *bolt.Tx) error {
		if old, err = s.idleSince(tx, before); err == nil {
			copies, err = removeSessions(tx, old)
		}
		return err
	})
	if err != nil {
		return pruned, s.tooFullToPrune(err)
	}
	pruned.Sessions, pruned.Copies = len(old), copies
	if err = s.compact(); err != nil && OutOfRoom(err.Error()) {
		err = fmt.Errorf("the disk is too full to shrink %s, which takes room for a second copy of what it holds. "+
			"New sessions will use the space of removed ones: remove some with --older-than, or make room elsewhere and prune again", s.path())
	}
	return pruned, err
}

// tooFullToPrune replaces the usual advice for a full disk, which is to prune. News of damage is kept.
func (s *Store) tooFullToPrune(err error) error {
	if err == nil || !OutOfRoom(err.Error()) || errors.Is(err, pages.ErrDamaged) {
		return err
	}
	return fmt.Errorf("the disk is too full to remove anything from %s, as even that must be written down; "+
		"delete some other files on that disk, and try again", s.path())
}

func (s *Store) idleSince(tx *bolt.Tx, before time.Time) (map[string]bool, error) {
	idle := map[string]bool{}
	return idle, tx.Bucket(sessionsBucket).ForEach(func(_, value []byte) error {
		row, err := s.readSummary(value)
		if err != nil || !row.Updated.Before(before) {
			return err
		}
		owned, err := s.owned(row.Session)
		if !owned {
			idle[row.Session] = true
		}
		return err
	})
}

// removeSessions also deletes what no other session needs, and counts the copies among that.
func removeSessions(tx *bolt.Tx, sessions map[string]bool) (copies int, err error) {
	journals, wanted := tx.Bucket(journalsBucket), map[string]bool{}
	for _, session := range keysOf(journals, nil) {
		if sessions[string(session)] {
			err = journals.DeleteBucket(session)
		} else {
			err = journals.Bucket(session).ForEach(func(_, value []byte) error {
				wanted[string(blobOf(value))] = true
				return nil
			})
		}
		if err != nil {
			return 0, err
		}
	}
	if _, err := dropBlobs(tx.Bucket(blobsBucket), wanted); err != nil {
		return 0, err
	}
	if err := errors.Join(unlist(tx, sessions), untally(tx, sessions)); err != nil {
		return 0, err
	}
	return expireCopies(tx, time.Now())
}

func (s *Store) pruneOutputs(before time.Time) (removed int, err error) {
	sessions, err := s.Sessions()
	if err != nil {
		return 0, err
	}
	needed := map[string]bool{}
	for _, task := range sessions {
		needed[task.Session] = task.State == journal.Paused && task.Updated.After(before) && time.Since(task.Updated) < CopyLife
	}
	folders, _ := os.ReadDir(s.OutputFolder("")) // there may be none
	for _, folder := range folders {
		session, _ := url.PathUnescape(folder.Name())
		if owned, _ := s.owned(session); !owned && !needed[session] {
			err = errors.Join(err, os.RemoveAll(filepath.Join(s.OutputFolder(""), folder.Name())))
			removed++
		}
	}
	return removed, err
}

// compact rewrites the database without its free pages, which also wipes what was deleted from them.
func (s *Store) compact() error {
	return s.mending(false, func() error {
		return s.replace(func(draft *bolt.DB) error {
			return s.withDatabase(true, func(db *bolt.DB) error {
				if err := bolt.Compact(draft, db, largestBatch); err != nil {
					return cmp.Or(s.examine((*pages.File).Check), s.unusable(err))
				}
				return nil
			})
		})
	})
}

func sizeOf(dir string) (total int64) {
	_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, _ error) error { // files come and go meanwhile
		if info != nil && info.Mode().IsRegular() {
			total += info.Size()
		}
		return nil
	})
	return total
}
