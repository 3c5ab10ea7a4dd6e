package stats

import (
	"encoding/binary"
	"hash/crc32"
	"path/filepath"
	"slices"
	"testing"
	"time"

	bolt "go.etcd.io/bbolt"
)

// The sample of format 1 leaves most figures at zero, so it would not show two of them swapped.
func TestTheUpgradeKeepsEveryFigureOfFormat1(t *testing.T) {
	at := time.Unix(1767268800, 0)
	key, value := append(quarterKey(at), "\x01s\x01mshell"...), []byte("\x00\x00\x00\x00\x05/shop")
	for n := range int64(20) {
		value = binary.AppendVarint(value, n+1)
	}
	binary.BigEndian.PutUint32(value, crc32.ChecksumIEEE(slices.Concat(key, value[crc32.Size:])))
	want := []Row{{Time: at, Session: "s", Workspace: "/shop", Model: "m", Tool: "shell", Figures: Figures{
		Tasks: 1, Completed: 2, Failed: 3, Cancelled: 4, Rounds: 5, GuardStops: 6, Compactions: 7,
		Prompt: 8, Cached: 9, Completion: 10, Nanocost: 11, Timed: 12, FirstToken: 13, Written: 14, Writing: 15,
		Calls: 16, CallsOK: 17, CallsFailed: 18, Repairs: 19, Garbled: 20,
	}}}

	db, err := bolt.Open(filepath.Join(t.TempDir(), "db"), 0o600, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	var got []Row
	err = db.Update(func(tx *bolt.Tx) error {
		bucket, err := tx.CreateBucket(RecordsBucket)
		if err == nil {
			err = bucket.Put(key, value)
		}
		if err == nil {
			err = UpgradeFormat1(tx)
		}
		if err == nil {
			got, err = decodeRecord(tx.Bucket(RecordsBucket).Cursor().First())
		}
		return err
	})
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("%v\ngot  %+v\nwant %+v", err, got, want)
	}
}
