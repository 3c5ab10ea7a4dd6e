package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	bolt "go.etcd.io/bbolt"

	"agent/reins/store/journal"
)

// ErrNoSession means that an ID names no session, or more than one.
var ErrNoSession = errors.New("no such session")

// Tasks returns up to limit tasks, the most recently active first.
func (s *Store) Tasks(limit int) (rows []journal.Summary, err error) {
	err = s.view(func(tx *bolt.Tx) error {
		rows = nil
		cursor := cursorOn(tx.Bucket(tasksBucket))
		for key, value := cursor.Last(); key != nil && len(rows) < limit; key, value = cursor.Prev() {
			row, err := s.readSummary(value)
			if err != nil {
				return err
			}
			rows = append(rows, row)
		}
		return nil
	})
	return rows, err
}

// Find returns the ID of the one session whose ID starts with prefix.
func (s *Store) Find(prefix string) (string, error) {
	const mostToName = 5
	var found []string
	err := s.view(func(tx *bolt.Tx) error {
		found = nil
		cursor, start := cursorOn(tx.Bucket(sessionsBucket)), []byte(prefix)
		for key, _ := cursor.Seek(start); key != nil && bytes.HasPrefix(key, start) && len(found) < mostToName; key, _ = cursor.Next() {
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

func (s *Store) readSummary(value []byte) (journal.Summary, error) {
	var row journal.Summary
	if err := json.Unmarshal(value, &row); err != nil {
		return row, damage(err)
	}
	if !row.State.Active() {
		return row, nil
	}
	owned, err := s.owned(row.Session)
	if !owned {
		row = row.Unowned()
	}
	return row, err
}

// putSummary lists a session, and its task if it has one of its own: a new fork has none.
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

func taskKey(row journal.Summary) []byte {
	return append(timeKey(row.Updated), row.Task...)
}

// putSummaries stores the summary of each task in a journal, but for those that it inherited, and returns the last.
func putSummaries(tx *bolt.Tx, session string, events []journal.Event) (journal.Summary, error) {
	fork := forkedAt(events)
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

// relist makes a session's summaries agree with its events. If they hold no task, the old rows stay, to say where it worked.
func relist(tx *bolt.Tx, session string, events []journal.Event) error {
	if len(events) == 0 || events[len(events)-1].Task == "" {
		return nil
	}
	if err := unlist(tx, map[string]bool{session: true}); err != nil {
		return err
	}
	_, err := putSummaries(tx, session, events)
	return err
}

func unlist(tx *bolt.Tx, sessions map[string]bool) error {
	for _, rows := range []*bolt.Bucket{tx.Bucket(sessionsBucket), tx.Bucket(tasksBucket)} {
		for _, key := range keysOf(rows, nil) {
			var row journal.Summary
			err := json.Unmarshal(rows.Get(key), &row)
			if err != nil {
				return damage(err)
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
