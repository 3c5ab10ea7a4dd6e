package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"

	"agent/reins/store/internal/database"
	"agent/reins/store/journal"
)

// commitLag is longer than an event waits for its commit.
const commitLag = time.Minute

// Overview lists every unfinished session and the latest finished ones, for one goroutine that asks again and again.
// Only its first Read looks at all the sessions, and a later one decodes only what has changed.
type Overview struct {
	store    *Store
	finished int

	rows   []overviewRow
	commit int       // the ID of the one that rows are from
	readAt time.Time // zero before the first Read
}

type overviewRow struct {
	journal.Summary
	stored []byte
}

// Overview returns one that lists up to a number of finished sessions. Those with only the user's own calls are left out.
func (s *Store) Overview(finished int) *Overview { return &Overview{store: s, finished: finished} }

// Read returns each listed session's latest task, the most recently active first.
func (o *Overview) Read() (tasks []journal.Summary, err error) {
	err = o.store.db.View(func(tx *bolt.Tx) error {
		if o.readAt.IsZero() || tx.ID() != o.commit {
			rows, err := o.list(tx)
			if err != nil {
				return err
			}
			o.rows, o.commit = rows, tx.ID()
		}
		o.readAt, tasks = time.Now(), make([]journal.Summary, len(o.rows))
		for i, row := range o.rows { // a process that dies commits nothing
			if tasks[i], err = o.store.owners.standing(row.Summary); err != nil {
				return err
			}
		}
		return nil
	})
	return tasks, err
}

func (o *Overview) list(tx *bolt.Tx) (rows []overviewRow, err error) {
	sessions, room := tx.Bucket(sessionsBucket), o.finished
	unmet := make(map[string]overviewRow, len(o.rows))
	for _, row := range o.rows {
		unmet[row.Session] = row
	}
	add := func(session []byte) error {
		row, stored := unmet[string(session)], sessions.Get(session)
		delete(unmet, string(session))
		if hasEnded(stored) && (room == 0 || bytes.Contains(stored, []byte(`"calls_only":true`))) {
			return nil
		}
		if stored == nil {
			return database.Damaged(errors.New("it lists a session that it lacks"))
		}
		if !bytes.Equal(stored, row.stored) {
			row = overviewRow{stored: slices.Clone(stored)}
			if err := json.Unmarshal(stored, &row.Summary); err != nil {
				return database.Damaged(err)
			}
		}
		switch {
		case row.State.Unfinished():
			rows = append(rows, row)
		case row.Task != "" && room > 0: // a new fork has no task
			rows, room = append(rows, row), room-1
		}
		return nil
	}

	seen := timeKey(o.readAt.Add(-commitLag))
	for key := range database.Backward(tx.Bucket(recentBucket)) {
		if room == 0 && !o.readAt.IsZero() && bytes.Compare(key, seen) < 0 {
			break
		}
		if err := add(key[min(len(key), database.NumberSize):]); err != nil {
			return nil, err
		}
	}
	for _, row := range o.rows { // an older session can be unfinished only if it was so before
		if _, isOlder := unmet[row.Session]; isOlder && sessions.Get([]byte(row.Session)) != nil {
			if err := add([]byte(row.Session)); err != nil {
				return nil, err
			}
		}
	}
	return rows, nil
}

// hasEnded spares decoding a stored summary. A title cannot pass for its state, since JSON escapes the quotes in a text.
func hasEnded(stored []byte) bool {
	_, rest, _ := bytes.Cut(stored, []byte(`"state":"`))
	state, _, found := bytes.Cut(rest, []byte(`"`))
	return found && !journal.State(state).Unfinished()
}
