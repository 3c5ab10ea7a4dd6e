package store

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"time"

	bolt "go.etcd.io/bbolt"
)

// This file reads and expires the copies of files that format 1 kept in the database. None is added now.

// CopyLife is how long such a copy is kept, from the last time that a task needed it.
const CopyLife = 30 * 24 * time.Hour

// Copy returns the content with this SHA-256, in hex, or nil if none was kept or it has expired.
func (s *Store) Copy(hash string) (content []byte, err error) {
	sum, _ := hex.DecodeString(hash) // what is not a hash names no copy
	err = s.view(func(tx *bolt.Tx) error {
		content = bytes.Clone(getBlob(tx.Bucket(copiesBucket), copyKey, sum))
		return nil
	})
	return content, err
}

func expireDaily(tx *bolt.Tx, now time.Time) error {
	meta := tx.Bucket(metaBucket)
	if bytes.Compare(meta.Get(expiredKey), timeKey(now.Add(-24*time.Hour))) > 0 {
		return nil
	}
	_, err := expireCopies(tx, now)
	return errors.Join(err, meta.Put(expiredKey, timeKey(now)))
}

// expireCopies deletes the copies that no stored session has kept lately, and counts them.
func expireCopies(tx *bolt.Tx, now time.Time) (int, error) {
	kept, oldest, wanted := tx.Bucket(keptBucket), timeKey(now.Add(-CopyLife)), map[string]bool{}
	for _, key := range keysOf(kept, nil) {
		cut := max(0, len(key)-sha256.Size)
		if tx.Bucket(journalsBucket).Bucket(key[:cut]) != nil && bytes.Compare(kept.Get(key), oldest) > 0 {
			wanted[string(key[cut:])] = true
		} else if err := kept.Delete(key); err != nil {
			return 0, err
		}
	}
	return dropBlobs(tx.Bucket(copiesBucket), wanted)
}

func timeKey(at time.Time) []byte {
	return numberKey(uint64(at.UnixNano()))
}
