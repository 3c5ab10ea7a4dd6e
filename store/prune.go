package store

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"time"

	bolt "go.etcd.io/bbolt"

	"agent/reins/store/internal/database"
	"agent/reins/store/journal"
	"agent/reins/store/stats"
)

// Pruned counts what Prune deleted.
type Pruned struct {
	Sessions, Copies, Outputs int // Outputs counts sessions
	Bytes                     int64
}

// Remove deletes a session, with its stats, copies and kept outputs. Its audit stays. It fails with ErrOwned if the session is running.
func (s *Store) Remove(session string) error {
	claim, err := s.Claim(session)
	if err != nil {
		return err
	}
	defer claim.Close()
	err = s.db.Update(func(tx *bolt.Tx) error {
		_, err := deleteSessions(tx, map[string]bool{session: true})
		return err
	})
	if err != nil {
		return err
	}
	return os.RemoveAll(s.OutputFolder(session))
}

// Prune deletes the sessions last active before a time, expired copies, blobs that nothing refers to and the outputs
// that no unfinished task may need, and then shrinks the file. It spares running sessions.
func (s *Store) Prune(before time.Time) (pruned Pruned, err error) {
	size := sizeOf(s.dir)
	defer func() { pruned.Bytes = max(0, size-sizeOf(s.dir)) }()
	// Outputs go first, since on a full disk the rest needs the room.
	if pruned.Outputs, err = s.pruneOutputs(before); err != nil || s.db.IsEmpty() {
		return pruned, explainFullDisk(err, s.db.Path())
	}
	var old map[string]bool
	var copies int
	err = s.db.Update(func(tx *bolt.Tx) error {
		if old, err = idleSessions(tx, before, s.owners); err == nil {
			copies, err = deleteSessions(tx, old)
		}
		return err
	})
	if err != nil {
		return pruned, explainFullDisk(err, s.db.Path())
	}
	pruned.Sessions, pruned.Copies = len(old), copies
	if err = s.db.Compact(); err != nil && OutOfRoom(err.Error()) {
		err = fmt.Errorf("the disk is too full to shrink %s, which takes room for a second copy of what it holds. "+
			"New sessions will use the space of removed ones: remove some with --older-than, or make room elsewhere and prune again", s.db.Path())
	}
	return pruned, err
}

// explainFullDisk replaces the usual advice for a full disk, which is to prune. It leaves an error about damage as it is.
func explainFullDisk(err error, path string) error {
	if err == nil || !OutOfRoom(err.Error()) || errors.Is(err, database.ErrDamaged) {
		return err
	}
	return fmt.Errorf("the disk is too full to remove anything from %s, as even that must be written down; "+
		"delete some other files on that disk, and try again", path)
}

// idleSessions returns the sessions that were last active before a time, and that no process owns.
func idleSessions(tx *bolt.Tx, before time.Time, owners sessionLocks) (map[string]bool, error) {
	idle := map[string]bool{}
	for _, value := range database.Forward(tx.Bucket(sessionsBucket), nil) {
		row, err := readSummary(value, owners)
		if err != nil {
			return nil, err
		}
		if !row.Updated.Before(before) {
			continue
		}
		if owned, err := owners.isOwned(row.Session); err != nil {
			return nil, err
		} else if !owned {
			idle[row.Session] = true
		}
	}
	return idle, nil
}

// deleteSessions also deletes the blobs and the copies that no other session needs. It counts the copies.
func deleteSessions(tx *bolt.Tx, sessions map[string]bool) (copies int, err error) {
	journals, wanted := tx.Bucket(journalsBucket), map[string]bool{}
	for _, session := range database.Keys(journals, nil) {
		if sessions[string(session)] {
			if err := database.DeleteBucket(journals, session); err != nil {
				return 0, err
			}
			continue
		}
		for _, value := range database.Forward(journals.Bucket(session), nil) {
			wanted[string(blobOf(value))] = true
		}
	}
	if _, err := deleteBlobs(tx.Bucket(blobsBucket), wanted); err != nil {
		return 0, err
	}
	if err := errors.Join(deleteSummaries(tx, sessions), stats.Delete(tx, sessions)); err != nil {
		return 0, err
	}
	return expireCopies(tx, time.Now())
}

// pruneOutputs deletes the kept outputs of every session that is not running, or lately paused.
func (s *Store) pruneOutputs(before time.Time) (removed int, err error) {
	sessions, err := s.Sessions()
	if err != nil {
		return 0, err
	}
	needed := map[string]bool{}
	for _, task := range sessions {
		needed[task.Session] = task.State == journal.Paused && task.Updated.After(before) && time.Since(task.Updated) < copyLife
	}
	folders, _ := os.ReadDir(s.OutputFolder("")) // there may be none
	for _, folder := range folders {
		session, _ := url.PathUnescape(folder.Name())
		if owned, _ := s.owners.isOwned(session); !owned && !needed[session] {
			err = errors.Join(err, os.RemoveAll(filepath.Join(s.OutputFolder(""), folder.Name())))
			removed++
		}
	}
	return removed, err
}

func sizeOf(dir string) (total int64) {
	_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, _ error) error { // files come and go meanwhile
		if info != nil && info.Mode().IsRegular() {
			total += info.Size()
		}
		return nil
	})
	return total
}

// Format 1 kept copies of files in the database. They can still be read until they expire, but none is added.

// copyLife is how long such a copy is kept, from the last time that a task needed it.
const copyLife = 30 * 24 * time.Hour

// Copy returns format 1's copy of the content with this SHA-256, in hex, or nil if none was kept or it has expired.
func (s *Store) Copy(hash string) (content []byte, err error) {
	sum, _ := hex.DecodeString(hash) // a wrong hash finds no copy
	err = s.db.View(func(tx *bolt.Tx) error {
		content = bytes.Clone(getBlob(tx.Bucket(copiesBucket), copyKey, sum))
		return nil
	})
	return content, err
}

func expireCopiesDaily(tx *bolt.Tx, now time.Time) error {
	meta := tx.Bucket(database.MetaBucket)
	if bytes.Compare(meta.Get(expiredKey), timeKey(now.Add(-24*time.Hour))) > 0 {
		return nil
	}
	_, err := expireCopies(tx, now)
	return errors.Join(err, meta.Put(expiredKey, timeKey(now)))
}

// expireCopies deletes the copies that no stored session has needed lately, and counts them.
func expireCopies(tx *bolt.Tx, now time.Time) (int, error) {
	kept, oldest, wanted := tx.Bucket(keptBucket), timeKey(now.Add(-copyLife)), map[string]bool{}
	for _, key := range database.Keys(kept, nil) {
		cut := max(0, len(key)-sha256.Size)
		if journalOf(tx, string(key[:cut])) != nil && bytes.Compare(kept.Get(key), oldest) > 0 {
			wanted[string(key[cut:])] = true
		} else if err := kept.Delete(key); err != nil {
			return 0, err
		}
	}
	return deleteBlobs(tx.Bucket(copiesBucket), wanted)
}
