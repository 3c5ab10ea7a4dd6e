package engine

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"agent/reins/engine/internal/workspace"
	"agent/reins/store"
)

// filesPatience bounds a wait for a workspace's snapshots that no task's context does. Another process may be taking the first one.
const filesPatience = 5 * time.Minute

// snapshots is the engine's workspaces, and the work on them that no task waits for.
type snapshots struct {
	*workspace.Store
	ctx     context.Context
	stop    context.CancelFunc
	working sync.WaitGroup
}

func newSnapshots(dataDir string, sessions *store.Store) *snapshots {
	s := &snapshots{Store: workspace.NewStore(dataDir)}
	s.Older = sessions.Copy
	s.Exists = func(session string) bool {
		_, err := sessions.Session(session)
		return !errors.Is(err, store.ErrNoSession)
	}
	s.ctx, s.stop = context.WithCancel(context.Background())
	return s
}

// warmUp takes a snapshot while the model reads its prompt. A fault is left for the first call that needs one to report.
func (s *snapshots) warmUp(files *workspace.Workspace) {
	s.working.Go(func() {
		if _, err := files.Scan(s.ctx); err == nil {
			_ = s.Tidy(s.ctx) // the next task tries again
		}
	})
}

// close is called once every task has stopped.
func (s *snapshots) close() {
	s.stop()
	s.working.Wait()
	s.Close()
}

// Prune does all that store.Prune does, and deletes the copies of files that nothing needs now.
func (e *Engine) Prune(ctx context.Context, before time.Time) (store.Pruned, error) {
	first, err := e.snapshots.Prune(ctx) // on a full disk, the database needs the room
	pruned, fault := e.store.Prune(before)
	pruned.Copies, pruned.Bytes = pruned.Copies+first.Copies, pruned.Bytes+first.Bytes
	if pruned.Sessions > 0 || err != nil {
		var second workspace.Pruned
		second, err = e.snapshots.Prune(ctx)
		pruned.Copies, pruned.Bytes = pruned.Copies+second.Copies, pruned.Bytes+second.Bytes
	}
	return pruned, cmp.Or(fault, err)
}
