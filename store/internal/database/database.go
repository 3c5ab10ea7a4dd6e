// Package database is the bbolt file that all reins processes share.
//
// bbolt locks its whole file, so a DB opens it for each transaction and closes it again. A transaction that meets
// damage has the file repaired, and runs once more.
//
// Start at View and Update in this file. repair.go rewrites the file, walk.go reads what bbolt can still reach in it,
// cursor.go iterates safely, and pages.go has the checks that bbolt lacks.
package database

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"
	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
)

// FileMode lets only the owner read a file.
const FileMode = 0o600

// MetaBucket holds the format's version. Its other keys are the caller's.
var MetaBucket = []byte("meta")

var versionKey = []byte("version")

// ErrDamaged means that the file is not as it was written. A transaction that returns it starts a repair.
var ErrDamaged = errors.New("it is damaged")

// Damaged wraps a cause in ErrDamaged.
func Damaged(cause error) error {
	return fmt.Errorf("%w: %w", ErrDamaged, cause)
}

// Format is what a DB must know about the data in it.
type Format struct {
	Version int
	Buckets [][]byte // those that every file has, besides MetaBucket

	// Upgrade converts a file of an older version, in the first transaction that writes to it.
	Upgrade func(*bolt.Tx) error

	// A repair copies each entry that IsValid, except for the Derived buckets. It then calls Rebuild, which fills
	// those, and returns a sentence for the user. lost says that some entries may be missing.
	Derived [][]byte
	IsValid func(Entry) bool
	Rebuild func(tx *bolt.Tx, lost bool) (outcome string, err error)
}

// DB is the database in one folder. It holds nothing open, and is safe for concurrent use.
type DB struct {
	dir         string
	format      Format
	lockTimeout time.Duration
}

// New returns the database in dir. The file is made by the first Update.
func New(dir string, format Format) *DB {
	return &DB{dir: dir, format: format, lockTimeout: 10 * time.Second}
}

// Path is the database file's path.
func (d *DB) Path() string {
	return filepath.Join(d.dir, "reins.db")
}

// IsEmpty reports whether nothing was ever stored.
func (d *DB) IsEmpty() bool {
	info, err := os.Stat(d.Path())
	return errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0
}

// View runs a read-only transaction. If nothing was ever stored, it does not call read.
// After a repair it calls read again, so read must reset its results first.
func (d *DB) View(read func(*bolt.Tx) error) error {
	if d.IsEmpty() {
		return nil
	}
	return d.withRepair(true, func() error {
		return d.withFile(true, func(db *bolt.DB) error {
			return db.View(func(tx *bolt.Tx) error {
				if isBlank(tx) {
					return nil
				}
				if err := d.checkFormat(tx); err != nil {
					return err
				}
				return read(tx)
			})
		})
	})
}

// Update runs a transaction that writes. When it returns nil, the change is on disk. Like View, it may call write twice.
func (d *DB) Update(write func(*bolt.Tx) error) error {
	return d.withRepair(false, func() error {
		return d.withFile(false, func(db *bolt.DB) error {
			var writeErr error
			err := db.Update(func(tx *bolt.Tx) error {
				if writeErr = d.prepare(tx); writeErr == nil {
					writeErr = write(tx)
				}
				return writeErr
			})
			if err != nil && writeErr == nil { // the commit failed
				return d.Explain(err)
			}
			return err
		})
	})
}

// withRepair runs work under the lock. If work meets damage, it repairs the file and runs work again.
func (d *DB) withRepair(shared bool, work func() error) error {
	if err := d.withLock(shared, work); !errors.Is(err, ErrDamaged) {
		return err
	}
	return d.withLock(false, func() error {
		damage := work() // another process may have repaired it meanwhile
		if !errors.Is(damage, ErrDamaged) {
			return damage
		}
		if err := d.repair(damage); err != nil {
			return fmt.Errorf("cannot use %s: %w, and recovering it failed: %w", d.Path(), damage, err)
		}
		return work()
	})
}

func (d *DB) withLock(shared bool, work func() error) error {
	lock, err := d.lock(shared)
	if err != nil {
		return err
	}
	defer lock.Close()
	return work()
}

// lock waits in the kernel's queue. bbolt's own lock is polled every 50 ms, which can starve a writer.
func (d *DB) lock(shared bool) (io.Closer, error) {
	lock := flock.New(filepath.Join(d.dir, "reins.lock"), flock.SetPermissions(FileMode))
	acquire := lock.Lock
	if shared {
		acquire = lock.RLock
	}
	acquired, abandoned := make(chan error), make(chan struct{})
	go func() {
		select {
		case acquired <- acquire():
		case <-abandoned:
			lock.Close()
		}
	}()
	for {
		select {
		case err := <-acquired:
			if err != nil {
				return nil, d.Explain(err)
			}
			return lock, nil
		case <-time.After(d.lockTimeout):
			if !d.isBeingRewritten() {
				close(abandoned)
				return nil, fmt.Errorf("another process has held %s for %s; is a reins suspended? Resume or end it, then try again", lock.Path(), d.lockTimeout)
			}
		}
	}
}

// withFile opens the file for the length of use. The caller holds the lock.
func (d *DB) withFile(readOnly bool, use func(*bolt.DB) error) error {
	isNew := d.IsEmpty()
	if !isNew {
		if _, err := d.freePages(); err != nil {
			return err
		}
	}
	var err error
	panicked := catch(func() {
		var db *bolt.DB
		if db, err = d.open(readOnly); err != nil {
			if isNew {
				_ = os.Truncate(d.Path(), 0) // a full disk leaves half a header, which would look like damage
			}
			return
		}
		defer db.Close()
		err = use(db)
	})
	// bbolt reports a damaged page by a panic, or by refusing a key that it has just listed. A bug of ours looks the same.
	if panicked != nil || errors.Is(err, bolterrors.ErrBucketNotFound) || errors.Is(err, bolterrors.ErrIncompatibleValue) {
		return cmp.Or(d.verify(), d.Explain(cmp.Or(panicked, err)))
	}
	return err
}

func (d *DB) open(readOnly bool) (*bolt.DB, error) {
	db, err := bolt.Open(d.Path(), FileMode, &bolt.Options{ReadOnly: readOnly, Timeout: d.lockTimeout, NoStatistics: true})
	if err != nil {
		return nil, d.Explain(err)
	}
	return db, nil
}

// catch returns a panic as an error. That includes a memory fault, since a damaged page may point outside the mapped file.
func catch(f func()) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("%v", value)
		}
	}()
	f()
	return nil
}

// prepare makes a new or an older file one of the current format.
func (d *DB) prepare(tx *bolt.Tx) error {
	if isBlank(tx) {
		return d.format.create(tx)
	}
	if err := d.checkFormat(tx); err != nil || Version(tx) == d.format.Version {
		return err
	}
	if err := d.format.Upgrade(tx); err != nil {
		return err
	}
	return d.format.create(tx)
}

// create adds the buckets that are missing, and records the version.
func (f Format) create(tx *bolt.Tx) error {
	for _, name := range append([][]byte{MetaBucket}, f.Buckets...) {
		if _, err := tx.CreateBucketIfNotExists(name); err != nil {
			return err
		}
	}
	return tx.Bucket(MetaBucket).Put(versionKey, []byte(strconv.Itoa(f.Version)))
}

func isBlank(tx *bolt.Tx) bool {
	first, _ := tx.Cursor().Seek(nil) // unlike First, it checks the type of each page
	return first == nil
}

// Version returns the version of the file's format, or 0 if it has none.
func Version(tx *bolt.Tx) (version int) {
	if meta := tx.Bucket(MetaBucket); meta != nil {
		version, _ = strconv.Atoi(string(meta.Get(versionKey)))
	}
	return version
}

func (d *DB) checkFormat(tx *bolt.Tx) error {
	switch version := Version(tx); {
	case version <= 0:
		return Damaged(errors.New("it has no format version"))
	case version > d.format.Version:
		return fmt.Errorf("%s was written by a newer reins (format %d; this one reads up to %d): upgrade reins, or set REINS_HOME to another folder",
			d.Path(), version, d.format.Version)
	}
	for _, name := range d.format.Buckets {
		if tx.Bucket(name) == nil {
			return Damaged(fmt.Errorf("it has no table of %s", name))
		}
	}
	return nil
}

// Explain adds to an error from the disk what the user can do about it.
func (d *DB) Explain(cause error) error {
	if IsDiskFull(cause.Error()) {
		return fmt.Errorf("the disk is full (%w); make room for %s, as with `reins sessions prune`, and try again", cause, d.dir)
	}
	return fmt.Errorf("cannot use %s: %w; check its permissions and the disk, or move it aside to start afresh", d.Path(), cause)
}

// IsDiskFull reports whether an error's text tells of a full disk or a spent quota. bbolt passes on only the text.
func IsDiskFull(message string) bool {
	causes := []string{"no space left on device", "quota exceeded", "file too large", "not enough space on the disk"}
	return slices.ContainsFunc(causes, func(cause string) bool { return strings.Contains(message, cause) })
}
