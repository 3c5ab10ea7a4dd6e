// Package changes connects a session to its workspace's snapshots.
//
// A Tracker puts snapshots around each call and journals the differences (tracker.go), putting back any to protected
// paths (protect.go). A History reads those events to show, undo and rewind what tasks did (history.go).
package changes

import (
	"context"
	"errors"
	"sync"
	"time"

	"agent/reins/engine/internal/workspace"
	"agent/reins/store"
)

// Patience bounds a wait for a workspace's snapshots when there is no task's context. Another process may be taking the first one.
const Patience = 5 * time.Minute

// Snapshots is the snapshots of every workspace, and the work on them that no task waits for.
type Snapshots struct {
	*workspace.Store
	ctx     context.Context
	stop    context.CancelFunc
	working sync.WaitGroup
}

// NewSnapshots keeps them in the data folder.
func NewSnapshots(dataDir string, sessions *store.Store) *Snapshots {
	s := &Snapshots{Store: workspace.NewStore(dataDir)}
	s.Older = sessions.Copy
	s.Exists = func(session string) bool {
		_, err := sessions.Session(session)
		return !errors.Is(err, store.ErrNoSession)
	}
	s.ctx, s.stop = context.WithCancel(context.Background())
	return s
}

// WarmUp takes a snapshot while the model reads its prompt. A fault is left for the first call that needs one to report.
func (s *Snapshots) WarmUp(files *workspace.Workspace, added []string) {
	s.working.Go(func() {
		if _, err := files.Scan(s.ctx, added...); err == nil {
			_ = s.Tidy(s.ctx) // the next task tries again
		}
	})
}

// Stop ends the work in the background, and closes the files. Every task must have stopped.
func (s *Snapshots) Stop() {
	s.stop()
	s.working.Wait()
	s.Close()
}
