package workspace

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"agent/reins/engine/internal/workspace/pack"
	"agent/reins/engine/internal/workspace/snapshot"
	"agent/reins/store/journal"
)

// tracker owns a workspace's lock, and what the lock guards: the state that processes share, and the last snapshot.
type tracker struct {
	store     *Store
	dir       string
	scanner   *snapshot.Scanner
	contents  contents
	records   recordLog
	semaphore chan struct{} // contains a token while a goroutine has the lock, or waits for another process to release it

	// Only the holder of the lock uses these.
	lock        *flock.Flock
	state       state
	head        *snapshot.Snapshot // the last snapshot that this process has seen
	headHash    pack.Hash
	otherBytes  int64     // the size of the other workspaces' copies
	measuredAt  time.Time // when otherBytes was measured
	added       []string  // the further folders of the session that last began a span, or scanned, in this process
	retriedGaps bool      // this process has tried again to cover what earlier snapshots did not
}

const lockRetry = 2 * time.Millisecond

// acquire takes the lock, and loads the state that other processes may have changed.
func (t *tracker) acquire(ctx context.Context) error {
	select {
	case t.semaphore <- struct{}{}:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	t.lock = flock.New(filepath.Join(t.dir, "lock"), flock.SetPermissions(ownerOnlyFile))
	err := os.MkdirAll(filepath.Join(t.dir, "running"), ownerOnlyFolder)
	if err == nil {
		_, err = t.lock.TryLockContext(ctx, lockRetry)
	}
	if err == nil {
		err = t.contents.pack.Prepare()
	}
	if err != nil {
		t.unlock()
		return t.wrapError(ctx, err)
	}
	t.state = readState(t.dir)
	return nil
}

func (t *tracker) unlock() {
	t.lock.Close()
	<-t.semaphore
}

// commit syncs the copies, and then the state that refers to them. The caller holds the lock.
func (t *tracker) commit() error {
	added, err := t.contents.pack.Sync()
	if err != nil {
		t.head, t.headHash = nil, pack.Hash{}
		return err
	}
	t.state.Size += added
	if t.scanner.Root != "" {
		t.state.Roots = append([]string{t.scanner.Root, t.scanner.Git}, t.allAdded()...)
	}
	return t.state.write(t.dir)
}

// locked runs work under the lock, and commits even if it fails.
func (t *tracker) locked(ctx context.Context, work func() error) error {
	if err := t.acquire(ctx); err != nil {
		return err
	}
	defer t.unlock()
	return t.wrapError(ctx, cmp.Or(work(), t.commit()))
}

func (t *tracker) wrapError(ctx context.Context, err error) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	}
	return fmt.Errorf("no snapshot of the files can be kept: %w. Make room on that disk, perhaps with `reins sessions prune`, or set REINS_HOME to another folder", err)
}

// loadHead makes head the last snapshot that any process took, or nil if that is lost.
func (t *tracker) loadHead() {
	hash := pack.ParseHash(t.state.Head)
	switch {
	case !t.contents.pack.Has(hash):
		t.head = nil
	case t.head == nil || hash != t.headHash:
		t.head, _ = snapshot.Load(t.contents.pack, hash, t.head) // the next scan reads every file again
	}
	t.headHash = hash
}

// scan takes a snapshot, and attributes to the open spans each changed path that include accepts. The caller holds the lock.
func (t *tracker) scan(ctx context.Context, include func(path string) bool) error {
	t.loadHead()
	watching := len(t.state.Spans) > 0
	next, err := t.scanner.Scan(ctx, t.head, snapshot.Options{Room: t.room(), Watching: watching, Retry: !t.retriedGaps && !watching, Added: t.allAdded()})
	if err != nil {
		return err
	}
	hash, err := next.Save(t.contents.pack)
	if err == nil && watching {
		err = t.attribute(ctx, next, include)
	}
	if err != nil {
		t.head = nil // it may share folders that count as saved and are not
		return err
	}
	t.head, t.headHash, t.retriedGaps = next, hash, t.retriedGaps || !watching
	t.state.Head, t.state.Scanned = hash.String(), time.Now()
	return nil
}

// allAdded lists the further folders that a scan must cover.
func (t *tracker) allAdded() []string {
	added := slices.Clone(t.added)
	for _, s := range t.state.Spans {
		added = append(added, s.Added...)
	}
	return added
}

func everyPath(string) bool { return true }

// scanIfSpansOpen scans only if a span is open. It is called around reins' own writes, so that they are not attributed to
// that span.
func (t *tracker) scanIfSpansOpen(ctx context.Context, include func(path string) bool) error {
	if len(t.state.Spans) == 0 {
		return nil
	}
	return t.scan(ctx, include)
}

// room returns how many bytes may be added to the copies. It always leaves some of the disk free.
func (t *tracker) room() int64 {
	const spared = 1 << 30
	free := freeSpace(t.dir)
	return min(t.store.Cap-t.othersSize()-t.state.Size, free-min(free/2, spared))
}

// othersSize returns the size of the other workspaces' copies, measured at most a minute ago.
func (t *tracker) othersSize() int64 {
	if time.Since(t.measuredAt) > time.Minute {
		t.otherBytes, t.measuredAt = t.store.size()-readState(t.dir).Size, time.Now()
	}
	return t.otherBytes
}

// uncovered describes the first few gaps in the last snapshot, for journal.Action.
func (t *tracker) uncovered() (names []string) {
	const most = 5
	gaps, count := t.head.Gaps(most)
	for _, gap := range gaps {
		names = append(names, fmt.Sprintf("%s (%s)", gap.Path, gap.Why))
	}
	if count > most {
		names = append(names, journal.MoreGaps)
	}
	return names
}

// closeSpan removes an open span. The caller holds the lock.
func (t *tracker) closeSpan(id string) {
	t.state.Spans = slices.DeleteFunc(t.state.Spans, func(s span) bool { return s.ID == id })
	t.state.Active = time.Now()
	_ = os.Remove(runningLock(t.dir, id).Path()) // a prune removes what is missed
}

// state is what the processes that work in one workspace share.
type state struct {
	Roots   []string  `json:"roots"` // the workspace, its git folder if that lies outside it, and added folders
	Head    string    `json:"head"`  // the last snapshot's hash
	Scanned time.Time `json:"scanned"`
	Active  time.Time `json:"active"` // when a span last ended, or files were last restored
	Pruned  time.Time `json:"pruned"`
	Size    int64     `json:"size"`  // of the copies, in bytes
	Spans   []span    `json:"spans"` // those that are open

	stored []byte
}

func statePath(dir string) string { return filepath.Join(dir, "state") }

// readState returns a fresh state if the file is missing or damaged.
func readState(dir string) (s state) {
	data, _ := os.ReadFile(statePath(dir))
	if json.NewDecoder(bytes.NewReader(data)).Decode(&s) != nil {
		return state{Pruned: time.Now()}
	}
	s.stored = data
	return s
}

// write overwrites the file in place, which takes one sync and no free space. Readers ignore the tail of a longer old state.
func (s *state) write(dir string) error {
	data, err := json.Marshal(s)
	if err != nil || bytes.HasPrefix(s.stored, data) {
		return err
	}
	file, err := os.OpenFile(statePath(dir), os.O_WRONLY|os.O_CREATE, ownerOnlyFile)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	s.stored = data
	return errors.Join(err, file.Sync(), file.Close())
}
