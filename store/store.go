// Package store keeps sessions in one bbolt file that any number of processes share.
//
// bbolt locks its whole file, so a Store opens it for each transaction and closes it again.
// A folder holds:
//
//	reins.db          the journals, their summary rows and blobs
//	reins.lock        held for the length of a transaction
//	locks/ID.lock     held by the process that runs session ID's task
//
// Only the owner can read them. Lock files are never deleted: that could give one lock two holders.
package store

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"time"

	bolt "go.etcd.io/bbolt"
)

// formatVersion rises when an older reins could no longer use the file safely.
const formatVersion = 1

const (
	ownerOnlyFile   = 0o600
	ownerOnlyFolder = 0o700
)

var (
	metaBucket     = []byte("meta")     // "version"
	journalsBucket = []byte("journals") // a bucket for each session: sequence number → record
	blobsBucket    = []byte("blobs")    // a bucket for each SHA-256: "data" → a large event body
	sessionsBucket = []byte("sessions") // session ID → its latest task's summary
	tasksBucket    = []byte("tasks")    // time of the last event, task ID → summary
	notesBucket    = []byte("notes")    // what has been learnt of servers and models
	versionKey     = []byte("version")
	blobKey        = []byte("data")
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
func (s *Store) view(read func(*bolt.Tx) error) error {
	if info, err := os.Stat(s.path()); errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0 {
		return nil
	}
	return s.use(true, func(db *bolt.DB) error {
		return db.View(func(tx *bolt.Tx) error {
			if tx.Bucket(metaBucket) == nil {
				return nil
			}
			if err := s.checkVersion(tx); err != nil {
				return err
			}
			return read(tx)
		})
	})
}

// update changes the database. When it returns nil, the change is on disk.
func (s *Store) update(write func(*bolt.Tx) error) error {
	return s.use(false, func(db *bolt.DB) error {
		return db.Update(func(tx *bolt.Tx) error {
			if tx.Bucket(metaBucket) == nil {
				if err := layOut(tx); err != nil {
					return err
				}
			}
			if err := s.checkVersion(tx); err != nil {
				return err
			}
			return write(tx)
		})
	})
}

func (s *Store) use(readOnly bool, transact func(*bolt.DB) error) (err error) {
	turn, err := s.awaitTurn(readOnly)
	if err != nil {
		return err
	}
	defer turn.Close()
	defer func() {
		if fault := recover(); fault != nil { // how bbolt reports a damaged page
			err = s.unusable(fmt.Errorf("%v", fault))
		}
	}()
	db, err := bolt.Open(s.path(), ownerOnlyFile, &bolt.Options{ReadOnly: readOnly, Timeout: s.patience})
	if err != nil {
		return s.unusable(err)
	}
	defer db.Close()
	return transact(db)
}

func (s *Store) unusable(cause error) error {
	return fmt.Errorf("cannot use %s: %w; check its permissions and the disk, or move it aside to start afresh", s.path(), cause)
}

func layOut(tx *bolt.Tx) error {
	for _, name := range [][]byte{metaBucket, journalsBucket, blobsBucket, sessionsBucket, tasksBucket, notesBucket} {
		if _, err := tx.CreateBucket(name); err != nil {
			return err
		}
	}
	return tx.Bucket(metaBucket).Put(versionKey, []byte(strconv.Itoa(formatVersion)))
}

func (s *Store) checkVersion(tx *bolt.Tx) error {
	version, err := strconv.Atoi(string(tx.Bucket(metaBucket).Get(versionKey)))
	if err != nil {
		return s.unusable(errors.New("it has no format version"))
	}
	if version > formatVersion {
		return fmt.Errorf("%s was written by a newer reins (format %d; this one reads up to %d): upgrade reins, or set REINS_HOME to another folder",
			s.path(), version, formatVersion)
	}
	return nil
}
