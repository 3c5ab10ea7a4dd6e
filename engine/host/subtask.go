package host

import (
	"context"
	"errors"

	"agent/reins/engine/internal/agent"
	"agent/reins/engine/internal/eventlog"
	"agent/reins/store/journal"
)

// runSubtask runs a job in a session of its own until it stops, and pauses it if ctx ends first.
func (s *session) runSubtask(ctx context.Context, job agent.Subtask) (journal.Session, error) {
	h, id := s.host, eventlog.NewID(6)
	parts := h.partsFor(id, &job.Config, s.log.Mask) // with the same mask, a placeholder means the same in both
	parts.Adopt(job)
	child := newSession(h, parts)
	child.log.Record(journal.Opened{Workspace: s.log.Task().Workspace, Parent: s.ID()})
	h.mu.Lock()
	h.sessions[id] = child
	h.mu.Unlock()
	defer func() { // a later message finds a session like any other
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(h.sessions, id)
	}()

	if err := child.runner.send(job.Prompt); err != nil {
		return journal.Session{}, err
	}
	defer context.AfterFunc(ctx, func() { child.runner.pause() })()
	child.runner.wait()
	state := child.log.State()
	err := child.runner.cancel() // its answer could never reach the parent, so it must not stand as unfinished
	child.runner.retire()
	return state, errors.Join(err, child.runner.close())
}
