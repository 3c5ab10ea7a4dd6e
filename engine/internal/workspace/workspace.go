package workspace

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"agent/reins/engine/internal/workspace/pack"
	"agent/reins/engine/internal/workspace/snapshot"
	"agent/reins/store/journal"
	"agent/reins/tools"
)

// Workspace is one folder's snapshots. It is safe for concurrent use, by several processes too.
type Workspace struct {
	store   *Store
	dir     string
	copies  *pack.Pack
	scanner snapshot.Scanner
	turn    chan struct{} // full while a goroutine holds the lock, or waits for another process to let go of it

	// The lock's holder alone uses these.
	lock     *flock.Flock
	state    state
	head     *snapshot.Snapshot // the last one that this process has seen
	headHash pack.Hash
	others   int64
	measured time.Time
	retried  bool // this process has tried to cover the gaps
}

// gitFolderOutside finds the git folder of a worktree, or of a repository of which the workspace is a part.
func gitFolderOutside(root string) string {
	if root == "" {
		return ""
	}
	if folder := tools.GitFolder(root); !holds(root, folder) {
		return folder
	}
	return ""
}

func holds(folder, path string) bool {
	rest, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(rest)
}

const lockRetry = 2 * time.Millisecond

// acquire takes the lock, and reads what other processes have done.
func (w *Workspace) acquire(ctx context.Context) error {
	select {
	case w.turn <- struct{}{}:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	w.lock = flock.New(filepath.Join(w.dir, "lock"), flock.SetPermissions(ownerOnlyFile))
	err := os.MkdirAll(filepath.Join(w.dir, "running"), ownerOnlyFolder)
	if err == nil {
		_, err = w.lock.TryLockContext(ctx, lockRetry)
	}
	if err == nil {
		err = w.copies.Prepare()
	}
	if err != nil {
		w.unlock()
		return w.explain(ctx, err)
	}
	w.state = readState(w.dir)
	return nil
}

func (w *Workspace) unlock() {
	w.lock.Close()
	<-w.turn
}

// commit puts the copies on disk, and then the state that names them.
func (w *Workspace) commit() error {
	added, err := w.copies.Sync()
	if err != nil {
		w.head, w.headHash = nil, pack.Hash{}
		return err
	}
	w.state.Size += added
	if w.scanner.Root != "" {
		w.state.Roots = []string{w.scanner.Root, w.scanner.Git}
	}
	return w.state.write(w.dir)
}

// locked does some work under the lock, and commits whatever came of it.
func (w *Workspace) locked(ctx context.Context, work func() error) error {
	if err := w.acquire(ctx); err != nil {
		return err
	}
	defer w.unlock()
	return w.explain(ctx, cmp.Or(work(), w.commit()))
}

func (w *Workspace) explain(ctx context.Context, err error) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	}
	return fmt.Errorf("no snapshot of the files can be kept: %w. Make room on that disk, perhaps with `reins sessions prune`, or set REINS_HOME to another folder", err)
}

// loadHead makes head the last snapshot that any process took, or nil if that is lost.
func (w *Workspace) loadHead() {
	hash := pack.ParseHash(w.state.Head)
	switch {
	case !w.copies.Has(hash):
		w.head = nil
	case w.head == nil || hash != w.headHash:
		w.head, _ = snapshot.Load(w.copies, hash, w.head) // the next scan reads every file again
	}
	w.headHash = hash
}

// scan takes a snapshot, and gives what has changed since the last one to the open spans, if theirs says so of its path.
func (w *Workspace) scan(ctx context.Context, theirs func(path string) bool) error {
	w.loadHead()
	watching := len(w.state.Spans) > 0
	next, err := w.scanner.Scan(ctx, w.head, snapshot.Options{Room: w.room(), Watching: watching, Retry: !w.retried && !watching})
	if err != nil {
		return err
	}
	hash, err := next.Save(w.copies)
	if err == nil && watching {
		err = w.attribute(ctx, next, theirs)
	}
	if err != nil {
		w.head = nil // it may share folders that count as saved and are not
		return err
	}
	w.head, w.headHash, w.retried = next, hash, w.retried || !watching
	w.state.Head, w.state.Scanned = hash.String(), time.Now()
	return nil
}

func everyPath(string) bool { return true }

// catchUp scans only if a span is open, and so could take for its own what is about to be done.
func (w *Workspace) catchUp(ctx context.Context, theirs func(path string) bool) error {
	if len(w.state.Spans) == 0 {
		return nil
	}
	return w.scan(ctx, theirs)
}

// room is how many bytes may be added to the copies. They never take the last of a disk.
func (w *Workspace) room() int64 {
	const spared = 1 << 30
	free := freeSpace(w.dir)
	return min(w.store.Cap-w.othersSize()-w.state.Size, free-min(free/2, spared))
}

// othersSize is that of the other workspaces' copies, as it was a minute ago at most.
func (w *Workspace) othersSize() int64 {
	if time.Since(w.measured) > time.Minute {
		w.others, w.measured = w.store.size()-readState(w.dir).Size, time.Now()
	}
	return w.others
}

// Scan takes a snapshot now, so that the next one has little to read. It returns what that does not cover.
func (w *Workspace) Scan(ctx context.Context) (uncovered []string, err error) {
	err = w.locked(ctx, func() error {
		err := w.scan(ctx, everyPath)
		uncovered = w.uncovered()
		return err
	})
	return uncovered, err
}

// Settle brings the records up to date with commands that still run, and with those during which reins was killed.
func (w *Workspace) Settle(ctx context.Context) error {
	if len(readState(w.dir).Spans) == 0 {
		return nil
	}
	return w.locked(ctx, func() error { return w.catchUp(ctx, everyPath) })
}

// uncovered names the first few gaps as journal.Action does.
func (w *Workspace) uncovered() (names []string) {
	const most = 5
	gaps, count := w.head.Gaps(most)
	for _, gap := range gaps {
		names = append(names, fmt.Sprintf("%s (%s)", gap.Path, gap.Why))
	}
	if count > most {
		names = append(names, journal.MoreGaps)
	}
	return names
}
