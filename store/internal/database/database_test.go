package database

import (
	"bytes"
	"os"
	"strings"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"
)

var testBucket = []byte("test")

func newDB(dir string) *DB {
	return New(dir, Format{
		Version: 1, Buckets: [][]byte{testBucket},
		IsValid: func(Entry) bool { return true },
		Rebuild: func(*bolt.Tx, bool) (string, error) { return "Rebuilt.", nil },
	})
}

func put(db *DB, value string) error {
	return db.Update(func(tx *bolt.Tx) error { return tx.Bucket(testBucket).Put([]byte("key"), []byte(value)) })
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAWaitForTheFileHasALimit(t *testing.T) {
	dir := t.TempDir()
	lock, err := newDB(dir).lock(false)
	must(t, err)
	hasty := newDB(dir)
	hasty.lockTimeout = 20 * time.Millisecond
	if err := put(hasty, "value"); err == nil || !strings.Contains(err.Error(), "reins.lock") {
		t.Errorf("got %v", err)
	}
	must(t, lock.Close())
	must(t, put(newDB(dir), "value")) // the abandoned wait has let go
}

func TestACursorOnAZeroedSmallBucketEnds(t *testing.T) {
	db := newDB(t.TempDir())
	must(t, put(db, "value"))
	file, err := os.ReadFile(db.Path())
	must(t, err)
	key := bytes.Index(file, []byte("keyvalue"))
	clear(file[key-headerSize-elementSize : key])
	must(t, os.WriteFile(db.Path(), file, FileMode))
	must(t, db.View(func(tx *bolt.Tx) error {
		for key := range Backward(tx.Bucket(testBucket)) {
			t.Errorf("found %q", key)
		}
		return nil
	}))
	if notice := db.TakeNotice(); !strings.Contains(notice, "Rebuilt.") {
		t.Errorf("told %q", notice)
	}
}
