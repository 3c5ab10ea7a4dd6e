package workspace

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"agent/reins/engine/internal/workspace/snapshot"
	"agent/reins/store/journal"
)

// Why a change may not be its span's.
const (
	doubtOtherTask = "another task was running here at the same time"
	AfterKill      = "it changed after reins had ended"
	BetweenCalls   = "it changed between calls, while a background command ran"
	doubtMovedIn   = "it is older than the task, and came from a place that has no copy"
)

// attribute records the differences between head and next for each session with an open span. It closes the spans whose
// process has died.
func (t *tracker) attribute(ctx context.Context, next *snapshot.Snapshot, include func(path string) bool) error {
	spans, died := slices.Clone(t.state.Spans), map[string]time.Time{}
	for _, s := range spans {
		died[s.ID] = s.diedAt(t.dir)
	}
	var found []snapshot.Difference
	if t.head != nil {
		found = slices.DeleteFunc(t.scanner.Diff(t.head, next), func(d snapshot.Difference) bool {
			return !include(d.Path) || slices.ContainsFunc(spans, func(s span) bool { return s.writes(d.Path) })
		})
	}
	var err error
	owners := owningSpans(spans)
	for _, s := range owners {
		err = errors.Join(err, t.records.add(ctx, s.Caller, s.Began, t.withDoubts(found, s, died[s.ID], len(owners) > 1)))
	}
	for _, s := range spans {
		if s.Write != nil { // its process has died, or it would hold the lock
			err = errors.Join(err, t.records.add(ctx, s.Caller, s.Began, t.writtenBeforeKill(ctx, s)))
		}
		if !died[s.ID].IsZero() && err == nil {
			t.closeSpan(s.ID)
		}
	}
	return err
}

// owningSpans picks the span that gets each session's changes: its running call, or else its latest background command.
// A sub-task counts as its parent.
func owningSpans(spans []span) (picked []span) {
	for _, s := range spans {
		switch i := slices.IndexFunc(picked, func(other span) bool { return other.family() == s.family() }); {
		case s.Write != nil:
		case i < 0:
			picked = append(picked, s)
		case picked[i].Background:
			picked[i] = s
		}
	}
	return picked
}

// writtenBeforeKill returns what a killed file tool changed. The file counts only if it holds what the call meant to write.
func (t *tracker) writtenBeforeKill(ctx context.Context, s span) []journal.Change {
	planned := s.Write[0]
	return slices.DeleteFunc(actualChanges(ctx, t.scanner.Prober(nil, t.room()), s.Write), func(change journal.Change) bool {
		return change.Path == planned.Path && change.After.Hash != planned.After.Hash
	})
}

// withDoubts returns the differences as a span's changes, each marked with any reason to doubt that the span made it.
func (t *tracker) withDoubts(found []snapshot.Difference, s span, died time.Time, shared bool) []journal.Change {
	if len(found) == 0 {
		return nil
	}
	otherRoots := t.busyRoots()
	changes, outside := make([]journal.Change, 0, len(found)), map[string]bool{}
	for _, d := range found {
		path := t.scanner.Abs(d.Path)
		if filepath.IsAbs(d.Path) { // in an added folder, which may be another session's, or may lie in a second one
			if outside[path] || !slices.ContainsFunc(append([]string{t.scanner.Git}, s.Added...), func(root string) bool { return Contains(root, path) }) {
				continue
			}
			outside[path] = true
		}
		switch {
		case shared, slices.ContainsFunc(otherRoots, func(root string) bool { return Contains(root, path) }):
			d.Doubt = doubtOtherTask
		case s.Background:
			d.Doubt = BetweenCalls
		case !died.IsZero() && d.At.After(died):
			d.Doubt = AfterKill
		case d.Arrived && !d.Git && d.After.Inode == 0 && isOlder(path, s.TaskBegan):
			d.Doubt = doubtMovedIn
		}
		changes = append(changes, d.Change)
	}
	return changes
}

func isOlder(path string, than time.Time) bool {
	const clockLag = 20 * time.Millisecond // how far the file system's clock may lag behind ours
	born := snapshot.BirthTime(path)
	return !born.IsZero() && born.Add(clockLag).Before(than)
}

// busyRoots returns the roots of the other workspaces in which a task has run since the last scan here. One may overlap this
// workspace, or share its git folder.
func (t *tracker) busyRoots() (roots []string) {
	const longestCall = 24 * time.Hour
	for _, dir := range t.store.folders() {
		if info, err := os.Stat(statePath(dir)); dir == t.dir || err != nil || time.Since(info.ModTime()) > longestCall {
			continue
		}
		other := readState(dir)
		isOpen := func(s span) bool { return cmp.Or(s.diedAt(dir), time.Now()).After(t.state.Scanned) }
		if other.Active.After(t.state.Scanned) || slices.ContainsFunc(other.Spans, isOpen) {
			roots = append(roots, slices.DeleteFunc(other.Roots, func(root string) bool { return root == "" })...)
		}
	}
	return roots
}
