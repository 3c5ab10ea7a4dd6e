package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"agent/reins/engine/internal/workspace/pack"
	"agent/reins/store/journal"
)

// Life is how long the copies that a change needs are kept, and the last snapshot of a workspace that is not in use.
const Life = 30 * 24 * time.Hour

// Pruned counts what a prune deleted.
type Pruned struct {
	Copies int
	Bytes  int64
}

// Prune deletes the copies that have expired, those of sessions that do not exist, and the last snapshot of each workspace in
// which no call is running. The next task there takes a new one.
func (s *Store) Prune(ctx context.Context) (Pruned, error) {
	return s.prune(ctx, s.folders(), retention{life: Life})
}

// Tidy deletes what has expired, in each workspace once a day. If the copies then fill over three quarters of the cap,
// it deletes the oldest too, but none from the last hour.
func (s *Store) Tidy(ctx context.Context) error {
	due := slices.DeleteFunc(s.folders(), func(dir string) bool {
		state := readState(dir)
		return state.Size <= emptySize || time.Since(state.Pruned) < 24*time.Hour
	})
	_, err := s.prune(ctx, due, retention{Life, Life})
	for life := Life / 3; err == nil && life > time.Hour && s.size() > s.Cap/4*3; life /= 3 {
		_, err = s.prune(ctx, s.folders(), retention{life, life})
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

// retention is how long a prune keeps records, and the last snapshot of a workspace that is not in use.
type retention struct{ life, headLife time.Duration }

func (s *Store) prune(ctx context.Context, dirs []string, keep retention) (pruned Pruned, err error) {
	for _, dir := range dirs {
		s.mu.Lock()
		w := s.open[dir]
		s.mu.Unlock()
		temporary := w == nil
		if temporary {
			w = s.workspaceIn(dir, "")
		}
		pruneErr := w.tracker.locked(ctx, func() error {
			before := sizeOf(dir)
			dropped, err := w.tracker.prune(keep)
			pruned.Copies, pruned.Bytes = pruned.Copies+dropped, pruned.Bytes+max(0, before-sizeOf(dir))
			return err
		})
		if err = errors.Join(err, pruneErr); temporary {
			w.contents.pack.Close()
		}
	}
	return pruned, err
}

// prune deletes what has expired, and then every copy that nothing refers to. The caller holds the lock.
func (t *tracker) prune(keep retention) (dropped int, err error) {
	wanted := map[pack.Hash]bool{}
	want := func(changes []journal.Change) {
		for _, change := range changes {
			wanted[pack.ParseHash(change.Before.Hash)], wanted[pack.ParseHash(change.After.Hash)] = true, true
		}
	}
	t.state.Spans = slices.DeleteFunc(t.state.Spans, func(s span) bool {
		died := s.diedAt(t.dir)
		return !died.IsZero() && (time.Since(died) > keep.life || !t.store.Exists(s.Session))
	})
	for _, s := range t.state.Spans {
		want(s.Write)
	}
	if len(t.state.Spans) == 0 && time.Since(t.state.Scanned) > keep.headLife {
		t.state.Head = ""
		if err := errors.Join(t.state.write(t.dir), os.RemoveAll(filepath.Join(t.dir, "running"))); err != nil {
			return 0, err
		}
	}
	t.loadHead()
	t.head.Contents(func(hash pack.Hash) { wanted[hash] = true })
	if err := t.records.prune(keep, t.store.Exists, want); err != nil {
		return 0, err
	}
	dropped, err = t.contents.pack.Collect(wanted)
	t.measuredAt = time.Time{}
	t.state.Size, t.state.Pruned = sizeOf(filepath.Join(t.dir, "copies")), time.Now()
	return dropped, err
}

// sizeOf returns the bytes in a folder, not counting files with other hard links.
func sizeOf(dir string) (total int64) {
	_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, _ error) error { // files come and go meanwhile
		if info != nil && info.Mode().IsRegular() && !hasHardLinks(info) {
			total += info.Size()
		}
		return nil
	})
	return total
}
