// Package store keeps sessions in one bbolt file that any number of processes share.
//
// bbolt locks its whole file, so a Store opens it for each transaction and closes it again.
// A folder holds:
//
//	reins.db            the journals, their summary rows and tallies, blobs, the audit and the memory
//	reins.lock          held for the length of a transaction
//	locks/ID.lock       held by the process that runs session ID's task
//	output/ID/          session ID's long outputs
//	snapshots/          the engine's copies of files
//	reins.db.damaged-*  a damaged database, set aside
//	tail-ID-*           the end of a journal that could not be read, set aside
//	reins.log*          the engine's log, its older half and its lock
//	notice              what the user has yet to be told of a repair
//
// Only the owner can read them. Lock files are never deleted: that could give one lock two holders.
package store

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"time"

	bolt "go.etcd.io/bbolt"
)

// formatVersion rises when an older reins could no longer use the file safely.
// Format 2 has the layout of 1, and new events for changes to files.
const formatVersion = 2

const (
	ownerOnlyFile   = 0o600
	ownerOnlyFolder = 0o700
)

var (
	metaBucket     = []byte("meta")     // "version", "expired"; its sequence counts the commits
	journalsBucket = []byte("journals") // a bucket for each session: sequence number → record
	blobsBucket    = []byte("blobs")    // a bucket for each SHA-256: "data" → a large event body
	copiesBucket   = []byte("copies")   // a bucket for each SHA-256: "copy" → a file's content, from format 1
	keptBucket     = []byte("kept")     // session ID, SHA-256 → when the session last kept that copy
	sessionsBucket = []byte("sessions") // session ID → its latest task's summary
	recentBucket   = []byte("recent")   // time of the last event, session ID → workspace
	tasksBucket    = []byte("tasks")    // time of the last event, task ID → summary
	talliesBucket  = []byte("tallies")  // quarter of an hour, session ID, model, tool → Figures
	countersBucket = []byte("counters") // session ID → counter
	auditBucket    = []byte("audit")    // sequence number → auditLine
	notesBucket    = []byte("notes")    // what has been learnt of servers and models
	versionKey     = []byte("version")
	expiredKey     = []byte("expired")
	blobKey        = []byte("data")
	copyKey        = []byte("copy")

	buckets = [][]byte{
		metaBucket, journalsBucket, blobsBucket, copiesBucket, keptBucket, sessionsBucket, recentBucket, tasksBucket,
		talliesBucket, countersBucket, auditBucket, notesBucket,
	}
)

// Store is the sessions in one folder. It holds nothing open, and is safe for concurrent use.
type Store struct {
	dir      string
	patience time.Duration // for a turn at the database
}

// Open returns the store in dir, making the folder if need be.
func Open(dir string) (*Store, error) {
	if err := os.MkdirAll(filepath.Join(dir, "locks"), ownerOnlyFolder); err != nil {
		return nil, fmt.Errorf("cannot make the data folder: %w; set REINS_HOME to a folder that you can write to", err)
	}
	return &Store{dir: dir, patience: 10 * time.Second}, nil
}

// OutputFolder is where a session's long outputs are kept. It may not exist yet.
func (s *Store) OutputFolder(session string) string {
	return filepath.Join(s.dir, "output", url.PathEscape(session))
}

func (s *Store) path() string {
	return filepath.Join(s.dir, "reins.db")
}

// view reads the database. If nothing was ever stored, it does not call read.
// If read meets damage it is called again, so it must start afresh each time.
func (s *Store) view(read func(*bolt.Tx) error) error {
	if s.isEmpty() {
		return nil
	}
	return s.use(true, func(db *bolt.DB) error {
		return db.View(func(tx *bolt.Tx) error {
			if isBlank(tx) {
				return nil
			}
			if err := s.checkLayout(tx); err != nil {
				return err
			}
			return read(tx)
		})
	})
}

// update changes the database. When it returns nil, the change is on disk. It may call write again, as view does.
func (s *Store) update(write func(*bolt.Tx) error) error {
	return s.use(false, func(db *bolt.DB) error {
		var refusal error
		err := db.Update(func(tx *bolt.Tx) error {
			refusal = s.change(tx, write)
			return refusal
		})
		if err != nil && refusal == nil {
			return s.unusable(err)
		}
		return err
	})
}

func (s *Store) change(tx *bolt.Tx, write func(*bolt.Tx) error) error {
	if isBlank(tx) {
		if err := layOut(tx); err != nil {
			return err
		}
	}
	if err := s.checkLayout(tx); err != nil {
		return err
	}
	if _, err := tx.Bucket(metaBucket).NextSequence(); err != nil {
		return err
	}
	if err := putVersion(tx); err != nil { // an older file is of this format from its first change on
		return err
	}
	return write(tx)
}

func isBlank(tx *bolt.Tx) bool {
	first, _ := tx.Cursor().First()
	return first == nil
}

func layOut(tx *bolt.Tx) error {
	for _, name := range buckets {
		if _, err := tx.CreateBucket(name); err != nil {
			return err
		}
	}
	return putVersion(tx)
}

func putVersion(tx *bolt.Tx) error {
	return tx.Bucket(metaBucket).Put(versionKey, []byte(strconv.Itoa(formatVersion)))
}

func (s *Store) checkLayout(tx *bolt.Tx) error {
	var version []byte
	if meta := tx.Bucket(metaBucket); meta != nil {
		version = meta.Get(versionKey)
	}
	if err := s.checkVersion(version); err != nil {
		return err
	}
	for _, name := range buckets {
		if tx.Bucket(name) == nil {
			return damage(fmt.Errorf("it has no table of %s", name))
		}
	}
	return nil
}

func (s *Store) checkVersion(text []byte) error {
	version, err := strconv.Atoi(string(text))
	if err != nil {
		return damage(errors.New("it has no format version"))
	}
	if version > formatVersion {
		return fmt.Errorf("%s was written by a newer reins (format %d; this one reads up to %d): upgrade reins, or set REINS_HOME to another folder",
			s.path(), version, formatVersion)
	}
	return nil
}
