package store

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	bolt "go.etcd.io/bbolt"

	"agent/reins/store/journal"
)

// ErrStale means that the journal has events that the appender has not seen.
var ErrStale = errors.New("the session has moved on in another process; reopen it")

const (
	eventVersion = 1
	blobSize     = 1024 // a body this large is stored once, by its hash
)

// record is an event as it is stored.
type record struct {
	Version int             `json:"v"`
	Kind    string          `json:"type"`
	Time    time.Time       `json:"time"`
	Task    string          `json:"task,omitempty"`
	Round   int             `json:"round,omitempty"`
	Call    string          `json:"call,omitempty"`
	Body    json.RawMessage `json:"body,omitempty"`
	Blob    []byte          `json:"blob,omitempty"` // in place of Body
}

// Append adds events to a task's session and stores its summary, all or nothing.
// The first event's Seq must follow the journal's last.
func (s *Store) Append(task journal.Summary, events []journal.Event) error {
	return s.update(func(tx *bolt.Tx) error {
		entries, err := tx.Bucket(journalsBucket).CreateBucketIfNotExists([]byte(task.Session))
		if err != nil {
			return err
		}
		entries.FillPercent = 1 // nothing is ever inserted
		for _, event := range events {
			if err := putEvent(entries, event); err != nil {
				return err
			}
		}
		return putSummary(tx, task)
	})
}

// Events returns the session's events after the first skip, and whether a process owned it at that moment.
func (s *Store) Events(session string, skip int) (events []journal.Event, owned bool, err error) {
	err = s.view(func(tx *bolt.Tx) error {
		entries := tx.Bucket(journalsBucket).Bucket([]byte(session))
		if entries == nil {
			return nil
		}
		cursor := entries.Cursor()
		for key, value := cursor.Seek(numberKey(uint64(skip + 1))); key != nil; key, value = cursor.Next() {
			event, err := readEvent(tx, key, value)
			if err != nil {
				return s.unusable(fmt.Errorf("event %d of session %s: %w", event.Seq, session, err))
			}
			events = append(events, event)
		}
		owned, err = s.owned(session)
		return err
	})
	return events, owned, err
}

func putEvent(entries *bolt.Bucket, event journal.Event) error {
	seq, err := entries.NextSequence()
	if err != nil {
		return err
	}
	if seq != uint64(event.Seq) {
		return ErrStale
	}
	stored := record{Version: eventVersion, Time: event.Time, Task: event.Task, Round: event.Round, Call: event.Call}
	if stored.Kind, stored.Body, err = journal.Encode(event.Body); err != nil {
		return err
	}
	if len(stored.Body) >= blobSize {
		if stored.Blob, err = putBlob(entries.Tx(), stored.Body); err != nil {
			return err
		}
		stored.Body = nil
	}
	value, err := json.Marshal(stored)
	if err != nil {
		return err
	}
	return entries.Put(numberKey(seq), value)
}

// putBlob gives each blob a bucket of its own, so that a new neighbour never makes bbolt rewrite it.
func putBlob(tx *bolt.Tx, data []byte) ([]byte, error) {
	hash, blobs := sha256.Sum256(data), tx.Bucket(blobsBucket)
	if blobs.Bucket(hash[:]) != nil {
		return hash[:], nil
	}
	blob, err := blobs.CreateBucket(hash[:])
	if err != nil {
		return nil, err
	}
	return hash[:], blob.Put(blobKey, data)
}

func readEvent(tx *bolt.Tx, key, value []byte) (journal.Event, error) {
	var stored record
	err := json.Unmarshal(value, &stored)
	event := journal.Event{
		Seq:  int(binary.BigEndian.Uint64(key)),
		Time: stored.Time, Task: stored.Task, Round: stored.Round, Call: stored.Call,
	}
	if err != nil || stored.Version > eventVersion {
		return event, err
	}
	if stored.Blob != nil {
		blob := tx.Bucket(blobsBucket).Bucket(stored.Blob)
		if blob == nil {
			return event, errors.New("its content is missing")
		}
		stored.Body = blob.Get(blobKey)
	}
	event.Body, err = journal.Decode(stored.Kind, stored.Body)
	return event, err
}

func numberKey(n uint64) []byte {
	return binary.BigEndian.AppendUint64(nil, n)
}
