package database

import (
	"bytes"
	"encoding/binary"
	"errors"
	"iter"

	bolt "go.etcd.io/bbolt"
)

// NumberSize is the length of a NumberKey.
const NumberSize = 8

// NumberKey returns a key that sorts as the number does.
func NumberKey(n uint64) []byte {
	return binary.BigEndian.AppendUint64(make([]byte, 0, NumberSize), n)
}

// Cursor must be used in place of bbolt's Cursor and ForEach, which can loop on a damaged page until memory runs out.
// It reports damage as bbolt does, by a panic that View and Update catch.
func Cursor(bucket *bolt.Bucket) *bolt.Cursor {
	checkBucket(bucket)
	return bucket.Cursor()
}

// Forward yields a bucket's keys and values in order, from the first key that is not less than from.
func Forward(bucket *bolt.Bucket, from []byte) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		cursor := Cursor(bucket)
		for key, value := cursor.Seek(from); key != nil; key, value = cursor.Next() {
			if !yield(key, value) {
				return
			}
		}
	}
}

// Backward yields a bucket's keys and values, the last first.
func Backward(bucket *bolt.Bucket) iter.Seq2[[]byte, []byte] {
	return func(yield func(key, value []byte) bool) {
		cursor := Cursor(bucket)
		for key, value := cursor.Last(); key != nil; key, value = cursor.Prev() {
			if !yield(key, value) {
				return
			}
		}
	}
}

// Keys returns copies of the keys that Forward yields, for a loop that changes the bucket.
func Keys(bucket *bolt.Bucket, from []byte) (keys [][]byte) {
	for key := range Forward(bucket, from) {
		keys = append(keys, bytes.Clone(key))
	}
	return keys
}

// DeleteBucket is bbolt's, with the check that Cursor makes: bbolt iterates over the bucket to delete it.
func DeleteBucket(parent *bolt.Bucket, name []byte) error {
	if bucket := parent.Bucket(name); bucket != nil {
		checkBucket(bucket)
	}
	return parent.DeleteBucket(name)
}

// checkBucket panics unless a cursor on the bucket would come to an end. It returns the bucket's pages.
func checkBucket(bucket *bolt.Bucket) []uint64 {
	root := uint64(bucket.Root())
	if root == 0 { // a small bucket lies inside its parent's page
		bucket.Get(nil) // a lookup checks the page's type, which a cursor does not
		return nil
	}
	file, err := openPages(bucket.Tx().DB().Path())
	if err != nil {
		panic(err)
	}
	defer file.Close()
	pages, err := file.tree(root)
	if err != nil {
		panic(err)
	}
	return pages
}

// CheckOrderAround returns ErrDamaged unless a key can be found, among a page's worth of neighbours that are in order.
// bbolt adds a key to a page of garbled ones without complaint, and may never find it again.
func CheckOrderAround(bucket *bolt.Bucket, key []byte) error {
	const neighbours = 100
	cursor := Cursor(bucket)
	for order, step := range map[int]func() ([]byte, []byte){-1: cursor.Prev, 1: cursor.Next} {
		last, _ := cursor.Seek(key)
		inOrder := bytes.Equal(last, key)
		for i := 0; inOrder && i < neighbours; i++ {
			next, _ := step()
			if next == nil {
				break
			}
			inOrder, last = bytes.Compare(next, last) == order, next
		}
		if !inOrder {
			return Damaged(errors.New("some keys are out of order"))
		}
	}
	return nil
}
