package changes

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"agent/reins/engine"
	"agent/reins/engine/internal/eventlog"
	"agent/reins/engine/internal/workspace"
	"agent/reins/store/journal"
	"agent/reins/tools"
)

// slowSnapshot is how long one may take before the user is told.
const slowSnapshot = 250 * time.Millisecond

// Tracker finds what one session's calls do to the files, and journals it.
type Tracker struct {
	Protection *Protection
	Parent     *workspace.Caller // of a sub-task: the call whose changes these are too

	// FindSecrets fills the mask. A reopened session's diffs may be shown before any message has done that.
	FindSecrets  func()
	knowsSecrets sync.Once

	log       *eventlog.Log
	snapshots *Snapshots
	jobs      sync.WaitGroup // the spans of commands in the background
	jobsOpen  atomic.Int32   // how many
}

// NewTracker takes the folder in which to keep the contents that protection replaces.
func NewTracker(config *engine.Config, snapshots *Snapshots, log *eventlog.Log, folder string) *Tracker {
	protection := &Protection{log: log, patterns: config.Protect, unattended: config.Unattended, folder: folder}
	return &Tracker{Protection: protection, log: log, snapshots: snapshots}
}

// Workspace returns the snapshots of the session's folder.
func (t *Tracker) Workspace() *workspace.Workspace {
	return t.snapshots.Workspace(t.log.Task().Workspace)
}

// Caller names a call of the present task to the snapshots.
func (t *Tracker) Caller(call string) workspace.Caller {
	session := t.log.State()
	task := session.Task
	return workspace.Caller{Session: task.Session, Task: task.Task, Call: call, TaskBegan: task.Started, Added: session.Setup.Folders, Parent: t.Parent}
}

// WarmUp takes a snapshot in the background, so that the first command need not wait for one.
func (t *Tracker) WarmUp() { t.snapshots.WarmUp(t.Workspace(), t.log.State().Setup.Folders) }

// Watch is the time during which one call, or the checks, may change files. The zero Watch finds nothing.
type Watch struct {
	tracker *Tracker
	span    *workspace.Span // nil once it has ended
}

// MayChangeAnything is true of a command, a script or a plugin's tool that is not a mere read.
func MayChangeAnything(action tools.Action) bool {
	return action.Effect != tools.Read && (action.Command || action.Source.Name != "")
}

// WatchCall begins a call's Watch, and adds to its intent what that has found.
func (t *Tracker) WatchCall(ctx context.Context, call string, action tools.Action, intent *journal.Intent) (w Watch, err error) {
	switch change := action.Change; {
	case change != nil:
		w, err = t.watch(ctx, func() (*workspace.Span, error) {
			return t.Workspace().BeginWrite(ctx, t.Caller(call), change.Path, change.New)
		})
		if err == nil {
			intent.Change, intent.Diff = new(w.span.Planned()), startOfDiff(t.log.Mask.Hide(change.Diff))
			intent.Change.Added, intent.Change.Removed, intent.Uncovered = change.Added, change.Removed, w.span.Uncovered
			intent.Change.Before.Hash = change.Before // if the file has changed since, a recovery must not finish this write
		}
	case MayChangeAnything(action):
		if w, err = t.WatchAll(ctx, call); err == nil {
			intent.Uncovered = w.span.Uncovered
		}
	case t.jobsOpen.Load() > 0 && (action.Command || action.OnJob): // changes made while the model waits for its job are surely the job's
		w, err = t.WatchAll(ctx, call)
	}
	intent.Watched = w.span != nil
	return w, err
}

// startOfDiff keeps the journal small: the whole of a change is in the copies.
func startOfDiff(diff string) string {
	const most = 8 << 10
	if len(diff) <= most {
		return diff
	}
	return diff[:strings.LastIndexByte(diff[:most], '\n')+1] + "\\ The rest is left out here\n"
}

// WatchAll begins a watch on the whole workspace. The call is empty for the checks.
func (t *Tracker) WatchAll(ctx context.Context, call string) (Watch, error) {
	return t.watch(ctx, func() (*workspace.Span, error) { return t.Workspace().Begin(ctx, t.Caller(call)) })
}

func (t *Tracker) watch(ctx context.Context, begin func() (*workspace.Span, error)) (Watch, error) {
	defer t.explainWait()()
	span, err := begin()
	t.Collect(time.Now())
	return Watch{t, span}, snapshotFault(ctx, err)
}

// End journals the changes and returns them. If the call has left a job running, the watch goes on until that channel is closed.
func (w *Watch) End(ctx context.Context, job <-chan struct{}) (Collected, error) {
	span := w.span
	if span == nil {
		return Collected{}, nil
	}
	w.span = nil
	defer w.tracker.explainWait()()
	t, end := w.tracker, span.End
	if job != nil {
		end = span.Detach
		t.jobsOpen.Add(1)
		defer t.jobs.Go(func() {
			defer t.jobsOpen.Add(-1)
			<-job
			ctx, cancel := context.WithTimeout(context.Background(), Patience)
			defer cancel()
			_ = span.End(ctx) // the next scan finds what this one could not
		})
	}
	err := end(ctx)
	return t.Collect(time.Now()), snapshotFault(ctx, err)
}

// Abandon ends the watch of a call that did not run, or that panicked.
func (w *Watch) Abandon(ctx context.Context) {
	if w.span != nil {
		_, _ = w.End(ctx, nil) // the task is stopping for another reason
	}
}

func snapshotFault(ctx context.Context, err error) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return context.Cause(ctx)
	}
	return eventlog.Pause(journal.StoreFault, err.Error())
}

// explainWait tells the user of a snapshot that is slow, until the function that it returns is called.
func (t *Tracker) explainWait() (done func()) {
	shown := make(chan func(), 1)
	timer := time.AfterFunc(slowSnapshot, func() { shown <- t.log.Busy("Taking a snapshot of the files") })
	return func() {
		if !timer.Stop() {
			(<-shown)()
		}
	}
}

// Uncovered says what a command could change beyond undo, for a user who is to approve it.
func (t *Tracker) Uncovered(ctx context.Context) []string {
	defer t.explainWait()()
	gaps, _ := t.Workspace().Scan(ctx, t.log.State().Setup.Folders...) // if no snapshot can be taken, the call will not run
	return gaps
}

// AwaitJobs waits until the watches of commands in the background have ended. Those must have been stopped.
func (t *Tracker) AwaitJobs() { t.jobs.Wait() }

// HasJobs reports whether a command is running in the background.
func (t *Tracker) HasJobs() bool { return t.jobsOpen.Load() > 0 }

// Settle journals what the session's commands in the background have changed so far.
func (t *Tracker) Settle(ctx context.Context) {
	if t.jobsOpen.Load() > 0 {
		_ = t.Workspace().Settle(ctx) // the next scan finds what this one could not
	}
	t.Collect(time.Now())
}

// ScanIfBusy takes a snapshot if any session has a call under way here, or had one when it was killed.
func (t *Tracker) ScanIfBusy() {
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	_ = t.Workspace().Settle(ctx) // the next scan finds what this one could not
}

// Collected is what has happened to the files since the last Collect.
type Collected struct {
	Changes []journal.Change
	PutBack string // for the model, if protected paths were among them
}

// Collect journals the changes that snapshots have found for this session. The caller must own the session.
// Every change that a command makes passes here, so this is where protected paths are put back.
func (t *Tracker) Collect(at time.Time) (found Collected) {
	events := t.recordsAfter(t.log.State(), at)
	if len(events) == 0 {
		return found
	}
	for _, event := range events {
		t.log.Add(event)
		found.Changes = journal.Joined(found.Changes, event.Body.(journal.Changed).Changes)
	}
	last := events[len(events)-1]
	last.Body = journal.Changed{Task: last.Body.(journal.Changed).Task, Changes: found.Changes}
	made, news := t.Protection.putBack(t.Workspace(), last)
	found = Collected{journal.Joined(found.Changes, made), news}
	kept := Net(found.Changes)
	t.Protection.pointOut(t.Workspace(), kept)
	for _, change := range kept {
		t.log.Mask.ReadFile(t.Workspace().Abs(change.Path))
	}
	return found
}

func (t *Tracker) recordsAfter(session journal.Session, at time.Time) (events []journal.Event) {
	if session.Task.Workspace == "" {
		return nil
	}
	for _, record := range t.Workspace().Records(session.Task.Session, session.LastChanged) {
		if record.Task == session.Task.Task {
			record.Task = ""
		}
		events = append(events, journal.Event{Time: at, Task: session.Task.Task, Round: session.Task.Spent.Rounds, Call: record.Call, Body: record.Changed})
	}
	return events
}

// Events is the journal as it will be once its owner has collected. Any goroutine may call it.
func (t *Tracker) Events() ([]journal.Event, error) {
	events, session, err := t.log.Whole()
	return append(events, t.recordsAfter(session, session.Task.Updated)...), err
}
