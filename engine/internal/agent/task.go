// Package agent runs one task. Start at loop.go.
//
//	task.go      Session and Task: what a task works with, and its start and end
//	loop.go      the rounds: ask the model, then act on its calls or judge its answer
//	context.go   what the model is shown unasked with a new message
//	choices.go   what a guided model's next reply may be
//	gate.go      the one way from a call to its effect
//	approval.go  whether a call may run, by the rules, the mode or the user
//	together.go  approving several calls of a reply at once
//	folders.go   a folder's own instructions
//	hooks.go     the user's commands that follow a change
//	plan.go      plan mode, in which an answer is a proposal
//	verdict.go   whether an answer completes the task, by the checks and by the form (form.go)
//	baseline.go  the check's first run, before any change
//	targets.go   the files that a request wants written
//	attempts.go  starting afresh, when the model has failed to mend its work
//	parts.go     a request of several steps, one at a time
//	settings.go  what the user can change while a task runs
//	subtask.go   handing a job to a fresh window
//	handover.go  moving a running task to another process
//	state.go     what all of these share: the model and the guards
package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"agent/reins/engine"
	"agent/reins/engine/internal/changes"
	"agent/reins/engine/internal/eventlog"
	"agent/reins/engine/internal/masking"
	"agent/reins/engine/internal/memory"
	"agent/reins/engine/internal/model"
	"agent/reins/engine/internal/prompt"
	"agent/reins/engine/internal/router"
	"agent/reins/engine/internal/taskmemory"
	"agent/reins/engine/internal/toolset"
	"agent/reins/store/journal"
)

// Session is the parts of a session that its tasks work with.
type Session struct {
	Config    *engine.Config
	Log       *eventlog.Log
	Trace     *eventlog.Trace
	Settings  *Settings
	Router    *router.Router
	Tools     *toolset.Set
	Prompt    prompt.Builder
	Compactor *prompt.Compactor
	Files     *changes.Tracker
	Secrets   *masking.Announcer
	Environ   func() []string                           // for commands
	Origin    func() string                             // the workspace that facts and saved rules belong to
	Facts     func(embedFailed func(error)) memory.Bank // that workspace's

	RunSubtask func(context.Context, Subtask) (journal.Session, error)
	parent     *approver // nil unless this is a sub-task
}

// Task is one stretch of work on a task: from its start or a resume until it next stops.
type Task struct {
	*state
	gate          *gate
	verifier      *verifier
	contextLoader *contextLoader
	halt          context.CancelCauseFunc
}

// NewTask starts the task's clock. Run or RunCall must follow.
func NewTask(session *Session) *Task {
	ctx, halt := context.WithCancelCause(context.Background())
	r := &state{Session: session, ctx: ctx, acting: make(chan struct{}, 1), budget: newBudget(session.Log, session.Config.Budget, halt)}
	r.memory = &taskmemory.Memory{Config: r.Config, Log: r.Log, Router: r.Router, Bank: r.Facts, Request: r.form}
	g := &gate{state: r, approver: &approver{state: r}}
	v := &verifier{state: r, gate: g}
	return &Task{state: r, gate: g, verifier: v, contextLoader: &contextLoader{state: r, gate: g}, halt: halt}
}

// Run works on the task, and says why it stopped; nil means that it is complete.
func (t *Task) Run() *eventlog.Stop { return t.run(t.loop) }

func (t *Task) run(work func(context.Context) error) *eventlog.Stop {
	if t.Settings.Approval() != engine.ApproveRead {
		t.Files.WarmUp()
	}
	return t.guarded(func() (stop *eventlog.Stop) {
		switch err := work(t.ctx); {
		case err == nil:
			return nil
		case errors.Is(context.Cause(t.ctx), HandedOver):
			t.prepareHandOver()
			return HandedOver
		case errors.As(context.Cause(t.ctx), &stop), errors.As(err, &stop):
			return stop
		case model.Transient(err) && t.model != nil:
			return eventlog.Pause(journal.ServerFault, err.Error())
		default:
			return eventlog.Fail(journal.ServerFault, err.Error())
		}
	})
}

// RunCall makes the user's own call in place of the loop. If the task was paused, it stops as paused says.
func (t *Task) RunCall(tool, arguments string, paused *eventlog.Stop) *eventlog.Stop {
	return t.guarded(func() *eventlog.Stop {
		if err := cmp.Or(t.gate.passOwn(t.ctx, tool, arguments), context.Cause(t.ctx)); err != nil && !errors.Is(err, HandedOver) {
			stop := Interrupted
			errors.As(cmp.Or(context.Cause(t.ctx), err), &stop)
			if paused != nil {
				return stop
			}
			return eventlog.Cancel(stop.Reason, stop.Detail) // there is nothing to resume
		}
		if t.Secrets.Announce(); paused == nil {
			t.Log.Move(journal.Observing)
			t.Log.Move(journal.Reflecting)
		}
		return paused
	})
}

// guarded turns a panic into the failure of this task, which spares the others.
func (t *Task) guarded(work func() *eventlog.Stop) (stop *eventlog.Stop) {
	defer t.budget.stopClock()
	defer t.Files.Settle(t.ctx)
	defer func() {
		if fault := recover(); fault != nil {
			stop = eventlog.Fail(journal.OwnFault, fmt.Sprintf("reins hit a bug; please report it: %v\n%s", fault, debug.Stack()))
		}
	}()
	return work()
}

// Halt tells the task to stop for a reason, and does not wait. Only the first reason counts.
func (t *Task) Halt(stop error) { t.halt(stop) }

// Halted reports whether it has been told to.
func (t *Task) Halted() bool { return t.ctx.Err() != nil }

// Answer settles the question that waits, if that is the one with this Seq.
func (t *Task) Answer(question int, answer engine.Answer) error {
	return t.gate.approver.answer(question, answer)
}
