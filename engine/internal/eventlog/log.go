// Package eventlog holds the end of one session's journal in memory. Everything that happens is recorded here first.
//
// Recording is instant and cannot fail. Save puts what has gathered on disk in one commit (disk.go), and watchers
// follow along through a cursor (live.go). states.go has the table of a task's states.
package eventlog

import (
	"crypto/rand"
	"encoding/hex"
	"slices"
	"strings"
	"sync"
	"time"

	"agent/reins/engine"
	"agent/reins/store"
	"agent/reins/store/journal"
	"agent/reins/tools/secret"
)

// Log is a session's events and their fold. It is safe for concurrent use.
type Log struct {
	Mask *secret.Mask // every event passes it, and so does all that the model is sent

	store  *store.Store
	trace  *Trace
	saving sync.Mutex // held while the disk is written, which mu never is
	queue  sync.Mutex // makes sure that a queued message is admitted or withdrawn, and not both

	mu      sync.Mutex
	dropped int             // how many of the first events are only on disk
	events  []journal.Event // the rest
	saved   int             // how many of those are on disk
	state   journal.Session
	live    live
	changed chan struct{} // closed and replaced at each change
}

// New returns the empty log of a session.
func New(sessions *store.Store, id string, mask *secret.Mask, trace *Trace) *Log {
	return &Log{Mask: mask, store: sessions, trace: trace, state: journal.Session{Task: journal.Summary{Session: id}}, changed: make(chan struct{})}
}

// Record adds an event that happens now.
func (l *Log) Record(body journal.Body) {
	l.Add(journal.Event{Time: time.Now(), Body: body})
}

// RecordFor adds an event about a call, and returns its Seq.
func (l *Log) RecordFor(call string, body journal.Body) int {
	return l.Add(journal.Event{Time: time.Now(), Call: call, Body: body})
}

// Add hides an event's secrets, gives it its place, task and round, and folds it in. It returns its Seq.
func (l *Log) Add(event journal.Event) int {
	event.Body = journal.MapText(event.Body, l.Mask.Hide)
	l.change(func() {
		task := l.state.Task
		event.Seq, event.Task, event.Round = l.dropped+len(l.events)+1, task.Task, task.Spent.Rounds
		switch body := event.Body.(type) {
		case journal.Started:
			event.Task, event.Round = NewID(16), 0
		case journal.Reply:
			l.live.draft = engine.Draft{} // in the same step, so that no watcher sees both or neither
		case journal.Moved:
			mustAllow(task.State, body.To)
			l.live.draft, l.live.output, l.live.since = engine.Draft{}, "", event.Time
			if body.To == journal.Planning {
				event.Round++
			}
		}
		l.events = append(l.events, event)
		l.state.Apply(event)
	})
	return event.Seq
}

// Notice tells the user something that the model need not know.
func (l *Log) Notice(text string) {
	l.Record(journal.Notice{Text: text})
}

// NoticeOnce gives a session one notice that starts with kind.
func (l *Log) NoticeOnce(kind string, cause error) {
	given := slices.ContainsFunc(l.Recent(), func(event journal.Event) bool {
		notice, _ := event.Body.(journal.Notice)
		return strings.HasPrefix(notice.Text, kind)
	})
	if !given {
		l.Notice(kind + cause.Error())
	}
}

// AdmitQueued moves the waiting messages into the conversation.
func (l *Log) AdmitQueued() {
	l.queue.Lock()
	defer l.queue.Unlock()
	for _, text := range l.State().Queued {
		l.Record(journal.Message{Text: text})
	}
}

// WithdrawQueued takes the waiting messages back, and returns them.
func (l *Log) WithdrawQueued() []string {
	l.queue.Lock()
	defer l.queue.Unlock()
	messages := l.State().Queued
	if len(messages) > 0 {
		l.Record(journal.Withdrawn{})
	}
	return messages
}

// change applies a change under the lock, and wakes the cursors.
func (l *Log) change(apply func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	apply()
	close(l.changed)
	l.changed = make(chan struct{})
}

// State returns the fold. Its Steps and Seen are shared: only the session's owner may read them.
func (l *Log) State() journal.Session {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.state
}

// Task returns the summary of the latest task.
func (l *Log) Task() journal.Summary {
	return l.State().Task
}

// Recent returns the latest events, which any goroutine may read. They are at least those of the latest task.
func (l *Log) Recent() []journal.Event {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clip(l.events)
}

// Whole returns all the events and their fold, as of one moment.
func (l *Log) Whole() ([]journal.Event, journal.Session, error) {
	l.mu.Lock()
	dropped, recent, state := l.dropped, slices.Clip(l.events), l.state
	l.mu.Unlock()
	events, err := l.after(0, dropped, recent)
	return events, state, err
}

// NewID returns that many random bytes, in hex.
func NewID(bytes int) string {
	id := make([]byte, bytes)
	_, _ = rand.Read(id) // never fails
	return hex.EncodeToString(id)
}
