package database

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	bolt "go.etcd.io/bbolt"
)

// Compact rewrites the database without its free pages, which also wipes the deleted data in them.
// It does not use bolt.Compact, which can loop for ever on a damaged page.
func (d *DB) Compact() error {
	return d.withRepair(false, func() error {
		return d.rewrite(func(draft *draft) error {
			return d.withFile(true, func(db *bolt.DB) error {
				return db.View(func(tx *bolt.Tx) error {
					_, err := walk(tx, draft.put)
					return err
				})
			})
		})
	})
}

// repair replaces a damaged database with what can be read of it, and keeps the damaged file under another name.
// The caller holds the exclusive lock.
func (d *DB) repair(damage error) error {
	return d.rewrite(func(draft *draft) error {
		err := d.salvage(draft)
		lost := errors.Is(err, ErrDamaged)
		if err != nil && !lost {
			return err
		}
		if err := d.format.create(draft.tx); err != nil {
			return err
		}
		outcome, err := d.format.Rebuild(draft.tx, lost)
		if err != nil {
			return err
		}
		if err := errors.Join(draft.commit(), draft.db.Sync()); err != nil { // a full disk shows only now
			return err
		}
		kept := UniqueName(d.Path() + ".damaged")
		if os.Link(d.Path(), kept) != nil { // a link leaves no instant without a database
			if err := os.Rename(d.Path(), kept); err != nil {
				return err
			}
		}
		cause := strings.TrimPrefix(damage.Error(), ErrDamaged.Error()+": ")
		d.addNotice(fmt.Sprintf("The database was damaged (%s), so it was set aside as %s. %s", cause, kept, outcome))
		return nil
	})
}

// salvage copies the valid entries that bbolt can reach. It returns ErrDamaged if that may not be all of them.
func (d *DB) salvage(draft *draft) error {
	file, err := openPages(d.Path())
	if err != nil {
		return d.Explain(err)
	}
	file.Close()
	if !file.canOpen() {
		return ErrDamaged
	}
	err = d.viewDamaged(func(tx *bolt.Tx) (err error) {
		if catch(func() { err = d.checkFormat(tx) }) == nil && err != nil && !errors.Is(err, ErrDamaged) {
			return err // the format is newer, so only a newer reins may repair it
		}
		_, err = walk(tx, func(entry Entry) error {
			isEntry := func(name []byte) bool { return len(entry.Path) == 0 && slices.Equal(name, entry.Key) }
			switch {
			case isEntry(MetaBucket) || slices.ContainsFunc(d.format.Derived, isEntry):
				return errSkip
			case !d.format.IsValid(entry):
				return ErrDamaged
			}
			return draft.put(entry)
		})
		return err
	})
	if err == nil && len(file.metas) < metaPages { // the lost one may have been the last commit's
		return ErrDamaged
	}
	return err
}

// verify reads the whole database, and returns ErrDamaged if any of it is unreadable. The caller holds the lock.
func (d *DB) verify() error {
	free, err := d.freePages()
	if err != nil {
		return err
	}
	return d.viewDamaged(func(tx *bolt.Tx) error {
		used, err := walk(tx, func(Entry) error { return nil })
		if err == nil && slices.ContainsFunc(free, func(id uint64) bool { return used[id] }) {
			return Damaged(errors.New("its list of free pages is wrong"))
		}
		return err
	})
}

// viewDamaged runs a read-only transaction with none of View's checks. bbolt does not read the list of free pages for one.
func (d *DB) viewDamaged(read func(*bolt.Tx) error) error {
	db, err := d.open(true)
	if err != nil {
		return err
	}
	defer db.Close()
	return db.View(read)
}

// rewrite fills a new database and renames it over the old one, so that a kill leaves one or the other.
// The caller holds the exclusive lock.
func (d *DB) rewrite(fill func(*draft) error) error {
	_ = os.Remove(d.draftPath()) // left by a killed process
	defer os.Remove(d.draftPath())
	db, err := bolt.Open(d.draftPath(), FileMode, &bolt.Options{NoSync: true, NoGrowSync: true})
	if err != nil {
		return err
	}
	draft := &draft{db: db}
	defer draft.close()
	if draft.tx, err = db.Begin(true); err != nil {
		return err
	}
	if err := fill(draft); err != nil {
		return err
	}
	for range metaPages { // bbolt falls back on the commit before the last, so that one must hold everything too
		if err := draft.commit(); err != nil {
			return err
		}
	}
	if err := errors.Join(db.Sync(), draft.close()); err != nil {
		return err
	}
	if err := os.Rename(d.draftPath(), d.Path()); err != nil {
		return err
	}
	if dir, err := os.Open(d.dir); err == nil {
		_ = dir.Sync() // not every system can
		dir.Close()
	}
	return nil
}

func (d *DB) draftPath() string {
	return d.Path() + ".draft"
}

// isBeingRewritten reports whether a compaction or a repair is making progress. On a large file it may outlast the lock's timeout.
func (d *DB) isBeingRewritten() bool {
	info, err := os.Stat(d.draftPath())
	return err == nil && time.Since(info.ModTime()) < d.lockTimeout
}

// maxBatch is how many bytes a draft holds in memory before it commits.
const maxBatch = 16 << 20

// draft is a new database that is being filled.
type draft struct {
	db      *bolt.DB
	tx      *bolt.Tx
	batched int // bytes
}

// put adds an entry whose bucket has been added. Only a damaged entry can have a key that bbolt refuses.
func (d *draft) put(entry Entry) error {
	bucket := d.tx.Cursor().Bucket()
	for _, name := range entry.Path {
		bucket = bucket.Bucket([]byte(name))
	}
	bucket.FillPercent = 1 // the keys come in order
	var err error
	if !entry.IsBucket {
		err = bucket.Put(entry.Key, entry.Value)
	} else if bucket, err = bucket.CreateBucket(entry.Key); err == nil {
		err = bucket.SetSequence(entry.sequence)
	}
	if err != nil {
		return Damaged(err)
	}
	if d.batched += len(entry.Key) + len(entry.Value); d.batched > maxBatch {
		return d.commit()
	}
	return nil
}

// commit ends the transaction and begins the next.
func (d *draft) commit() (err error) {
	if err := d.tx.Commit(); err != nil {
		return err
	}
	d.batched = 0
	d.tx, err = d.db.Begin(true)
	return err
}

func (d *draft) close() error {
	if d.tx != nil {
		_ = d.tx.Rollback() // it may have ended already
	}
	return d.db.Close()
}

// UniqueName adds the time and a random part to a file's name.
func UniqueName(prefix string) string {
	return prefix + time.Now().Format("-20060102-150405-") + strings.ToLower(rand.Text()[:8])
}

// addNotice leaves a message in a file, since the process that repairs may have no user to tell.
func (d *DB) addNotice(text string) {
	path := filepath.Join(d.dir, "notice")
	earlier, _ := os.ReadFile(path)
	_ = os.WriteFile(path, fmt.Appendln(earlier, text), FileMode) // the repair matters more than its notice
}

// TakeNotice returns and clears the messages about repairs, or returns "".
func (d *DB) TakeNotice() string {
	path := filepath.Join(d.dir, "notice")
	text, err := os.ReadFile(path)
	if err != nil || os.Remove(path) != nil {
		return ""
	}
	return strings.TrimSpace(string(text))
}
