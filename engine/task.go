package engine

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync/atomic"

	"agent/reins/engine/internal/guard"
	"agent/reins/engine/internal/model"
	"agent/reins/store/journal"
)

// task is one stretch of work on a task: from its start or a resume until it next stops.
type task struct {
	session  *Session
	config   *Config
	log      *log
	choice   *choice // the one that model was found by
	model    *model.Model
	budget   *meter
	guards   *guard.Set
	sentBack int      // how often its checks have failed
	own      *ownCall // nil unless the user has made a call of their own

	ctx      context.Context
	halt     context.CancelCauseFunc // takes an *ending
	done     chan struct{}
	question atomic.Pointer[question]
}

func newTask(s *Session) *task {
	t := &task{session: s, config: &s.engine.config, log: s.log, done: make(chan struct{})}
	t.ctx, t.halt = context.WithCancelCause(context.Background())
	t.budget = newMeter(s.log, t.config.Budget, t.halt)
	return t
}

func (t *task) run() {
	defer close(t.done)
	if t.own == nil && t.session.Approval() != ApproveRead {
		t.session.engine.snapshots.warmUp(t.session.files())
	}
	end := t.work()
	t.session.settle(t.ctx)
	t.budget.stopClock()
	t.session.control.Lock()
	defer t.session.control.Unlock()
	t.halt(nil)
	t.session.finish(end)
}

// work runs the loop and says how it ended; nil is completed. A panic fails this task, and spares the others.
func (t *task) work() (end *ending) {
	defer func() {
		if fault := recover(); fault != nil {
			end = &ending{journal.Failed, journal.OwnFault, fmt.Sprintf("reins hit a bug; please report it: %v\n%s", fault, debug.Stack())}
		}
	}()
	if t.own != nil {
		return t.own.make(t.ctx, t)
	}
	err := t.loop(t.ctx)
	switch {
	case err == nil:
		return nil
	case errors.As(context.Cause(t.ctx), &end), errors.As(err, &end):
		return end
	case model.Transient(err) && t.model != nil:
		return &ending{journal.Paused, journal.ServerFault, err.Error()}
	default:
		return &ending{journal.Failed, journal.ServerFault, err.Error()}
	}
}

// commit puts the journal on disk, or pauses the task.
func (t *task) commit() error {
	t.session.trace()
	if err := t.log.save(); err != nil {
		return &ending{journal.Paused, journal.StoreFault, "the session could not be saved: " + err.Error()}
	}
	return nil
}
