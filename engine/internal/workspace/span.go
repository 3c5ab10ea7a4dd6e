package workspace

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"agent/reins/engine/internal/workspace/snapshot"
	"agent/reins/store/journal"
)

// Caller identifies the call that a span belongs to.
type Caller struct {
	Session   string    `json:"session"`
	Task      string    `json:"task"`
	Call      string    `json:"call"`             // empty for the checks
	TaskBegan time.Time `json:"task_began"`       // a file that is older is not one that the task made
	Added     []string  `json:"added,omitempty"`  // the further folders that count as its workspace
	Parent    *Caller   `json:"parent,omitempty"` // the call that has handed it a sub-task, which gets a record of each change too
}

func (c Caller) family() string {
	if c.Parent != nil {
		return c.Parent.Session
	}
	return c.Session
}

// span is the part of a Span that is stored, for other processes to see.
type span struct {
	Caller
	ID         string    `json:"id"`
	Began      time.Time `json:"began"`
	Background bool      `json:"background,omitempty"` // its call has returned, and its command runs on

	// Write is set for a file tool's span: what it means to do to its file, and then to each missing folder above that.
	Write []journal.Change `json:"write,omitempty"`
}

// Span is the time during which one call may change the files. End must be called.
type Span struct {
	span
	Uncovered []string // as for journal.Action

	tracker       *tracker
	running       *flock.Flock
	stopHeartbeat context.CancelFunc
}

const (
	heartbeatInterval = 50 * time.Millisecond
	heartbeatSlack    = 3 * heartbeatInterval // how long after its last heartbeat a killed reins' command may still have run

	// endGracePeriod is how long End works on once its context has ended. The next scan finds the rest.
	endGracePeriod = 3 * time.Second
)

// Begin takes a snapshot, and opens a span. When it returns, all that the snapshot needs is on disk.
func (w *Workspace) Begin(ctx context.Context, caller Caller) (*Span, error) {
	t := w.tracker
	s := &Span{tracker: t, span: span{Caller: caller}}
	err := t.locked(ctx, func() error {
		t.added = caller.Added
		if err := t.scan(ctx, everyPath); err != nil {
			return err
		}
		s.Uncovered = t.uncovered()
		return s.open()
	})
	if err != nil {
		s.release()
		return nil, err
	}
	return s, nil
}

// open adds the span to the state, and starts its heartbeat. The caller holds the lock.
func (s *Span) open() error {
	s.ID, s.Began = rand.Text(), time.Now()
	running := runningLock(s.tracker.dir, s.ID)
	if err := running.Lock(); err != nil {
		return err
	}
	s.tracker.state.Spans = append(s.tracker.state.Spans, s.span)
	ctx, stop := context.WithCancel(context.Background())
	s.running, s.stopHeartbeat = running, stop
	go func() {
		for beat := time.Tick(heartbeatInterval); ctx.Err() == nil; {
			select {
			case now := <-beat:
				_ = os.Chtimes(running.Path(), now, now) // a missed heartbeat only makes a change doubtful
			case <-ctx.Done():
			}
		}
	}()
	return nil
}

func runningLock(dir, id string) *flock.Flock {
	return flock.New(filepath.Join(dir, "running", id), flock.SetPermissions(ownerOnlyFile))
}

// diedAt returns about when the span's process died, or zero if it is alive. dir is the workspace's snapshot folder.
func (s span) diedAt(dir string) time.Time {
	running := runningLock(dir, s.ID)
	defer running.Close()
	info, err := os.Stat(running.Path())
	if err != nil {
		return s.Began.Add(heartbeatSlack)
	}
	if free, _ := running.TryLock(); free {
		return info.ModTime().Add(heartbeatSlack)
	}
	return time.Time{}
}

// release ends the heartbeat and frees the span's lock file. If the span is still open, the next scan treats its process as
// dead.
func (s *Span) release() {
	if s.running != nil {
		s.stopHeartbeat()
		s.running.Close()
	}
}

// Detach records what has changed so far, and leaves the span open for a command that runs on in the background.
func (s *Span) Detach(ctx context.Context) error {
	ctx, cancel := withGracePeriod(ctx)
	defer cancel()
	t := s.tracker
	return t.locked(ctx, func() error {
		err := t.scan(ctx, everyPath)
		if i := slices.IndexFunc(t.state.Spans, func(open span) bool { return open.ID == s.ID }); i >= 0 {
			t.state.Spans[i].Background = true
		}
		s.stopHeartbeat() // what it changes from now on is in doubt anyway
		return err
	})
}

// End records what has changed, and closes the span.
func (s *Span) End(ctx context.Context) error {
	defer s.release()
	ctx, cancel := withGracePeriod(ctx)
	defer cancel()
	t := s.tracker
	if s.Write != nil {
		defer t.unlock()
		return t.wrapError(ctx, errors.Join(s.endWrite(ctx), t.commit()))
	}
	return t.locked(ctx, func() error {
		err := t.scan(ctx, everyPath)
		if err == nil {
			t.closeSpan(s.ID)
		}
		return err
	})
}

// withGracePeriod returns a context that ends endGracePeriod after ctx, since an interrupted call's changes must still be
// found.
func withGracePeriod(ctx context.Context) (context.Context, context.CancelFunc) {
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(endGracePeriod, cancel) })
	return longer, func() { stop(); cancel() }
}

// BeginWrite opens the span of a file tool, which changes one known file, wherever that lies. Only that file and its
// folders are looked at. The lock is held until End, so the change is surely this call's.
//
// The content that is meant for the file is kept too, so that a write which a kill cuts short can be finished.
func (w *Workspace) BeginWrite(ctx context.Context, caller Caller, name string, content []byte) (*Span, error) {
	t := w.tracker
	if err := t.acquire(ctx); err != nil {
		return nil, err
	}
	s := &Span{tracker: t, span: span{Caller: caller}}
	if err := errors.Join(s.beginWrite(ctx, name, content), t.commit()); err != nil {
		s.release()
		t.unlock()
		return nil, t.wrapError(ctx, err)
	}
	return s, nil
}

func (s *Span) beginWrite(ctx context.Context, name string, content []byte) error {
	t := s.tracker
	if err := t.scanIfSpansOpen(ctx, everyPath); err != nil {
		return err
	}
	prober := t.scanner.Prober(nil, t.room())
	before := prober.Probe(ctx, name).File
	hash, err := t.contents.put(content)
	if err != nil {
		return err
	}
	after := journal.File{Kind: journal.Regular, Mode: before.Mode, AnyMode: !before.Exists(), Size: int64(len(content)), Hash: hash.String(), Inode: before.Inode}
	s.Write = []journal.Change{t.scanner.Change(name, before, after)}
	for folder := path.Dir(name); folder != path.Dir(folder) && !prober.Probe(ctx, folder).Exists(); folder = path.Dir(folder) {
		s.Write = append(s.Write, t.scanner.Change(folder, journal.File{}, journal.File{Kind: journal.Folder, AnyMode: true}))
	}
	for i := range s.Write {
		s.Write[i].ByTool, s.Write[i].ByProduct = true, s.Write[i].Git // whatever its name, the model meant it
	}
	if before.Uncopied != "" {
		s.Uncovered = []string{name + " (" + before.Uncopied + ")"}
	}
	return s.open()
}

// Planned is what a file tool's span means to do to its file.
func (s *Span) Planned() journal.Change { return s.Write[0] }

func (s *Span) endWrite(ctx context.Context) error {
	t := s.tracker
	if err := t.records.add(ctx, s.Caller, s.Began, actualChanges(ctx, t.scanner.Prober(nil, t.room()), s.Write)); err != nil {
		return err
	}
	t.closeSpan(s.ID)
	return t.scanIfSpansOpen(ctx, func(name string) bool { return !s.writes(name) })
}

func (s span) writes(name string) bool {
	return slices.ContainsFunc(s.Write, func(change journal.Change) bool { return change.Path == name })
}

// actualChanges looks at the paths of a planned write, and returns how they really changed.
func actualChanges(ctx context.Context, prober *snapshot.Prober, planned []journal.Change) (changes []journal.Change) {
	for _, change := range planned {
		if now := prober.Probe(ctx, change.Path); !now.Is(change.Before) {
			change.After = now.File
			changes = append(changes, change)
		}
	}
	return changes
}
