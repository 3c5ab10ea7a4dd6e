package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	bolt "go.etcd.io/bbolt"

	"agent/reins/store/journal"
)

var (
	// ErrStale means that the journal is not as the appender last saw it.
	ErrStale = errors.New("the session has moved on in another process; reopen it")

	// ErrBadTail means that a journal cannot be read to its end. The events before the first bad one come with it.
	ErrBadTail = errors.New("the end of the session cannot be read")
)

const numberSize = 8

// Append adds events to a task's session, and stores its summary, their tallies and their audit, all or nothing.
// The first event's Seq must follow the journal's last.
func (s *Store) Append(task journal.Summary, events []journal.Event) error {
	return s.update(func(tx *bolt.Tx) error {
		if err := putEvents(tx, task.Session, events); err != nil {
			return err
		}
		return errors.Join(putSummary(tx, task), tallyMore(tx, task.Session, events), putAudit(tx, task, events), expireDaily(tx, task.Updated))
	})
}

// Events returns the session's events after the first skip, and whether a process owned it at that moment.
func (s *Store) Events(session string, skip int) (events []journal.Event, owned bool, err error) {
	var fault error
	err = s.view(func(tx *bolt.Tx) error {
		events, fault = readJournal(tx, session, skip)
		owned, err = s.owned(session)
		return err
	})
	if err == nil && fault != nil {
		err = fmt.Errorf("%w: event %d: %w", ErrBadTail, skip+len(events)+1, fault)
	}
	return events, owned, err
}

func putEvents(tx *bolt.Tx, session string, events []journal.Event) error {
	entries, err := tx.Bucket(journalsBucket).CreateBucketIfNotExists([]byte(session))
	if err != nil {
		return err
	}
	entries.FillPercent = 1 // nothing is ever inserted
	for _, event := range events {
		if err := putEvent(entries, session, event); err != nil {
			return err
		}
	}
	return nil
}

func putEvent(entries *bolt.Bucket, session string, event journal.Event) error {
	seq, err := entries.NextSequence()
	if err != nil {
		return err
	}
	if seq != uint64(event.Seq) {
		return ErrStale
	}
	value, err := encodeEvent(entries.Tx(), session, event)
	if err != nil {
		return err
	}
	return entries.Put(numberKey(seq), value)
}

// readJournal stops at the first event that is missing or unreadable, and says what is wrong with it.
func readJournal(tx *bolt.Tx, session string, skip int) (events []journal.Event, fault error) {
	entries := tx.Bucket(journalsBucket).Bucket([]byte(session))
	if entries == nil {
		return nil, nil
	}
	cursor, seq, decoder := cursorOn(entries), skip+1, newDecoder(tx)
	if last, _ := cursor.Last(); entries.Sequence() > uint64(skip) && bytes.Equal(last, numberKey(entries.Sequence())) { // so the count is sound
		events = make([]journal.Event, 0, entries.Sequence()-uint64(skip))
	}
	for key, value := cursor.Seek(numberKey(uint64(seq))); key != nil || uint64(seq) <= entries.Sequence(); key, value = cursor.Next() {
		if len(value) == 0 || !bytes.Equal(key, numberKey(uint64(seq))) {
			return events, errors.New("it is missing")
		}
		event, err := decoder.event(seq, value)
		if err != nil {
			return events, err
		}
		events, seq = append(events, event), seq+1
	}
	return events, nil
}

func numberKey(n uint64) []byte {
	return binary.BigEndian.AppendUint64(make([]byte, 0, numberSize), n)
}
