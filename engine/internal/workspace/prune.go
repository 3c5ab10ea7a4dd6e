package workspace

import (
	"context"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"time"

	"agent/reins/engine/internal/workspace/pack"
	"agent/reins/store/journal"
)

// Life is how long the copies that a change needs are kept, and the last snapshot of a workspace that is not in use.
const Life = 30 * 24 * time.Hour

// Pruned is what a prune did away with.
type Pruned struct {
	Copies int
	Bytes  int64
}

// Prune deletes the copies that have expired, those of sessions that do not exist, and the last snapshot of each workspace in
// which no call is running. The next task there takes a new one.
func (s *Store) Prune(ctx context.Context) (Pruned, error) {
	return s.prune(ctx, s.folders(), policy{life: Life})
}

// Tidy deletes what has expired, in each workspace once a day. If the copies then fill over three quarters of the cap,
// it deletes the oldest too, but none from the last hour.
func (s *Store) Tidy(ctx context.Context) error {
	due := slices.DeleteFunc(s.folders(), func(dir string) bool {
		state := readState(dir)
		return state.Size <= emptySize || time.Since(state.Pruned) < 24*time.Hour
	})
	_, err := s.prune(ctx, due, policy{Life, Life})
	for life := Life / 3; err == nil && life > time.Hour && s.size() > s.Cap/4*3; life /= 3 {
		_, err = s.prune(ctx, s.folders(), policy{life, life})
	}
	return err
}

// emptySize is that of a pack with nothing in it.
const emptySize = 8

func (s *Store) size() (bytes int64) {
	for _, dir := range s.folders() {
		bytes += readState(dir).Size
	}
	return bytes
}

// policy is how long a prune keeps records, and the last snapshot of a workspace that is not in use.
type policy struct{ life, headLife time.Duration }

func (s *Store) prune(ctx context.Context, dirs []string, keep policy) (pruned Pruned, err error) {
	for _, dir := range dirs {
		s.mu.Lock()
		w := s.open[dir]
		s.mu.Unlock()
		visiting := w == nil
		if visiting {
			w = s.workspaceIn(dir, "")
		}
		fault := w.locked(ctx, func() error {
			before := sizeOf(dir)
			dropped, err := w.prune(keep)
			pruned.Copies, pruned.Bytes = pruned.Copies+dropped, pruned.Bytes+max(0, before-sizeOf(dir))
			return err
		})
		if err = errors.Join(err, fault); visiting {
			w.copies.Close()
		}
	}
	return pruned, err
}

func (w *Workspace) prune(keep policy) (dropped int, err error) {
	wanted := map[pack.Hash]bool{}
	want := func(changes []journal.Change) {
		for _, change := range changes {
			wanted[pack.ParseHash(change.Before.Hash)], wanted[pack.ParseHash(change.After.Hash)] = true, true
		}
	}
	w.state.Spans = slices.DeleteFunc(w.state.Spans, func(s span) bool {
		died := w.diedAt(s)
		return !died.IsZero() && (time.Since(died) > keep.life || !w.store.Exists(s.Session))
	})
	for _, s := range w.state.Spans {
		want(s.Write)
	}
	if len(w.state.Spans) == 0 && time.Since(w.state.Scanned) > keep.headLife {
		w.state.Head = ""
		if err := errors.Join(w.state.write(w.dir), os.RemoveAll(filepath.Join(w.dir, "running"))); err != nil {
			return 0, err
		}
	}
	w.loadHead()
	w.head.Contents(func(hash pack.Hash) { wanted[hash] = true })
	if err := w.pruneRecords(keep, want); err != nil {
		return 0, err
	}
	dropped, err = w.copies.Collect(wanted)
	w.measured = time.Time{}
	w.state.Size, w.state.Pruned = sizeOf(filepath.Join(w.dir, "copies")), time.Now()
	return dropped, err
}

// pruneRecords deletes those that are not to be kept, and passes on the changes of the rest.
func (w *Workspace) pruneRecords(keep policy, want func([]journal.Change)) error {
	sessions, _ := os.ReadDir(filepath.Join(w.dir, "changes")) // there may be none
	for _, folder := range sessions {
		session, _ := url.PathUnescape(folder.Name())
		files, err := os.ReadDir(w.recordsOf(session))
		if err != nil {
			return err
		}
		exists := w.store.Exists(session)
		for _, file := range files {
			path := filepath.Join(w.recordsOf(session), file.Name())
			if info, err := file.Info(); err == nil && exists && time.Since(info.ModTime()) <= keep.life {
				record, _ := readRecord(path) // a damaged one names no copy
				want(record.Changes)
			} else if err := os.RemoveAll(path); err != nil {
				return err
			}
		}
		_ = os.Remove(w.recordsOf(session)) // it refuses one that holds anything
	}
	return nil
}

// sizeOf leaves out the files that are only links to others.
func sizeOf(dir string) (total int64) {
	_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, _ error) error { // files come and go meanwhile
		if info != nil && info.Mode().IsRegular() && !hasOtherNames(info) {
			total += info.Size()
		}
		return nil
	})
	return total
}
