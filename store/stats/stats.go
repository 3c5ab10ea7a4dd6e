// Package stats keeps running totals of what the models and the tools did, so that a report reads no journal.
//
// Each commit of events adds to one JSON record for its session and quarter of an hour. Start at Reader.Rows and Append.
// figures.go says what each event counts as, and format1.go reads the records of store format 1.
package stats

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"

	"agent/reins/store/internal/database"
	"agent/reins/store/journal"
)

// The buckets of the stats.
var (
	RecordsBucket  = []byte("tallies")  // quarter of an hour, session ID → record
	CountersBucket = []byte("counters") // session ID → counter
)

// quarter is the time that a record covers. Midnight in any time zone starts one, so a reader may choose the zone.
const quarter = 15 * time.Minute

// Row is what one model did with one tool, in one session and quarter of an hour.
type Row struct {
	Time      time.Time `json:"-"` // the quarter's start
	Session   string    `json:"-"`
	Workspace string    `json:"-"`
	Model     string    `json:"model"`
	Tool      string    `json:"tool,omitempty"` // "" for the figures that are not about a call
	Figures
}

// record is the rows of one session and quarter, as they are stored.
type record struct {
	Workspace string `json:"workspace"`
	Rows      []Row  `json:"rows"`
}

// Reader reads the stats.
type Reader struct {
	db *database.DB
}

// New returns the stats in a database. Outside the store, use Store.Stats.
func New(db *database.DB) Reader {
	return Reader{db}
}

// Rows returns the figures of the stored sessions, oldest first.
// Both times are rounded down to a quarter of an hour. A zero time sets no bound.
func (r Reader) Rows(from, until time.Time) (rows []Row, err error) {
	end := quarterKey(until)
	err = r.db.View(func(tx *bolt.Tx) error {
		decode := decodeRecord
		if database.Version(tx) == 1 {
			decode = decodeFormat1
		}
		var records [][]Row
		for key, value := range database.Forward(tx.Bucket(RecordsBucket), quarterKey(from)) {
			if !until.IsZero() && bytes.Compare(key, end) >= 0 {
				break
			}
			more, err := decode(key, value)
			if err != nil {
				return err
			}
			records = append(records, more)
		}
		rows = slices.Concat(records...)
		return nil
	})
	return rows, err
}

// Append counts a session's new events.
func Append(tx *bolt.Tx, session string, events []journal.Event) error {
	state, err := readCounter(tx, session)
	if err != nil {
		return err
	}
	return countEvents(tx, session, state, events)
}

// Count counts the whole journal of a session that has no records. What a fork inherited counts only in its parent.
func Count(tx *bolt.Tx, session string, events []journal.Event) error {
	old, err := readCounter(tx, session) // it knows of a fork even if damage took the Forked event
	if err != nil {
		return err
	}
	inherited := max(min(old.Inherited, len(events)), journal.ForkSeq(events))
	return countEvents(tx, session, counter{Inherited: inherited}, events)
}

// Recount replaces a session's records, after its journal was cut or restored.
func Recount(tx *bolt.Tx, session string, events []journal.Event) error {
	if err := deleteRecords(tx, map[string]bool{session: true}); err != nil {
		return err
	}
	return Count(tx, session, events)
}

// Delete removes the sessions' stats.
func Delete(tx *bolt.Tx, sessions map[string]bool) error {
	for session := range sessions {
		if err := tx.Bucket(CountersBucket).Delete([]byte(session)); err != nil {
			return err
		}
	}
	return deleteRecords(tx, sessions)
}

// IsValidCounter reports whether an entry of a damaged CountersBucket is worth keeping.
func IsValidCounter(entry database.Entry) bool {
	return json.Unmarshal(entry.Value, new(counter)) == nil
}

func readCounter(tx *bolt.Tx, session string) (state counter, err error) {
	if value := tx.Bucket(CountersBucket).Get([]byte(session)); value != nil {
		if err := json.Unmarshal(value, &state); err != nil {
			return state, database.Damaged(err)
		}
	}
	return state, nil
}

func countEvents(tx *bolt.Tx, session string, state counter, events []journal.Event) error {
	var rows []Row
	for _, event := range events {
		state.count(event, func(model, tool string, figures Figures) {
			if event.Seq > state.Inherited && figures != (Figures{}) {
				rows = append(rows, Row{event.Time, session, state.Workspace, model, tool, figures})
			}
		})
	}
	if err := addRows(tx.Bucket(RecordsBucket), rows); err != nil {
		return err
	}
	counters := tx.Bucket(CountersBucket)
	value, err := json.Marshal(state)
	if err != nil || bytes.Equal(value, counters.Get([]byte(session))) { // an unchanged counter need not dirty a page
		return err
	}
	return counters.Put([]byte(session), value)
}

// addRows adds each row to the stored one of its quarter, session, model and tool.
func addRows(bucket *bolt.Bucket, rows []Row) error {
	changed := map[string]*record{}
	var keys []string
	for _, row := range rows {
		key := string(quarterKey(row.Time)) + row.Session
		if changed[key] == nil {
			changed[key], keys = new(record), append(keys, key)
			if value := bucket.Get([]byte(key)); value != nil && json.Unmarshal(value, changed[key]) != nil {
				return database.Damaged(errBadRecord)
			}
		}
		changed[key].add(row)
	}
	for _, key := range keys {
		value, err := json.Marshal(changed[key])
		if err != nil {
			return err
		}
		if err := bucket.Put([]byte(key), value); err != nil {
			return err
		}
	}
	return nil
}

func (r *record) add(row Row) {
	r.Workspace = row.Workspace
	if i := slices.IndexFunc(r.Rows, func(old Row) bool { return old.Model == row.Model && old.Tool == row.Tool }); i >= 0 {
		r.Rows[i].Add(row.Figures)
	} else {
		r.Rows = append(r.Rows, row)
	}
}

func deleteRecords(tx *bolt.Tx, sessions map[string]bool) error {
	bucket := tx.Bucket(RecordsBucket)
	for _, key := range database.Keys(bucket, nil) {
		if sessions[string(key[min(len(key), database.NumberSize):])] {
			if err := bucket.Delete(key); err != nil {
				return err
			}
		}
	}
	return nil
}

var errBadRecord = errors.New("a row of its stats is damaged")

func decodeRecord(key, value []byte) ([]Row, error) {
	var stored record
	if len(key) < database.NumberSize || json.Unmarshal(value, &stored) != nil {
		return nil, database.Damaged(errBadRecord)
	}
	start, session := quarterOf(key), string(key[database.NumberSize:])
	for i := range stored.Rows {
		row := &stored.Rows[i]
		row.Time, row.Session, row.Workspace = start, session, stored.Workspace
	}
	return stored.Rows, nil
}

func quarterKey(at time.Time) []byte {
	return database.NumberKey(uint64(max(0, at.Truncate(quarter).Unix())))
}

func quarterOf(key []byte) time.Time {
	return time.Unix(int64(binary.BigEndian.Uint64(key)), 0)
}
