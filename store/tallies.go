package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"time"

	bolt "go.etcd.io/bbolt"

	"agent/reins/store/journal"
)

// quarter is the span of a tally. Every time zone's midnight falls on one, so the reader may choose the zone.
const quarter = 15 * time.Minute

// Tally is what one model did in one session, in a quarter of an hour.
type Tally struct {
	Time      time.Time // the quarter's start
	Session   string
	Workspace string
	Model     string
	Tool      string // if set, the figures are those of its calls; the rest are under ""
	Figures
}

// Tallies returns the figures of the stored sessions, oldest first, without reading a journal.
// Both times are rounded down to a quarter of an hour; a zero time sets no bound.
func (s *Store) Tallies(from, until time.Time) (tallies []Tally, err error) {
	var end []byte
	if !until.IsZero() {
		end = quarterKey(until)
	}
	err = s.view(func(tx *bolt.Tx) error {
		cursor, names := cursorOn(tx.Bucket(talliesBucket)), names{}
		within := func(key []byte) bool { return key != nil && (end == nil || bytes.Compare(key, end) < 0) }
		count := 0
		for key, _ := cursor.Seek(quarterKey(from)); within(key); key, _ = cursor.Next() {
			count++
		}
		tallies = make([]Tally, 0, count)
		for key, value := cursor.Seek(quarterKey(from)); within(key); key, value = cursor.Next() {
			tally, err := names.decodeTally(key, value)
			if err != nil {
				return err
			}
			tallies = append(tallies, tally)
		}
		return nil
	})
	return tallies, err
}

// tallyMore counts events that have just been appended.
func tallyMore(tx *bolt.Tx, session string, events []journal.Event) error {
	known, err := readCounter(tx, session)
	if err != nil {
		return err
	}
	return putTallies(tx, session, known, events)
}

// tallyAll counts a journal that has no tallies. Its first events count elsewhere: as many as inherited, or up to its fork.
func tallyAll(tx *bolt.Tx, session string, events []journal.Event, inherited int) error {
	return putTallies(tx, session, counter{Inherited: max(min(inherited, len(events)), forkedAt(events))}, events)
}

// retally makes a session's tallies agree with its events. The old counter knows of a fork whose mark was cut off.
func retally(tx *bolt.Tx, session string, events []journal.Event) error {
	old, err := readCounter(tx, session)
	if err != nil {
		return err
	}
	if err := untally(tx, map[string]bool{session: true}); err != nil {
		return err
	}
	return tallyAll(tx, session, events, old.Inherited)
}

func forkedAt(events []journal.Event) (seq int) {
	for _, event := range events {
		if _, isFork := event.Body.(journal.Forked); isFork {
			seq = event.Seq
		}
	}
	return seq
}

func readCounter(tx *bolt.Tx, session string) (known counter, err error) {
	if value := tx.Bucket(countersBucket).Get([]byte(session)); value != nil {
		if err := json.Unmarshal(value, &known); err != nil {
			return known, damage(err)
		}
	}
	return known, nil
}

func putTallies(tx *bolt.Tx, session string, known counter, events []journal.Event) error {
	sums := map[string]Figures{}
	for _, event := range events {
		known.count(event, func(model, tool string, figures Figures) {
			if event.Seq > known.Inherited && figures != (Figures{}) {
				key := string(tallyKey(event.Time, session, model, tool))
				figures.Add(sums[key])
				sums[key] = figures
			}
		})
	}
	for key, figures := range sums {
		if err := addToTally(tx.Bucket(talliesBucket), []byte(key), known.Workspace, figures); err != nil {
			return err
		}
	}
	value, err := json.Marshal(known)
	if err != nil || bytes.Equal(value, tx.Bucket(countersBucket).Get([]byte(session))) { // which saves writing a page
		return err
	}
	return tx.Bucket(countersBucket).Put([]byte(session), value)
}

func addToTally(tallies *bolt.Bucket, key []byte, workspace string, figures Figures) error {
	if value := tallies.Get(key); value != nil {
		earlier, err := names{}.decodeTally(key, value)
		if err != nil {
			return err
		}
		figures.Add(earlier.Figures)
	}
	return tallies.Put(key, encodeTally(key, workspace, figures))
}

func untally(tx *bolt.Tx, sessions map[string]bool) (err error) {
	tallies := tx.Bucket(talliesBucket)
	for _, key := range keysOf(tallies, nil) {
		if session, _ := cutName(key[min(len(key), numberSize):]); sessions[string(session)] {
			if err := tallies.Delete(key); err != nil {
				return err
			}
		}
	}
	for session := range sessions {
		err = errors.Join(err, tx.Bucket(countersBucket).Delete([]byte(session)))
	}
	return err
}
