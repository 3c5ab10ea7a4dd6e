package store

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	bolt "go.etcd.io/bbolt"

	"agent/reins/store/internal/pages"
)

// salvage copies what can be read of a damaged file into a draft. The first value found for a key is the one kept.
type salvage struct {
	store   *Store
	draft   *bolt.DB
	tx      *bolt.Tx
	batched int // bytes
	err     error

	lost          [][]string        // the buckets that the last commit no longer holds whole
	sequences     map[string]uint64 // each journal's length, by its bucket's own count
	sessions, cut int
}

func (r *salvage) from(file *pages.File) error {
	if r.tx, r.err = r.draft.Begin(true); r.err != nil {
		return r.err
	}
	defer func() {
		if r.tx != nil {
			_ = r.tx.Rollback() // after a commit it does nothing
		}
	}()
	r.err = layOut(r.tx)
	if r.lost = append(file.Walk(r.take), r.lost...); len(r.lost) > 0 {
		file.Scavenge(string(metaBucket), r.takeIfLost)
	}
	if r.err != nil {
		return r.err
	}
	if err := r.recount(); err != nil {
		return err
	}
	return r.tx.Commit()
}

func (r *salvage) take(entry pages.Entry) {
	if home, known := r.homeOf(entry); known {
		r.put(home, entry)
	} else if !entry.Bucket && r.namesItsHome(entry) {
		r.lost = append(r.lost, entry.Path)
	}
}

// takeIfLost takes from earlier commits only where the last has a gap, so that little that was deleted comes back.
func (r *salvage) takeIfLost(entry pages.Entry) {
	home, known := r.homeOf(entry)
	holds := func(path []string) bool { return len(path) <= len(home) && slices.Equal(path, home[:len(path)]) }
	if known && slices.ContainsFunc(r.lost, holds) {
		r.put(home, entry)
	}
}

func isIn(entry pages.Entry, names ...[]byte) bool {
	return len(entry.Path) > 0 && slices.ContainsFunc(names, func(name []byte) bool { return string(name) == entry.Path[0] })
}

func (r *salvage) namesItsHome(entry pages.Entry) bool {
	return entry.Stray || isIn(entry, journalsBucket, auditBucket, blobsBucket, copiesBucket)
}

// homeOf gives the bucket that an entry belongs in. Summaries and tallies have none, as they are made afresh from the journals.
func (r *salvage) homeOf(entry pages.Entry) (path []string, known bool) {
	switch {
	case entry.Bucket && !entry.Stray && len(entry.Path) == 1 && isIn(entry, journalsBucket):
		r.sequences[string(entry.Key)] = cmp.Or(r.sequences[string(entry.Key)], entry.Sequence)
	case r.namesItsHome(entry):
		path = namedHome(entry)
		return path, path != nil
	case isIn(entry, metaBucket) && bytes.Equal(entry.Key, versionKey):
		if err := r.store.checkVersion(entry.Value); !errors.Is(err, pages.ErrDamaged) {
			r.err = cmp.Or(r.err, err)
		}
	case !isIn(entry, metaBucket, sessionsBucket, recentBucket, tasksBucket, talliesBucket, countersBucket):
		return entry.Path, entry.Bucket || len(entry.Path) > 0
	}
	return nil, false
}

// namedHome reads an entry's place from the entry itself, which works even when no bucket leads to it.
func namedHome(entry pages.Entry) []string {
	var line auditLine
	event, isEvent := parseRecord(entry.Value)
	switch hash := sha256.Sum256(entry.Value); {
	case entry.Bucket:
	case bytes.Equal(entry.Key, blobKey):
		return []string{string(blobsBucket), string(hash[:])}
	case bytes.Equal(entry.Key, copyKey):
		return []string{string(copiesBucket), string(hash[:])}
	case len(entry.Key) != numberSize:
	case isEvent:
		return []string{string(journalsBucket), string(event.session)}
	case json.Unmarshal(entry.Value, &line) == nil && line.Session != "" && line.Line != "":
		return []string{string(auditBucket)}
	}
	return nil
}

// put passes over an entry that bbolt refuses: only a damaged one can have such a key.
func (r *salvage) put(home []string, entry pages.Entry) {
	if r.err != nil {
		return
	}
	bucket := r.tx.Cursor().Bucket()
	for _, name := range home {
		if bucket, _ = bucket.CreateBucketIfNotExists([]byte(name)); bucket == nil {
			return
		}
	}
	if !entry.Bucket {
		if bucket.Get(entry.Key) == nil {
			_ = bucket.Put(entry.Key, entry.Value)
		}
	} else if made, err := bucket.CreateBucket(entry.Key); err == nil {
		r.err = made.SetSequence(entry.Sequence)
	}
	if r.batched += len(entry.Key) + len(entry.Value); r.batched > largestBatch {
		if r.batched, r.err = 0, r.tx.Commit(); r.err == nil {
			r.tx, r.err = r.draft.Begin(true)
		}
	}
}

// recount sets each journal's length, summaries and tallies by what was found of it.
func (r *salvage) recount() error {
	journals, audit := r.tx.Bucket(journalsBucket), r.tx.Bucket(auditBucket)
	if last, _ := audit.Cursor().Last(); last != nil {
		if err := audit.SetSequence(binary.BigEndian.Uint64(last)); err != nil {
			return err
		}
	}
	tallies := recounter{tx: r.tx, counted: map[string]int{}}
	for _, session := range keysOf(journals, nil) {
		events, fault := readJournal(r.tx, string(session), 0)
		task, err := putSummaries(r.tx, string(session), events)
		cut := fault != nil || r.sequences[string(session)] > uint64(len(events)) || task.State.Active() && len(r.lost) > 0
		if err := errors.Join(err, endAt(journals.Bucket(session), len(events), cut), tallies.take(string(session), events, cut)); err != nil {
			return err
		}
		if task.State != "" {
			if r.sessions++; cut {
				r.cut++
			}
		}
	}
	return tallies.finish()
}

func (r *salvage) outcome() string {
	if len(r.lost) == 0 && r.cut == 0 {
		return fmt.Sprintf("All of it was recovered (sessions: %d).", r.sessions)
	}
	return fmt.Sprintf("What could be read was recovered (sessions: %d, of which %d may lack their last steps); anything else is only in that file.", r.sessions, r.cut)
}
