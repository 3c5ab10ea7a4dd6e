package store

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	bolt "go.etcd.io/bbolt"

	"agent/reins/store/journal"
)

// SetTailAside moves all that follows a journal's last good event into a file, so that its owner can append again.
// It returns the file's path, or "" if nothing was left to move. Until that append, the journal still reads as having a bad tail.
func (s *Store) SetTailAside(session string) (path string, err error) {
	err = s.update(func(tx *bolt.Tx) error {
		events, fault := readJournal(tx, session, 0)
		if fault == nil {
			return nil
		}
		entries := tx.Bucket(journalsBucket).Bucket([]byte(session))
		tail, err := cutAfter(entries, len(events))
		if len(tail) > 0 && err == nil {
			path = uniqueName(filepath.Join(s.dir, "tail-"+url.PathEscape(session)))
			err = writeDurably(path, tail)
		}
		if err != nil {
			return s.unusable(err)
		}
		return errors.Join(endAt(entries, len(events), true), relist(tx, session, events), retally(tx, session, events))
	})
	return path, err
}

// Restore gives a journal back the events that it has lost, from an owner that still has them all.
func (s *Store) Restore(session string, events []journal.Event) error {
	return s.update(func(tx *bolt.Tx) error {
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
		return errors.Join(endAt(entries, n, false), putEvents(tx, session, events[n:]), relist(tx, session, events), retally(tx, session, events))
	})
}

// cutAfter deletes the later records, and returns them a line each. A record's blob follows it.
func cutAfter(entries *bolt.Bucket, good int) (tail []byte, err error) {
	for _, key := range keysOf(entries, numberKey(uint64(good+1))) {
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

// endAt has the next append follow the good events. If some were cut off, an empty record says so until then.
func endAt(entries *bolt.Bucket, good int, cut bool) error {
	if next := numberKey(uint64(good + 1)); cut && entries.Get(next) == nil {
		if err := entries.Put(next, []byte{}); err != nil {
			return err
		}
	}
	return entries.SetSequence(uint64(good))
}

func writeDurably(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, ownerOnlyFile)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Sync(), file.Close())
}
