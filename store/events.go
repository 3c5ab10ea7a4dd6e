package store

import (
	"bytes"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	bolt "go.etcd.io/bbolt"

	"agent/reins/store/audit"
	"agent/reins/store/internal/database"
	"agent/reins/store/journal"
	"agent/reins/store/stats"
)

var (
	// ErrStale means that the journal is not as the appender last saw it.
	ErrStale = errors.New("the session has moved on in another process; reopen it")

	// ErrBadTail means that a journal cannot be read to its end. The events before the first bad one come with it.
	ErrBadTail = errors.New("the end of the session cannot be read")
)

// Append adds events to a task's session, and stores its summary, their stats and their audit, all or nothing.
// The first event's Seq must follow the journal's last.
func (s *Store) Append(task journal.Summary, events []journal.Event) error {
	return s.db.Update(func(tx *bolt.Tx) error {
		if err := putEvents(tx, task.Session, events); err != nil {
			return err
		}
		return errors.Join(putSummary(tx, task), stats.Append(tx, task.Session, events), audit.Append(tx, task, events), expireCopiesDaily(tx, task.Updated))
	})
}

// Events returns the session's events after the first skip, and whether a process owned it at that moment.
func (s *Store) Events(session string, skip int) (events []journal.Event, owned bool, err error) {
	var readErr error
	err = s.db.View(func(tx *bolt.Tx) error {
		events, readErr = readJournal(tx, session, skip)
		owned, err = s.owners.isOwned(session)
		return err
	})
	if err == nil && readErr != nil {
		err = fmt.Errorf("%w: event %d: %w", ErrBadTail, skip+len(events)+1, readErr)
	}
	return events, owned, err
}

// Inherit stores the events that a fork takes from its parent. They add no audit and no stats, since the parent has those.
func (s *Store) Inherit(session string, events []journal.Event) error {
	return s.db.Update(func(tx *bolt.Tx) error {
		if err := putEvents(tx, session, events); err != nil {
			return err
		}
		_, err := putSummaries(tx, session, events)
		return errors.Join(err, stats.Count(tx, session, events))
	})
}

// SetTailAside moves all that follows a journal's last good event into a file, so that its owner can append again.
// It returns the file's path, or "" if nothing was left to move. Until that append, the journal still reads as having a bad tail.
func (s *Store) SetTailAside(session string) (path string, err error) {
	err = s.db.Update(func(tx *bolt.Tx) error {
		events, readErr := readJournal(tx, session, 0)
		if readErr == nil {
			return nil
		}
		entries := journalOf(tx, session)
		tail, err := cutAfter(entries, len(events))
		if len(tail) > 0 && err == nil {
			path = database.UniqueName(filepath.Join(s.dir, "tail-"+url.PathEscape(session)))
			err = writeDurably(path, tail)
		}
		if err != nil {
			return s.db.Explain(err)
		}
		return errors.Join(setLength(entries, len(events), true), replaceSummaries(tx, session, events), stats.Recount(tx, session, events))
	})
	return path, err
}

// Restore stores again the events that a journal has lost to damage. The caller owns the session, and passes all of its events.
func (s *Store) Restore(session string, events []journal.Event) error {
	return s.db.Update(func(tx *bolt.Tx) error {
		stored, _ := readJournal(tx, session, 0)
		n := len(stored)
		if n > len(events) || n > 0 && !stored[n-1].Time.Equal(events[n-1].Time) {
			return ErrStale
		}
		entries, err := tx.Bucket(journalsBucket).CreateBucketIfNotExists([]byte(session))
		if err != nil {
			return err
		}
		if _, err := cutAfter(entries, n); err != nil {
			return err
		}
		return errors.Join(setLength(entries, n, false), putEvents(tx, session, events[n:]), replaceSummaries(tx, session, events), stats.Recount(tx, session, events))
	})
}

// journalOf returns a session's bucket of events, or nil.
func journalOf(tx *bolt.Tx, session string) *bolt.Bucket {
	return tx.Bucket(journalsBucket).Bucket([]byte(session))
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
	return entries.Put(database.NumberKey(seq), value)
}

// readJournal stops at the first event that is missing or unreadable, and says what is wrong with it.
func readJournal(tx *bolt.Tx, session string, skip int) (events []journal.Event, readErr error) {
	entries := journalOf(tx, session)
	if entries == nil {
		return nil, nil
	}
	cursor, seq, decoder := database.Cursor(entries), skip+1, newDecoder(tx)
	if last, _ := cursor.Last(); entries.Sequence() > uint64(skip) && bytes.Equal(last, database.NumberKey(entries.Sequence())) { // else the count may be damaged, and huge
		events = make([]journal.Event, 0, entries.Sequence()-uint64(skip))
	}
	for key, value := cursor.Seek(database.NumberKey(uint64(seq))); key != nil || uint64(seq) <= entries.Sequence(); key, value = cursor.Next() {
		if len(value) == 0 || !bytes.Equal(key, database.NumberKey(uint64(seq))) {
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

// cutAfter deletes the records after the good ones. It returns them one to a line, each followed by its blob.
func cutAfter(entries *bolt.Bucket, good int) (tail []byte, err error) {
	for _, key := range database.Keys(entries, database.NumberKey(uint64(good+1))) {
		value := entries.Get(key)
		if len(value) > 0 {
			tail = fmt.Appendf(tail, "%s\n", value)
		}
		if body := getBlob(entries.Tx().Bucket(blobsBucket), blobKey, blobOf(value)); body != nil {
			tail = fmt.Appendf(tail, "%s\n", body)
		}
		if err := entries.Delete(key); err != nil {
			return nil, err
		}
	}
	return tail, nil
}

// setLength makes the next append follow the good events. If some were cut off, it leaves an empty record after them,
// so that the journal reads as having a bad tail until that append.
func setLength(entries *bolt.Bucket, good int, cut bool) error {
	if next := database.NumberKey(uint64(good + 1)); cut && entries.Get(next) == nil {
		if err := entries.Put(next, []byte{}); err != nil {
			return err
		}
	}
	return entries.SetSequence(uint64(good))
}

func writeDurably(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, database.FileMode)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Sync(), file.Close())
}
