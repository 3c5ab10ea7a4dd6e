package eventlog

import (
	"slices"
	"time"

	"agent/reins/engine"
	"agent/reins/store/journal"
)

// live is what watchers see beside the events. None of it is stored.
type live struct {
	draft     engine.Draft
	output    string
	activity  string
	since     time.Time
	running   bool
	elsewhere bool
}

// ShowDraft shows the reply that is being streamed.
func (l *Log) ShowDraft(draft engine.Draft) {
	l.change(func() {
		if phase(draft) != phase(l.live.draft) {
			l.live.since = time.Now()
		}
		l.live.draft = draft
	})
}

// phase changes when the clock beside a draft should start again.
func phase(d engine.Draft) [5]bool {
	return [...]bool{d.Queued, d.Retry != "", d.Reasoning != "", d.Text != "", d.Calling != ""}
}

// ShowOutput shows the end of a running command's output. It ignores a command that has been left behind.
func (l *Log) ShowOutput(tail string) {
	l.change(func() {
		if state := l.state.Task.State; state == journal.Executing || state == journal.Reflecting {
			l.live.output = tail
		}
	})
}

// Busy tells watchers what reins is doing, until the function that it returns is called.
func (l *Log) Busy(activity string) (done func()) {
	l.change(func() { l.live.activity, l.live.since = activity, time.Now() })
	return func() { l.change(func() { l.live.activity, l.live.since = "", time.Now() }) }
}

// SetRunning says whether this process is working on the task.
func (l *Log) SetRunning(running bool) {
	l.change(func() { l.live.running, l.live.elsewhere = running, false })
}

// UpdateSince returns the news for a watcher that has read so many events, and a channel that is closed at the next change.
func (l *Log) UpdateSince(read int) (engine.Update, <-chan struct{}, error) {
	l.mu.Lock()
	now, task, changed, dropped, recent := l.live, l.state.Task, l.changed, l.dropped, slices.Clip(l.events)
	l.mu.Unlock()
	events, err := l.after(read, dropped, recent)
	update := engine.Update{
		Events: events, Task: task, Draft: now.draft, Output: now.output, Activity: now.activity,
		Since: now.since, Running: now.running, Elsewhere: now.elsewhere,
	}
	if !now.running && !now.elsewhere {
		update.Task = update.Task.Unowned()
	}
	return update, changed, err
}

// IsElsewhere reports whether another process was running the session at the last look.
func (l *Log) IsElsewhere() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.live.elsewhere
}
