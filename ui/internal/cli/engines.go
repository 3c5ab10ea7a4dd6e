package cli

import (
	"errors"
	"sync"

	"agent/reins/engine"
	"agent/reins/engine/host"
	"agent/reins/store/journal"
	"agent/reins/ui/internal/worktree"
)

// engines keeps an engine for each workspace that a console has opened a session in, since each has its own settings.
type engines struct {
	configFor func(workspace string) (engine.Config, error)
	worktrees worktree.Shelf // share their origin's engine, and so its queue for the model

	mu          sync.Mutex
	byWorkspace map[string]engine.Client
}

func (e *engines) in(workspace string) (engine.Client, error) {
	workspace = e.worktrees.Origin(workspace)
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.byWorkspace[workspace] == nil {
		config, err := e.configFor(workspace)
		if err != nil {
			return nil, err
		}
		started, err := host.New(config)
		if err != nil {
			return nil, err
		}
		e.byWorkspace[workspace] = started
	}
	return e.byWorkspace[workspace], nil
}

func (e *engines) open(task journal.Summary) (engine.Session, error) {
	owner, err := e.in(task.Workspace)
	if err != nil {
		return nil, err
	}
	return owner.Open(task.Session)
}

func (e *engines) close() (err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, started := range e.byWorkspace {
		err = errors.Join(err, started.Close())
	}
	return err
}
