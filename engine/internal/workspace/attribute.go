package workspace

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"agent/reins/engine/internal/workspace/snapshot"
	"agent/reins/store/journal"
)

// Why a change may not be its span's.
const (
	anotherTask  = "another task was running here at the same time"
	AfterKill    = "it changed after reins had ended"
	BetweenCalls = "it changed between calls, while a background command ran"
	movedIn      = "it is older than the task, and came from a place that has no copy"
)

// attribute records, for each session with an open span, what differs between head and next. It closes the spans of the dead.
func (w *Workspace) attribute(ctx context.Context, next *snapshot.Snapshot, theirs func(path string) bool) error {
	spans, died := slices.Clone(w.state.Spans), map[string]time.Time{}
	for _, s := range spans {
		died[s.ID] = w.diedAt(s)
	}
	var found []snapshot.Difference
	if w.head != nil {
		found = slices.DeleteFunc(w.scanner.Diff(w.head, next), func(d snapshot.Difference) bool {
			return !theirs(d.Path) || slices.ContainsFunc(spans, func(s span) bool { return s.writes(d.Path) })
		})
	}
	var err error
	claimants := claimants(spans)
	for _, s := range claimants {
		err = errors.Join(err, w.record(ctx, s.Caller, s.Began, w.judge(found, s, died[s.ID], len(claimants) > 1)))
	}
	for _, s := range spans {
		if s.Write != nil { // its process has died, or it would hold the lock
			err = errors.Join(err, w.record(ctx, s.Caller, s.Began, w.writtenBeforeKill(ctx, s)))
		}
		if !died[s.ID].IsZero() && err == nil {
			w.close(s.ID)
		}
	}
	return err
}

// claimants picks one span of each session: the call that is running, or else the latest command in the background.
func claimants(spans []span) (picked []span) {
	for _, s := range spans {
		switch i := slices.IndexFunc(picked, func(other span) bool { return other.Session == s.Session }); {
		case s.Write != nil:
		case i < 0:
			picked = append(picked, s)
		case picked[i].Background:
			picked[i] = s
		}
	}
	return picked
}

// writtenBeforeKill takes the file for the call's only if it holds what the call meant to write.
func (w *Workspace) writtenBeforeKill(ctx context.Context, s span) []journal.Change {
	planned := s.Write[0]
	return slices.DeleteFunc(written(ctx, w.scanner.Prober(nil, w.room()), s.Write), func(change journal.Change) bool {
		return change.Path == planned.Path && change.After.Hash != planned.After.Hash
	})
}

// judge returns the changes as a span's, each with any doubt that it is.
func (w *Workspace) judge(found []snapshot.Difference, s span, died time.Time, shared bool) []journal.Change {
	if len(found) == 0 {
		return nil
	}
	neighbours := w.busyNeighbours()
	changes := make([]journal.Change, len(found))
	for i, d := range found {
		path := w.scanner.Abs(d.Path)
		switch {
		case shared, slices.ContainsFunc(neighbours, func(root string) bool { return holds(root, path) }):
			d.Doubt = anotherTask
		case s.Background:
			d.Doubt = BetweenCalls
		case !died.IsZero() && d.At.After(died):
			d.Doubt = AfterKill
		case d.Arrived && !d.Git && d.After.Inode == 0 && isOlder(path, s.TaskBegan):
			d.Doubt = movedIn
		}
		changes[i] = d.Change
	}
	return changes
}

func isOlder(path string, than time.Time) bool {
	const clockLag = 20 * time.Millisecond // of the file system's clock behind ours
	born := snapshot.Born(path)
	return !born.IsZero() && born.Add(clockLag).Before(than)
}

// busyNeighbours returns the roots of the other workspaces in which a task has been at work since the last scan here.
// One may lie inside this one, or around it, or share its git folder.
func (w *Workspace) busyNeighbours() (roots []string) {
	const longestCall = 24 * time.Hour
	for _, dir := range w.store.folders() {
		if info, err := os.Stat(statePath(dir)); dir == w.dir || err != nil || time.Since(info.ModTime()) > longestCall {
			continue
		}
		other, neighbour := readState(dir), Workspace{dir: dir}
		isOpen := func(s span) bool { return cmp.Or(neighbour.diedAt(s), time.Now()).After(w.state.Scanned) }
		if other.Active.After(w.state.Scanned) || slices.ContainsFunc(other.Spans, isOpen) {
			roots = append(roots, slices.DeleteFunc(other.Roots, func(root string) bool { return root == "" })...)
		}
	}
	return roots
}
