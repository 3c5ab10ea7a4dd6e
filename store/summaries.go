package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	bolt "go.etcd.io/bbolt"

	"agent/reins/store/internal/database"
	"agent/reins/store/journal"
)

// ErrNoSession means that an ID names no session, or more than one.
var ErrNoSession = errors.New("no such session")

// Find returns the ID of the one session whose ID starts with prefix.
func (s *Store) Find(prefix string) (string, error) {
	const maxNamed = 5
	var found []string
	err := s.db.View(func(tx *bolt.Tx) error {
		found = nil
		for key := range database.Forward(tx.Bucket(sessionsBucket), []byte(prefix)) {
			if !bytes.HasPrefix(key, []byte(prefix)) || len(found) == maxNamed {
				break
			}
			found = append(found, string(key))
		}
		return nil
	})
	switch {
	case err != nil:
		return "", err
	case len(found) == 0 || prefix == "":
		return "", fmt.Errorf("%w: %q; `reins sessions` lists them", ErrNoSession, prefix)
	case len(found) > 1:
		return "", fmt.Errorf("%w: %q could be %s; give more of the ID", ErrNoSession, prefix, strings.Join(found, " or "))
	}
	return found[0], nil
}

// Session returns the latest task of the one session whose ID starts with prefix.
func (s *Store) Session(prefix string) (row journal.Summary, err error) {
	id, err := s.Find(prefix)
	if err != nil {
		return row, err
	}
	err = s.db.View(func(tx *bolt.Tx) error {
		value := tx.Bucket(sessionsBucket).Get([]byte(id))
		if value == nil { // another process has just removed it
			return ErrNoSession
		}
		row, err = readSummary(value, s.owners)
		return err
	})
	return row, err
}

// Sessions returns each session's latest task, the most recently active first.
func (s *Store) Sessions() ([]journal.Summary, error) {
	return s.Recent("", -1)
}

// Recent is like Sessions, for one workspace, or for all if that is "". It decodes only the rows that it returns.
func (s *Store) Recent(workspace string, limit int) ([]journal.Summary, error) {
	return s.recent(workspace, limit, func(journal.Summary) bool { return true })
}

// LastConversation returns the workspace's latest session that holds more than the user's own calls and is no sub-task, or a zero Summary.
func (s *Store) LastConversation(workspace string) (journal.Summary, error) {
	rows, err := s.recent(workspace, 1, func(row journal.Summary) bool { return !row.CallsOnly && row.Parent == "" })
	if len(rows) == 0 {
		return journal.Summary{}, err
	}
	return rows[0], err
}

func (s *Store) recent(workspace string, limit int, wanted func(journal.Summary) bool) (rows []journal.Summary, err error) {
	err = s.db.View(func(tx *bolt.Tx) error {
		rows = nil
		sessions := tx.Bucket(sessionsBucket)
		for key, value := range database.Backward(tx.Bucket(recentBucket)) {
			if len(rows) == limit {
				break
			}
			if workspace != "" && workspace != string(value) {
				continue
			}
			row, err := readSummary(sessions.Get(key[min(len(key), database.NumberSize):]), s.owners)
			if err != nil {
				return err
			}
			if !bytes.Equal(key, recentKey(row)) {
				return database.Damaged(errors.New("its sessions are out of order"))
			}
			if wanted(row) {
				rows = append(rows, row)
			}
		}
		return nil
	})
	return rows, err
}

// Tasks returns up to limit tasks, the most recently active first.
func (s *Store) Tasks(limit int) (rows []journal.Summary, err error) {
	err = s.db.View(func(tx *bolt.Tx) error {
		rows = nil
		for _, value := range database.Backward(tx.Bucket(tasksBucket)) {
			if len(rows) >= limit {
				break
			}
			row, err := readSummary(value, s.owners)
			if err != nil {
				return err
			}
			rows = append(rows, row)
		}
		return nil
	})
	return rows, err
}

// readSummary decodes a row. An active task that no process owns reads as interrupted.
func readSummary(value []byte, owners sessionLocks) (journal.Summary, error) {
	var row journal.Summary
	if err := json.Unmarshal(value, &row); err != nil {
		return row, database.Damaged(err)
	}
	return owners.standing(row)
}

// standing returns a stored row as it stands now. Like isOwned, it is called inside a transaction.
func (l sessionLocks) standing(row journal.Summary) (journal.Summary, error) {
	if !row.State.Active() {
		return row, nil
	}
	owned, err := l.isOwned(row.Session)
	if !owned {
		row = row.Unowned()
	}
	return row, err
}

// putSummary stores a session's row, and its task's. A new fork has no task yet.
func putSummary(tx *bolt.Tx, row journal.Summary) error {
	sessions, recent, tasks := tx.Bucket(sessionsBucket), tx.Bucket(recentBucket), tx.Bucket(tasksBucket)
	value, err := json.Marshal(row)
	if err != nil {
		return err
	}
	var last journal.Summary
	if json.Unmarshal(sessions.Get([]byte(row.Session)), &last) == nil {
		if err = recent.Delete(recentKey(last)); err == nil && last.Task == row.Task {
			err = tasks.Delete(taskKey(last))
		}
	}
	if err == nil && row.Task != "" {
		err = tasks.Put(taskKey(row), value)
	}
	return errors.Join(err, sessions.Put([]byte(row.Session), value), recent.Put(recentKey(row), []byte(row.Workspace)))
}

// putSummaries stores the summary of each task in a journal, except those that a fork inherited, and returns the last.
func putSummaries(tx *bolt.Tx, session string, events []journal.Event) (journal.Summary, error) {
	fork := journal.ForkSeq(events)
	state := journal.Session{Task: journal.Summary{Session: session}}
	for i, event := range events {
		state.Apply(event)
		if event.Seq >= fork && state.Task.State != "" && (i == len(events)-1 || events[i+1].Task != event.Task) {
			if err := putSummary(tx, state.Task); err != nil {
				return state.Task, err
			}
		}
	}
	return state.Task, nil
}

// replaceSummaries makes a session's summaries agree with its events. If those hold no task, the old rows stay,
// since they still name the workspace.
func replaceSummaries(tx *bolt.Tx, session string, events []journal.Event) error {
	if len(events) == 0 || events[len(events)-1].Task == "" {
		return nil
	}
	if err := deleteSummaries(tx, map[string]bool{session: true}); err != nil {
		return err
	}
	_, err := putSummaries(tx, session, events)
	return err
}

func deleteSummaries(tx *bolt.Tx, sessions map[string]bool) error {
	for _, rows := range []*bolt.Bucket{tx.Bucket(sessionsBucket), tx.Bucket(tasksBucket)} {
		for _, key := range database.Keys(rows, nil) {
			var row journal.Summary
			if err := json.Unmarshal(rows.Get(key), &row); err != nil {
				return database.Damaged(err)
			}
			if sessions[row.Session] {
				if err := errors.Join(rows.Delete(key), tx.Bucket(recentBucket).Delete(recentKey(row))); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func taskKey(row journal.Summary) []byte {
	return append(timeKey(row.Updated), row.Task...)
}

func recentKey(row journal.Summary) []byte {
	return append(timeKey(row.Updated), row.Session...)
}
