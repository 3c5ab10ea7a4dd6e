package engine

import (
	"slices"
	"sync"
	"time"

	"agent/reins/store"
	"agent/reins/store/journal"
	"agent/reins/tools/secret"
)

// log is a session's journal in memory: its events, their fold, and what watchers see beside them.
// Recording is instant and cannot fail; save puts what has gathered on disk in one commit.
type log struct {
	store  *store.Store
	saving sync.Mutex // held across the disk, which mu never is
	trail  trail
	mask   *secret.Mask // every event passes it, and so does all that the model is sent

	mu        sync.Mutex
	events    []journal.Event
	saved     int // how many of them are on disk
	state     journal.Session
	draft     Draft
	output    string
	chore     string
	since     time.Time // see Update
	running   bool
	elsewhere bool
	changed   chan struct{} // closed and replaced at each change
}

func newLog(sessions *store.Store, id string, mask *secret.Mask) *log {
	return &log{store: sessions, mask: mask, state: journal.Session{Task: journal.Summary{Session: id}}, changed: make(chan struct{})}
}

func (l *log) record(body journal.Body) {
	l.add(journal.Event{Time: time.Now(), Body: body})
}

func (l *log) recordFor(call string, body journal.Body) {
	l.add(journal.Event{Time: time.Now(), Call: call, Body: body})
}

// add hides an event's secrets, gives it its place, task and round, and folds it in.
func (l *log) add(event journal.Event) {
	event.Body = journal.MapText(event.Body, l.mask.Hide)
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
			l.draft, l.output, l.since = Draft{}, "", event.Time
			if body.To == journal.Planning {
				event.Round++
			}
		}
		l.events = append(l.events, event)
		l.state.Apply(event)
	})
}

func (l *log) show(draft Draft) {
	l.change(func() {
		if phase(draft) != phase(l.draft) {
			l.since = time.Now()
		}
		l.draft = draft
	})
}

// phase is the same for as long as one clock should run. A wait keeps its clock when it is explained.
func phase(d Draft) [5]bool {
	return [...]bool{d.Queued, d.Retry != "", d.Reasoning != "", d.Text != "", d.Calling != ""}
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
	l.change(func() { l.chore, l.since = chore, time.Now() })
	return func() { l.change(func() { l.chore, l.since = "", time.Now() }) }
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

// past returns the events so far, which any goroutine may read.
func (l *log) past() []journal.Event {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clip(l.events)
}
