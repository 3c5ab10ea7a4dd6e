package eventlog

import (
	"sync"

	"agent/reins/engine/internal/trace"
	"agent/reins/store/journal"
)

// Trace passes a session's finished steps to reins' log file, and to a collector if there is one.
type Trace struct {
	Log      *trace.Log
	Exporter *trace.Exporter // may be nil

	mu     sync.Mutex
	reader trace.Reader
	read   int // events
	server trace.Server
}

// SetServer names the server that the next steps use.
func (t *Trace) SetServer(provider, url string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.server = trace.Server{Provider: provider, URL: url}
}

// Skip passes over the events of other processes, which have traced them.
func (t *Trace) Skip(events []journal.Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, event := range t.unread(events) {
		t.reader.Read(event)
	}
}

// unread takes the latest events, and returns those that are new. The caller holds mu.
func (t *Trace) unread(events []journal.Event) []journal.Event {
	if len(events) == 0 {
		return nil
	}
	events = events[min(max(t.read-events[0].Seq+1, 0), len(events)):]
	if len(events) > 0 {
		t.read = events[len(events)-1].Seq
	}
	return events
}

// follow never waits for the collector.
func (t *Trace) follow(session string, events []journal.Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, event := range t.unread(events) {
		for _, step := range t.reader.Read(event) {
			step.Session = session
			t.Log.Step(step)
			if t.Exporter != nil {
				t.Exporter.Step(step, t.server)
			}
		}
	}
}
