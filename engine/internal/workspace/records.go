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

	"agent/reins/engine/internal/workspace/patch"
	"agent/reins/store/journal"
)

// Record is changes that wait for their session to journal them. It stays afterwards, to keep their copies from a prune.
type Record struct {
	Call string `json:"call"`
	journal.Changed
}

const (
	recordSuffix = ".json"
	keptSuffix   = ".kept" // a record that only keeps copies
)

func (w *Workspace) recordsOf(session string) string {
	return filepath.Join(w.dir, "changes", url.PathEscape(session))
}

func (w *Workspace) record(ctx context.Context, caller Caller, began time.Time, changes []journal.Change) error {
	if len(changes) == 0 {
		return nil
	}
	changed := journal.Changed{Task: caller.Task, Began: began, Changes: changes}
	changed.Uncounted = !w.countLines(ctx, changes)
	return w.writeRecord(caller.Session, Record{caller.Call, changed}, recordSuffix)
}

// writeRecord names it by the time, so that a session's are listed in their order.
func (w *Workspace) writeRecord(session string, record Record, suffix string) error {
	stamp := time.Now().UnixNano()
	earlier, _ := os.ReadDir(w.recordsOf(session)) // there may be none
	for _, file := range earlier {
		if last, err := strconv.ParseInt(strings.TrimSuffix(file.Name(), recordSuffix), 16, 64); err == nil {
			stamp = max(stamp, last+1) // the clock may have been set back
		}
	}
	record.ID = fmt.Sprintf("%016x", stamp)
	path := filepath.Join(w.recordsOf(session), record.ID+suffix)
	if err := os.MkdirAll(filepath.Dir(path), ownerOnlyFolder); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), "draft-")
	if err != nil {
		return err
	}
	if err = errors.Join(json.NewEncoder(draft).Encode(record), draft.Sync(), draft.Close()); err == nil {
		err = os.Rename(draft.Name(), path)
	}
	if err != nil {
		_ = os.Remove(draft.Name()) // a prune removes what is missed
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

// Records returns those of a session that come after the one with an ID, oldest first.
func (w *Workspace) Records(session, after string) (records []Record) {
	files, _ := os.ReadDir(w.recordsOf(session)) // there may be none
	for _, file := range files {
		if id, isRecord := strings.CutSuffix(file.Name(), recordSuffix); isRecord && id > after {
			if record, err := readRecord(filepath.Join(w.recordsOf(session), file.Name())); err == nil { // else it has just expired
				records = append(records, record)
			}
		}
	}
	return records
}

// The most text that is compared for one record, and for one file or one Show, in bytes.
const (
	mostCompared = 64 << 20
	largestText  = 16 << 20
)

// countLines fills in the lines that each change added and removed, and reports whether it could for all of them.
func (w *Workspace) countLines(ctx context.Context, changes []journal.Change) (all bool) {
	moved := map[string]bool{}
	for to, from := range journal.Moves(journal.Net(changes)) {
		moved[to], moved[from] = true, true
	}
	room := int64(mostCompared)
	for i := range changes {
		change := &changes[i]
		if change.ByProduct || moved[change.Path] || change.Before.Hash == change.After.Hash || max(change.Before.Size, change.After.Size) > largestText {
			continue
		}
		if room -= change.Before.Size + change.After.Size; room < 0 || ctx.Err() != nil {
			return false
		}
		before, fault := w.Read(change.Before)
		if after, err := w.Read(change.After); err == nil && fault == nil {
			change.Added, change.Removed = patch.Count(before, after)
		}
	}
	return true
}
