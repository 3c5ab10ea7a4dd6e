package engine

import (
	"context"
	"time"

	"agent/reins/engine/internal/workspace"
	"agent/reins/store/journal"
	"agent/reins/tools"
)

// This file puts snapshots around a call.

// watch is the span of one call, or of the checks. The zero watch finds nothing.
type watch struct {
	task *task
	span *workspace.Span // nil once it has ended
}

// mayChangeAnything tells a command, a script or a plugin's tool that is not a mere read.
func mayChangeAnything(action tools.Action) bool {
	return action.Effect != tools.Read && (action.Command || action.Source.Name != "")
}

// watchCall begins a call's watch, and adds to its intent what that has found.
func (t *task) watchCall(ctx context.Context, call string, action tools.Action, intent *journal.Intent) (w watch, err error) {
	switch change := action.Change; {
	case change != nil:
		w, err = t.watch(ctx, func() (*workspace.Span, error) {
			return t.session.files().BeginWrite(ctx, t.session.caller(call), change.Path, change.New)
		})
		if err == nil {
			intent.Change, intent.Diff = new(w.span.Planned()), startOfDiff(t.log.mask.Hide(change.Diff))
			intent.Change.Added, intent.Change.Removed, intent.Uncovered = change.Added, change.Removed, w.span.Uncovered
			intent.Change.Before.Hash = change.Before // if the file has changed since, a recovery must not finish this write
		}
	case mayChangeAnything(action):
		if w, err = t.watchAll(ctx, call); err == nil {
			intent.Uncovered = w.span.Uncovered
		}
	case t.session.jobsOpen.Load() > 0 && (action.Command || action.OnJob): // what a job does while the model waits for it is no one else's
		w, err = t.watchAll(ctx, call)
	}
	if intent.Watched = w.span != nil; intent.Watched && action.Change == nil {
		intent.Protect = t.config.Protect
	}
	return w, err
}

func (t *task) watchAll(ctx context.Context, call string) (watch, error) {
	return t.watch(ctx, func() (*workspace.Span, error) { return t.session.files().Begin(ctx, t.session.caller(call)) })
}

func (t *task) watch(ctx context.Context, begin func() (*workspace.Span, error)) (watch, error) {
	defer t.explainWait()()
	span, err := begin()
	t.session.collect(time.Now())
	return watch{t, span}, snapshotFault(ctx, err)
}

// end journals the changes, and returns those that were not known before. A job that the call has left running stays watched.
func (w *watch) end(ctx context.Context, job <-chan struct{}) (collected, error) {
	span := w.span
	if span == nil {
		return collected{}, nil
	}
	w.span = nil
	defer w.task.explainWait()()
	s, end := w.task.session, span.End
	if job != nil {
		end = span.Detach
		s.jobsOpen.Add(1)
		defer s.jobs.Go(func() {
			defer s.jobsOpen.Add(-1)
			<-job
			ctx, cancel := context.WithTimeout(context.Background(), filesPatience)
			defer cancel()
			_ = span.End(ctx) // the next scan finds what this one could not
		})
	}
	err := end(ctx)
	return s.collect(time.Now()), snapshotFault(ctx, err)
}

// abandon ends the watch of a call that did not run, or that panicked.
func (w *watch) abandon() {
	if w.span != nil {
		_, _ = w.end(w.task.ctx, nil) // the task is stopping for another reason
	}
}

func snapshotFault(ctx context.Context, err error) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	}
	return &ending{journal.Paused, journal.StoreFault, err.Error()}
}

// explainWait tells the user of a snapshot that is slow, until the function that it returns is called.
func (t *task) explainWait() (done func()) {
	shown := make(chan func(), 1)
	timer := time.AfterFunc(slowRead, func() { shown <- t.log.busyWith("Taking a snapshot of the files") })
	return func() {
		if !timer.Stop() {
			(<-shown)()
		}
	}
}

// uncovered says what a command could change beyond undo, for a user who is to approve it.
func (t *task) uncovered(ctx context.Context) []string {
	defer t.explainWait()()
	gaps, _ := t.session.files().Scan(ctx) // if no snapshot can be taken, the call will not run
	return gaps
}
