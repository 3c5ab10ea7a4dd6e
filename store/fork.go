package store

import (
	"errors"

	bolt "go.etcd.io/bbolt"

	"agent/reins/store/journal"
)

// Inherit stores the start of a new session that was forked from another. The calls in it were made there, so it adds no audit and no tallies.
func (s *Store) Inherit(session string, events []journal.Event) error {
	return s.update(func(tx *bolt.Tx) error {
		if err := putEvents(tx, session, events); err != nil {
			return err
		}
		_, err := putSummaries(tx, session, events)
		return errors.Join(err, tallyAll(tx, session, events, 0))
	})
}
