package store

import (
	"bytes"
	"errors"

	bolt "go.etcd.io/bbolt"

	"agent/reins/store/internal/pages"
)

// cursorOn is the way to make a cursor. bbolt's own steps onto whatever a branch names, and a zeroed one
// can send it in a circle until memory runs out. Damage is a panic here, as in bbolt: see withDatabase.
func cursorOn(bucket *bolt.Bucket) *bolt.Cursor {
	if root := uint64(bucket.Root()); root != 0 { // else it is small, and has no page of its own
		file, err := pages.Open(bucket.Tx().DB().Path())
		if err == nil {
			err = errors.Join(file.CheckBranches(root), file.Close())
		}
		if err != nil {
			panic(err)
		}
	}
	return bucket.Cursor()
}

// keysOf returns the keys from one on, in a form that outlasts changes to the bucket.
func keysOf(bucket *bolt.Bucket, from []byte) (keys [][]byte) {
	cursor := cursorOn(bucket)
	for key, _ := cursor.Seek(from); key != nil; key, _ = cursor.Next() {
		keys = append(keys, bytes.Clone(key))
	}
	return keys
}
