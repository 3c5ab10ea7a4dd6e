package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"agent/reins/engine"
	"agent/reins/engine/internal/agent"
	"agent/reins/engine/internal/changes"
	"agent/reins/engine/internal/control"
	"agent/reins/engine/internal/eventlog"
	"agent/reins/store/journal"
)

var errRunning = errors.New("a task is running in this session; pause it first")

// runner starts and ends one session's tasks, one at a time.
type runner struct {
	parts    *agent.Session
	log      *eventlog.Log
	files    changes.History
	isClosed func() bool
	listen   func() (*control.Server, error)

	mu      sync.Mutex                  // makes a task's start, its end and a message's arrival happen one at a time
	owner   *owner                      // used under mu
	server  *control.Server             // likewise; nil unless a task runs
	closed  *control.Server             // the last task's
	running atomic.Pointer[runningTask] // changed under mu
}

type runningTask struct {
	*agent.Task
	done chan struct{}
}

// lock takes mu, once any task that has been told to stop has done so.
func (r *runner) lock() {
	for {
		r.mu.Lock()
		t := r.running.Load()
		if t == nil || !t.Halted() {
			return
		}
		r.mu.Unlock()
		<-t.done
	}
}

// send starts or resumes a task, or queues the message for the one that runs.
func (r *runner) send(text string) error {
	r.lock()
	defer r.mu.Unlock()
	switch {
	case r.isClosed():
		return errClosed
	case r.running.Load() == nil:
		return r.start(text)
	}
	r.enqueue(text)
	return nil
}

// queue is send for another process, which starts a task itself if none runs here any more.
func (r *runner) queue(text string) error {
	r.lock()
	defer r.mu.Unlock()
	if r.running.Load() == nil {
		return engine.ErrNotRunning
	}
	r.enqueue(text)
	return nil
}

func (r *runner) enqueue(text string) {
	if text != "" {
		r.log.Record(journal.Queued{Text: text})
		_ = r.log.Save() // the message is kept either way, and the task's own next save reports the fault
	}
}

// call starts the user's own call of a tool.
func (r *runner) call(title, tool, arguments string) error {
	r.lock()
	defer r.mu.Unlock()
	switch {
	case r.isClosed():
		return errClosed
	case r.running.Load() != nil:
		return errors.New("a task is running; wait for it, or interrupt it first")
	}
	if err := r.owner.acquire(); err != nil {
		return err
	}
	var paused *eventlog.Stop
	if task := r.log.Task(); task.State == journal.Paused {
		paused = eventlog.Pause(task.Reason, "the task is still paused")
	}
	return r.launch(title, true, func(t *agent.Task) *eventlog.Stop { return t.RunCall(tool, arguments, paused) })
}

// start begins or resumes a task. The caller holds mu.
func (r *runner) start(text string) error {
	if err := r.owner.acquire(); err != nil {
		return err
	}
	return r.launch(text, false, (*agent.Task).Run)
}

// launch records a task's start, and runs it. The caller holds mu, and has acquired the session.
func (r *runner) launch(text string, isOwnCall bool, work func(*agent.Task) *eventlog.Stop) error {
	if err := r.files.FinishUndo(); err != nil {
		return cmp.Or(r.owner.release(), err)
	}
	if err := r.recordStart(text, isOwnCall); err != nil {
		return cmp.Or(r.owner.release(), err)
	}
	_ = r.log.Save() // other processes see the task once Send returns; its own first save reports a fault
	r.run(work)
	return nil
}

// run works on the task in a goroutine of its own, and lets other processes steer it.
func (r *runner) run(work func(*agent.Task) *eventlog.Stop) {
	r.owner.reportRepairs()
	if r.server == nil {
		var err error
		if r.server, err = r.listen(); err != nil {
			r.log.NoticeOnce("This session cannot be steered from another terminal: ", err)
		}
	}
	t := &runningTask{agent.NewTask(r.parts), make(chan struct{})}
	r.running.Store(t)
	go func() {
		defer close(t.done)
		stop := work(t.Task)
		r.mu.Lock()
		defer r.mu.Unlock()
		t.Halt(nil)
		r.finish(stop)
	}()
}

// handOver stops the task without recording that.
func (r *runner) handOver(ctx context.Context) error {
	for t := r.running.Load(); t != nil; t = r.running.Load() { // a queued message may start another
		if err := t.HandOver(ctx); err != nil {
			return err
		}
		<-t.done
	}
	return nil
}

// takeOver goes on with a task that another process has let go. If that was in mid-call, it is recovered and resumed.
func (r *runner) takeOver() error {
	r.lock()
	defer r.mu.Unlock()
	isAsLeft, err := r.owner.adopt()
	switch {
	case err != nil:
		return err
	case !isAsLeft:
		return r.launch("", false, (*agent.Task).Run)
	}
	r.log.SetRunning(true)
	r.parts.Settings.Record()
	r.run((*agent.Task).TakeOver)
	return nil
}

// wait returns once no task runs.
func (r *runner) wait() {
	for t := r.running.Load(); t != nil; t = r.running.Load() {
		<-t.done
	}
}

// recordStart journals the message and brings a task to its first state.
func (r *runner) recordStart(text string, isOwnCall bool) error {
	before := r.log.State()
	if _, err := resolveWorkspace(before.Task.Workspace); err != nil {
		return err
	}
	// The user's own call asks no model, so queued messages wait for the next task.
	goal, admits := text, !isOwnCall || before.Task.State == journal.Paused
	if admits && len(before.Queued) > 0 {
		goal = before.Queued[0]
	} else if before.Task.State == journal.Failed {
		goal = cmp.Or(text, before.Task.Goal)
	}
	if before.Task.State != journal.Paused {
		if goal == "" {
			return engine.ErrNothingToResume
		}
		if before.Task.Task != "" { // a commit holds one task's summary, so the last task's end goes first
			if err := r.log.Save(); err != nil {
				return err
			}
		}
		r.log.Record(journal.StartedBy(goal))
		if before.Task.Reason == journal.Unproven && r.log.Task().Goal != before.Task.Goal {
			r.log.Notice("This is a new task. What the last one left failing is held against it only if you set those checks again.")
		}
	}
	r.log.SetRunning(true)
	r.parts.Settings.Record()
	noteFolder(r.parts.Config.DataDir, before.Task.Workspace)
	r.log.Record(journal.Granted{Limit: agent.Grant(r.log.Task().Spent, r.parts.Config.Budget), Protect: r.parts.Config.Protect})
	r.log.Move(journal.Parsing)
	if admits {
		r.log.AdmitQueued()
	}
	if text != "" {
		r.log.Record(journal.Message{Text: text})
	}
	return nil
}

// finish journals how the task ended. A message that came too late to join it starts the next one.
func (r *runner) finish(end *eventlog.Stop) {
	r.running.Store(nil)
	r.owner.reportRepairs()
	switch end {
	case nil:
		r.log.Record(journal.Moved{To: journal.Completed, Evidence: new(r.log.State().Evidence())})
		if len(r.log.State().Queued) > 0 && !r.isClosed() && r.start("") == nil {
			return
		}
	case agent.HandedOver:
	default:
		agent.RecordStop(r.log, time.Now(), end)
	}
	_ = r.log.Save() // so that the socket is gone for no longer than it must be; release reports a fault
	r.server.Close(func() {
		if err := r.owner.release(); err != nil {
			r.log.Notice(fmt.Sprintf("The latest steps are not saved yet: %v", err))
		}
	})
	r.closed, r.server = r.server, nil
	r.log.SetRunning(false)
}

// pause reports whether a task was running here.
func (r *runner) pause() bool {
	isRunning := r.running.Load() != nil
	r.halt(agent.Interrupted)
	return isRunning
}

func (r *runner) answer(question int, answer engine.Answer) error {
	if t := r.running.Load(); t != nil {
		return t.Answer(question, answer)
	}
	return engine.ErrNotAsking
}

func (r *runner) halt(stop *eventlog.Stop) {
	if t := r.running.Load(); t != nil {
		t.Halt(stop)
	}
}

func (r *runner) cancel() error {
	r.halt(agent.Cancelled)
	err := r.whileIdle(func() error {
		if r.log.Task().State == journal.Paused {
			agent.RecordStop(r.log, time.Now(), agent.Cancelled)
		}
		return nil
	})
	if errors.Is(err, errRunning) { // a message has restarted it since
		return nil
	}
	return err
}

// whileIdle acquires the session for some work. It fails with errRunning if a task runs here.
func (r *runner) whileIdle(work func() error) error {
	r.lock()
	defer r.mu.Unlock()
	if r.running.Load() != nil {
		return errRunning
	}
	if err := r.owner.acquire(); err != nil {
		return err
	}
	return cmp.Or(work(), r.owner.release())
}

// amend adds to the journal from outside a task, whether or not one is running.
func (r *runner) amend(record func()) error {
	r.lock()
	defer r.mu.Unlock()
	switch {
	case r.isClosed():
		return errClosed
	case r.running.Load() != nil:
		record()
		_ = r.log.Save() // the task's own next save reports the fault
		return nil
	}
	if err := r.owner.acquire(); err != nil {
		return err
	}
	record()
	return r.owner.release()
}

// refresh reads what other processes have added.
func (r *runner) refresh() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.owner.refresh()
}

// retire keeps any further task from starting through this runner.
func (r *runner) retire() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.isClosed = func() bool { return true }
}

// close waits for the task and its commands to stop, and tries for the last time to save the session.
func (r *runner) close() error {
	r.mu.Lock()
	r.halt(agent.Interrupted) // under mu, so that a Send in flight cannot start a task afterwards
	r.mu.Unlock()
	r.lock()
	closed := r.closed
	r.mu.Unlock()
	closed.Wait() // without mu, which its requests need
	r.lock()
	defer r.mu.Unlock()
	files := r.parts.Files
	hadJobs := files.HasJobs()
	r.parts.Tools.State.Close()
	files.AwaitJobs()
	if hadJobs && files.Protection.Any() {
		_ = r.owner.acquire() // which puts back what they did to protected paths; if another process has the session, that one will
	}
	if err := r.owner.release(); err != nil {
		return fmt.Errorf("the last steps of session %s could not be saved: %w", r.log.Task().Session, err)
	}
	return nil
}
