package store

import (
	"bytes"
	"crypto/sha256"

	bolt "go.etcd.io/bbolt"
)

// putBlob gives each blob a bucket of its own, so that a new neighbour never makes bbolt rewrite it.
func putBlob(blobs *bolt.Bucket, key, data []byte) ([]byte, error) {
	hash := sha256.Sum256(data)
	blob, err := blobs.CreateBucketIfNotExists(hash[:])
	if err != nil {
		return nil, err
	}
	if stored := blob.Get(key); stored != nil && bytes.Equal(stored, data) {
		return hash[:], nil
	}
	return hash[:], blob.Put(key, data)
}

// getBlob returns nil for a blob that is missing or damaged. The bytes last only as long as the transaction.
func getBlob(blobs *bolt.Bucket, key, hash []byte) []byte {
	if blob := blobs.Bucket(hash); blob != nil {
		data := blob.Get(key)
		if sum := sha256.Sum256(data); bytes.Equal(sum[:], hash) {
			return data
		}
	}
	return nil
}

// dropBlobs deletes those that are not wanted, and counts them.
func dropBlobs(blobs *bolt.Bucket, wanted map[string]bool) (dropped int, err error) {
	for _, hash := range keysOf(blobs, nil) {
		if !wanted[string(hash)] {
			if err := blobs.DeleteBucket(hash); err != nil {
				return dropped, err
			}
			dropped++
		}
	}
	return dropped, nil
}
