package store

import (
	"errors"
	"os"
	"time"

	bolt "go.etcd.io/bbolt"
)

// largestBatch is how many bytes go into one commit of a draft.
const largestBatch = 16 << 20

func (s *Store) draftPath() string {
	return s.path() + ".draft"
}

// replace fills a new database and puts it in the old one's place in one step, so that a kill leaves one or the other.
// It needs a turn that is not shared.
func (s *Store) replace(fill func(draft *bolt.DB) error) error {
	_ = os.Remove(s.draftPath()) // a killed process's
	defer os.Remove(s.draftPath())
	draft, err := bolt.Open(s.draftPath(), ownerOnlyFile, &bolt.Options{NoSync: true, NoGrowSync: true})
	if err != nil {
		return err
	}
	defer draft.Close()
	if err := fill(draft); err != nil {
		return err
	}
	if err := errors.Join(draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Rename(s.draftPath(), s.path()); err != nil {
		return err
	}
	if dir, err := os.Open(s.dir); err == nil {
		_ = dir.Sync() // not every system can
		dir.Close()
	}
	return nil
}

// isBeingReplaced reports whether a prune or a repair is making headway, which on a large file is worth a longer wait.
func (s *Store) isBeingReplaced() bool {
	info, err := os.Stat(s.draftPath())
	return err == nil && time.Since(info.ModTime()) < s.patience
}
