package workspace

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"agent/reins/store/journal"
)

// Caller is whose changes a span's are.
type Caller struct {
	Session   string    `json:"session"`
	Task      string    `json:"task"`
	Call      string    `json:"call"`       // empty for the checks
	TaskBegan time.Time `json:"task_began"` // a file that is older is not one that the task made
}

// span is a Span as every process knows it.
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

	workspace *Workspace
	running   *flock.Flock
	stopBeat  context.CancelFunc
}

const (
	beatEvery = 50 * time.Millisecond
	beatSlack = 3 * beatEvery // how long after its last beat a killed reins' command may still have run

	// endPatience is how long End works on once its context has ended. What it leaves is found as after a kill.
	endPatience = 3 * time.Second
)

// Begin takes a snapshot, and opens a span. When it returns, all that the snapshot needs is on disk.
func (w *Workspace) Begin(ctx context.Context, caller Caller) (*Span, error) {
	s := &Span{workspace: w, span: span{Caller: caller}}
	err := w.locked(ctx, func() error {
		if err := w.scan(ctx, everyPath); err != nil {
			return err
		}
		s.Uncovered = w.uncovered()
		return s.open()
	})
	if err != nil {
		s.leave()
		return nil, err
	}
	return s, nil
}

// open is called under the lock.
func (s *Span) open() error {
	s.ID, s.Began = rand.Text(), time.Now()
	running := s.workspace.runningLock(s.ID)
	if err := running.Lock(); err != nil {
		return err
	}
	s.workspace.state.Spans = append(s.workspace.state.Spans, s.span)
	ctx, stop := context.WithCancel(context.Background())
	s.running, s.stopBeat = running, stop
	go func() {
		for beat := time.Tick(beatEvery); ctx.Err() == nil; {
			select {
			case now := <-beat:
				_ = os.Chtimes(running.Path(), now, now) // a missed beat only makes a change doubtful
			case <-ctx.Done():
			}
		}
	}()
	return nil
}

func (w *Workspace) runningLock(id string) *flock.Flock {
	return flock.New(filepath.Join(w.dir, "running", id), flock.SetPermissions(ownerOnlyFile))
}

// diedAt is zero unless the span's process has left it open.
func (w *Workspace) diedAt(s span) time.Time {
	running := w.runningLock(s.ID)
	defer running.Close()
	info, err := os.Stat(running.Path())
	if err != nil {
		return s.Began.Add(beatSlack)
	}
	if free, _ := running.TryLock(); free {
		return info.ModTime().Add(beatSlack)
	}
	return time.Time{}
}

// leave lets go of a span. If it is still open, the next scan takes it for one whose process has died.
func (s *Span) leave() {
	if s.running != nil {
		s.stopBeat()
		s.running.Close()
	}
}

// close is called under the lock.
func (w *Workspace) close(id string) {
	w.state.Spans = slices.DeleteFunc(w.state.Spans, func(s span) bool { return s.ID == id })
	w.state.Active = time.Now()
	_ = os.Remove(w.runningLock(id).Path()) // a prune removes what is missed
}

// Detach records what has changed so far, and leaves the span open for a command that runs on in the background.
func (s *Span) Detach(ctx context.Context) error {
	ctx, cancel := outlasting(ctx)
	defer cancel()
	w := s.workspace
	return w.locked(ctx, func() error {
		err := w.scan(ctx, everyPath)
		if i := slices.IndexFunc(w.state.Spans, func(open span) bool { return open.ID == s.ID }); i >= 0 {
			w.state.Spans[i].Background = true
		}
		s.stopBeat() // what it changes from now on is in doubt anyway
		return err
	})
}

// End records what has changed, and closes the span.
func (s *Span) End(ctx context.Context) error {
	defer s.leave()
	ctx, cancel := outlasting(ctx)
	defer cancel()
	w := s.workspace
	if s.Write != nil {
		defer w.unlock()
		return w.explain(ctx, errors.Join(s.endWrite(ctx), w.commit()))
	}
	return w.locked(ctx, func() error {
		err := w.scan(ctx, everyPath)
		if err == nil {
			w.close(s.ID)
		}
		return err
	})
}

// outlasting ends some time after ctx, since what an interrupted call changed must still be found.
func outlasting(ctx context.Context) (context.Context, context.CancelFunc) {
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(endPatience, cancel) })
	return longer, func() { stop(); cancel() }
}
