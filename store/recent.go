package store

import (
	"bytes"
	"errors"

	bolt "go.etcd.io/bbolt"

	"agent/reins/store/journal"
)

// Sessions returns each session's latest task, the most recently active first.
func (s *Store) Sessions() ([]journal.Summary, error) {
	return s.Recent("", -1)
}

// Recent returns the first of those, from one workspace, or from all if that is "". Its cost is that of the rows that it returns.
func (s *Store) Recent(workspace string, limit int) ([]journal.Summary, error) {
	return s.recent(workspace, limit, func(journal.Summary) bool { return true })
}

// LastConversation returns the workspace's latest session that holds more than the user's own calls, or a zero Summary.
func (s *Store) LastConversation(workspace string) (journal.Summary, error) {
	rows, err := s.recent(workspace, 1, func(row journal.Summary) bool { return !row.CallsOnly })
	if len(rows) == 0 {
		return journal.Summary{}, err
	}
	return rows[0], err
}

// Session returns the latest task of the one session whose ID starts with prefix.
func (s *Store) Session(prefix string) (row journal.Summary, err error) {
	id, err := s.Find(prefix)
	if err != nil {
		return row, err
	}
	err = s.view(func(tx *bolt.Tx) error {
		value := tx.Bucket(sessionsBucket).Get([]byte(id))
		if value == nil { // another process has just removed it
			return ErrNoSession
		}
		row, err = s.readSummary(value)
		return err
	})
	return row, err
}

func (s *Store) recent(workspace string, limit int, wanted func(journal.Summary) bool) (rows []journal.Summary, err error) {
	err = s.view(func(tx *bolt.Tx) error {
		rows = nil
		cursor, sessions := cursorOn(tx.Bucket(recentBucket)), tx.Bucket(sessionsBucket)
		for key, value := cursor.Last(); key != nil && len(rows) != limit; key, value = cursor.Prev() {
			if workspace != "" && workspace != string(value) {
				continue
			}
			row, err := s.readSummary(sessions.Get(key[min(len(key), numberSize):]))
			if err != nil {
				return err
			}
			if !bytes.Equal(key, recentKey(row)) {
				return damage(errors.New("its sessions are out of order"))
			}
			if wanted(row) {
				rows = append(rows, row)
			}
		}
		return nil
	})
	return rows, err
}

func recentKey(row journal.Summary) []byte {
	return append(timeKey(row.Updated), row.Session...)
}
