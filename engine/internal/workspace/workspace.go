package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"agent/reins/engine/internal/workspace/snapshot"
	"agent/reins/store/journal"
)

// Workspace tracks and restores the files in one folder. It is safe for concurrent use, by several processes too.
type Workspace struct {
	scanner  *snapshot.Scanner
	contents contents
	records  recordLog
	tracker  *tracker
}

// Read returns a file's content, or a link's target, from its copy. Any other kind of file has none.
func (w *Workspace) Read(file journal.File) ([]byte, error) { return w.contents.read(file) }

// Abs is where the system finds a path that a journal.Change names.
func (w *Workspace) Abs(name string) string { return w.scanner.Abs(name) }

// Records returns a session's records that come after the one with the given ID, oldest first.
func (w *Workspace) Records(session, after string) []Record { return w.records.list(session, after) }

// Scan takes a snapshot now, so that the next one has little to read. It returns what that does not cover.
func (w *Workspace) Scan(ctx context.Context, added ...string) (uncovered []string, err error) {
	err = w.tracker.locked(ctx, func() error {
		w.tracker.added = added
		err := w.tracker.scan(ctx, everyPath)
		uncovered = w.tracker.uncovered()
		return err
	})
	return uncovered, err
}

// Settle brings the records up to date with background commands, and with calls during which reins was killed.
func (w *Workspace) Settle(ctx context.Context) error {
	if len(readState(w.tracker.dir).Spans) == 0 {
		return nil
	}
	return w.tracker.locked(ctx, func() error { return w.tracker.scanIfSpansOpen(ctx, everyPath) })
}

// InGit splits a path at the end of the git folder that holds it. The folder is empty if none does.
func (w *Workspace) InGit(name string) (folder, rest string, isObject bool) {
	folder, rest = w.scanner.InGit(name)
	return folder, rest, snapshot.IsObjects(rest)
}

// Plan says which changes could be made now, and alters no file. Each change must be to a different path. A change that may
// be someone else's, or may delete the last copy of something, is left unless unsure is set.
func (w *Workspace) Plan(ctx context.Context, changes []journal.Change, unsure bool) (steps []Step, err error) {
	if err := w.checkRoot(changes); err != nil {
		return nil, err
	}
	err = w.tracker.locked(ctx, func() error {
		steps = w.tracker.plan(ctx, changes, planOptions{unsure: unsure})
		return ctx.Err()
	})
	return steps, err
}

// Apply makes the changes that Plan finds due, for a session. After a kill it can be called again with the same changes. If
// it fails, the steps say how far it came.
func (w *Workspace) Apply(ctx context.Context, session string, changes []journal.Change) (steps []Step, err error) {
	err = w.tracker.locked(ctx, func() error {
		if err := cmp.Or(w.checkRoot(changes), w.tracker.scanIfSpansOpen(ctx, everyPath)); err != nil {
			return err
		}
		planned := w.tracker.plan(ctx, changes, planOptions{unsure: true, begun: true})
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err := errors.Join(w.records.write(session, Record{Changed: journal.Changed{Changes: changes}}, keptSuffix), w.tracker.commit()); err != nil {
			return err
		}
		steps = planned
		restored := restore(w.scanner, w.contents, steps)
		w.tracker.state.Active = time.Now()
		return w.tracker.scanIfSpansOpen(context.WithoutCancel(ctx), func(name string) bool { return !restored[name] })
	})
	return steps, err
}

// FinishWrite completes a file tool's write that a kill interrupted. wasMade says that it had been completed already.
func (w *Workspace) FinishWrite(ctx context.Context, caller Caller, planned journal.Change) (step Step, wasMade bool, err error) {
	content, _ := w.Read(planned.After) // the plan will find that there is no copy
	s, err := w.BeginWrite(ctx, caller, planned.Path, content)
	if err != nil {
		return step, false, err
	}
	steps := w.tracker.plan(ctx, []journal.Change{planned}, planOptions{})
	wasMade = steps[0].Made
	restore(w.scanner, w.contents, steps)
	return steps[0], wasMade, s.End(ctx)
}

// checkRoot fails if the workspace's folder is gone, unless the changes are to recreate it.
func (w *Workspace) checkRoot(changes []journal.Change) error {
	_, err := os.Lstat(w.scanner.Root)
	if err == nil || slices.ContainsFunc(changes, func(change journal.Change) bool { return change.Path == "." && !change.Before.Exists() }) {
		return nil
	}
	return fmt.Errorf("the task's folder cannot be found: %w; if it has moved, move it back first", err)
}
