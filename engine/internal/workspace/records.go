package workspace

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"agent/reins/store/journal"
)

// Record is a set of changes for a session to copy into its journal. It is kept afterwards, so that a prune keeps its
// copies.
type Record struct {
	Call string `json:"call"`
	journal.Changed
}

const (
	recordSuffix = ".json"
	keptSuffix   = ".kept" // a record that only keeps copies
)

// recordLog keeps a workspace's records: a folder for each session, and a file for each record.
type recordLog struct {
	dir      string
	contents contents
}

func (l recordLog) dirOf(session string) string {
	return filepath.Join(l.dir, url.PathEscape(session))
}

// add stores a call's changes, with their line counts.
func (l recordLog) add(ctx context.Context, caller Caller, began time.Time, changes []journal.Change) error {
	if len(changes) == 0 {
		return nil
	}
	changed := journal.Changed{Began: began, Changes: changes}
	changed.Uncounted = !l.contents.countLines(ctx, changes)
	var err error
	for owner := &caller; owner != nil; owner = owner.Parent {
		changed.Task = owner.Task
		err = errors.Join(err, l.write(owner.Session, Record{owner.Call, changed}, recordSuffix))
	}
	return err
}

// write stores a record under an ID made from the time, so that a session's records sort in order.
func (l recordLog) write(session string, record Record, suffix string) error {
	stamp := time.Now().UnixNano()
	earlier, _ := os.ReadDir(l.dirOf(session)) // there may be none
	for _, file := range earlier {
		if last, err := strconv.ParseInt(strings.TrimSuffix(file.Name(), recordSuffix), 16, 64); err == nil {
			stamp = max(stamp, last+1) // the clock may have been set back
		}
	}
	record.ID = fmt.Sprintf("%016x", stamp)
	path := filepath.Join(l.dirOf(session), record.ID+suffix)
	if err := os.MkdirAll(filepath.Dir(path), ownerOnlyFolder); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(path), "draft-")
	if err != nil {
		return err
	}
	if err = errors.Join(json.NewEncoder(temp).Encode(record), temp.Sync(), temp.Close()); err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(temp.Name()) // a prune removes what is missed
	}
	return err
}

func readRecord(path string) (record Record, err error) {
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &record)
	}
	return record, err
}

// list returns those of a session that come after the one with an ID, oldest first.
func (l recordLog) list(session, after string) (records []Record) {
	files, _ := os.ReadDir(l.dirOf(session)) // there may be none
	for _, file := range files {
		if id, isRecord := strings.CutSuffix(file.Name(), recordSuffix); isRecord && id > after {
			if record, err := readRecord(filepath.Join(l.dirOf(session), file.Name())); err == nil { // else it has just expired
				records = append(records, record)
			}
		}
	}
	return records
}

// prune deletes expired records and those of deleted sessions, and passes the changes of the rest to want.
func (l recordLog) prune(keep retention, sessionExists func(string) bool, want func([]journal.Change)) error {
	sessions, _ := os.ReadDir(l.dir) // there may be none
	for _, folder := range sessions {
		session, _ := url.PathUnescape(folder.Name())
		files, err := os.ReadDir(l.dirOf(session))
		if err != nil {
			return err
		}
		exists := sessionExists(session)
		for _, file := range files {
			path := filepath.Join(l.dirOf(session), file.Name())
			if info, err := file.Info(); err == nil && exists && time.Since(info.ModTime()) <= keep.life {
				record, _ := readRecord(path) // a damaged one names no copy
				want(record.Changes)
			} else if err := os.RemoveAll(path); err != nil {
				return err
			}
		}
		_ = os.Remove(l.dirOf(session)) // it refuses one that holds anything
	}
	return nil
}
