package engine

import (
	"slices"
	"sync"
	"time"

	"agent/reins/store"
	"agent/reins/store/journal"
)

// log is a session's journal in memory: its events, their fold, and what watchers see beside them.
// Recording is instant and cannot fail; save puts what has gathered on disk in one commit.
type log struct {
	store  *store.Store
	saving sync.Mutex // held across the disk, which mu never is

	mu        sync.Mutex
	events    []journal.Event
	saved     int // how many of them are on disk
	state     journal.Session
	draft     Draft
	output    string
	chore     string
	running   bool
	elsewhere bool
	changed   chan struct{} // closed and replaced at each change
}

func newLog(sessions *store.Store, id string) *log {
	return &log{store: sessions, state: journal.Session{Task: journal.Summary{Session: id}}, changed: make(chan struct{})}
}

func (l *log) record(body journal.Body) {
	l.add(journal.Event{Time: time.Now(), Body: body})
}

func (l *log) recordFor(call string, body journal.Body) {
	l.add(journal.Event{Time: time.Now(), Call: call, Body: body})
}

// add gives an event its place, task and round, and folds it in.
func (l *log) add(event journal.Event) {
	l.change(func() {
		task := l.state.Task
		event.Seq, event.Task, event.Round = len(l.events)+1, task.Task, task.Spent.Rounds
		switch body := event.Body.(type) {
		case journal.Started:
			event.Task, event.Round = randomID(16), 0
		case journal.Reply:
			l.draft = Draft{} // in the same step, so that no watcher sees both or neither
		case journal.Moved:
			mustAllow(task.State, body.To)
			l.draft, l.output = Draft{}, ""
			if body.To == journal.Planning {
				event.Round++
			}
		}
		l.events = append(l.events, event)
		l.state.Apply(event)
	})
}

func (l *log) show(draft Draft) {
	l.change(func() { l.draft = draft })
}

// showOutput ignores a command that is no longer the one running.
func (l *log) showOutput(tail string) {
	l.change(func() {
		if state := l.state.Task.State; state == journal.Executing || state == journal.Reflecting {
			l.output = tail
		}
	})
}

// busyWith explains a silence, until the function that it returns is called.
func (l *log) busyWith(chore string) (done func()) {
	l.change(func() { l.chore = chore })
	return func() { l.change(func() { l.chore = "" }) }
}

func (l *log) setRunning(running bool) {
	l.change(func() { l.running, l.elsewhere = running, false })
}

func (l *log) change(apply func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	apply()
	close(l.changed)
	l.changed = make(chan struct{})
}

// session returns the fold. Its Steps and Seen are shared: only the session's owner may read them.
func (l *log) session() journal.Session {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.state
}

func (l *log) task() journal.Summary {
	return l.session().Task
}

// save commits the events that are not yet on disk. If it fails they are kept, for the next try.
func (l *log) save() error {
	l.saving.Lock()
	defer l.saving.Unlock()
	l.mu.Lock()
	task, unsaved := l.state.Task, slices.Clip(l.events[l.saved:])
	l.mu.Unlock()
	if len(unsaved) == 0 {
		return nil
	}
	if err := l.store.Append(task, unsaved); err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.saved += len(unsaved)
	return nil
}

// catchUp reads what other processes have added. claimed says that the session's owner is the caller.
func (l *log) catchUp(claimed bool) error {
	l.mu.Lock()
	id, known, fresh, wasElsewhere := l.state.Task.Session, len(l.events), l.saved < len(l.events), l.elsewhere
	l.mu.Unlock()
	if fresh { // no other process has heard of it
		return nil
	}
	events, owned, err := l.store.Events(id, known)
	elsewhere := owned && !claimed
	if err != nil || len(events) == 0 && elsewhere == wasElsewhere {
		return err
	}
	l.change(func() {
		for _, event := range events {
			l.state.Apply(event)
		}
		l.events = append(l.events, events...)
		l.saved, l.elsewhere = len(l.events), elsewhere
	})
	return nil
}
