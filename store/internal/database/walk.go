package database

import (
	"bytes"
	"errors"
	"slices"

	bolt "go.etcd.io/bbolt"
)

// Entry is a key and its value, or a bucket.
type Entry struct {
	Path       []string // the buckets that hold it, outermost first
	Key, Value []byte
	IsBucket   bool
	sequence   uint64 // a bucket's
}

// errSkip, from a visitor, leaves a bucket's content out of the walk.
var errSkip = errors.New("skip this bucket")

// walk visits every entry that bbolt can reach, a bucket before its content, and returns the pages of those buckets.
// It goes on past damage, also when visit returns ErrDamaged, and reports it at the end. It stands in for bbolt's
// Tx.Check, which runs in a goroutine of its own, where a memory fault would end the process.
func walk(tx *bolt.Tx, visit func(Entry) error) (pages map[uint64]bool, err error) {
	w := walker{visit: visit, pages: map[uint64]bool{}}
	if err = w.walkBucket(tx.Cursor().Bucket(), nil); err == nil && w.damaged {
		err = Damaged(errors.New("some pages are unreadable"))
	}
	return w.pages, err
}

type walker struct {
	visit   func(Entry) error
	pages   map[uint64]bool
	damaged bool
}

func (w *walker) walkBucket(bucket *bolt.Bucket, path []string) error {
	if !w.try(func() bool { return w.enter(bucket) }) {
		return nil
	}
	cursor := bucket.Cursor()
	var previous []byte
	for move, done := cursor.First, false; !done; move = cursor.Next { // after a panic, Next steps over the bad page
		entry := Entry{Path: path}
		var child *bolt.Bucket
		readable := w.try(func() (ok bool) {
			key, value := move()
			if done = key == nil; done {
				return true
			}
			child, ok = entry.read(bucket, key, value)
			return ok
		})
		if !readable || done {
			continue
		}
		w.try(func() bool { // an entry that a lookup would miss is still worth visiting
			found, _ := bucket.Cursor().Seek(entry.Key)
			return bytes.Equal(found, entry.Key) && bytes.Compare(previous, entry.Key) < 0
		})
		previous = entry.Key
		err := w.visit(entry)
		if err == nil && child != nil {
			err = w.walkBucket(child, append(slices.Clip(path), string(entry.Key)))
		}
		if errors.Is(err, ErrDamaged) {
			w.damaged = true
		} else if err != nil && !errors.Is(err, errSkip) {
			return err
		}
	}
	return nil
}

// try runs a step that reads the file, and notes damage if the step fails or panics.
func (w *walker) try(step func() bool) (ok bool) {
	_ = catch(func() { ok = step() })
	w.damaged = w.damaged || !ok
	return ok
}

// enter records a bucket's pages. It refuses a bucket that it has met before, which could otherwise hold itself.
func (w *walker) enter(bucket *bolt.Bucket) bool {
	if w.pages[uint64(bucket.Root())] {
		return false
	}
	for _, id := range checkBucket(bucket) {
		w.pages[id] = true
	}
	return true
}

// read copies what a cursor returned out of the mapped file, so that any fault happens here.
func (e *Entry) read(parent *bolt.Bucket, key, value []byte) (child *bolt.Bucket, ok bool) {
	if len(key) == 0 || len(key) > bolt.MaxKeySize || int64(len(value)) > parent.Tx().Size() {
		return nil, false
	}
	e.Key, e.Value = bytes.Clone(key), bytes.Clone(value)
	if value != nil {
		return nil, len(e.Path) > 0 // the top level holds only buckets
	}
	if child = parent.Bucket(key); child == nil {
		return nil, false
	}
	e.IsBucket, e.sequence = true, child.Sequence()
	return child, true
}
