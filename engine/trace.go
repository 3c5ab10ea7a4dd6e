package engine

import (
	"sync"

	"agent/reins/engine/internal/model"
	"agent/reins/engine/internal/trace"
	"agent/reins/store/journal"
)

// TraceConfig says what is recorded beside the journal, and where it is sent.
type TraceConfig struct {
	Endpoint string            // the whole URL that takes OTLP/HTTP spans; "" exports nothing
	Headers  map[string]string // sent to it; nil leaves them to OpenTelemetry's variables
	Content  bool              // spans hold messages, arguments and results
	Explain  bool              // the model gives a reason for each call and for stopping
}

func (c TraceConfig) explained(offered []journal.Tool) []journal.Tool {
	if c.Explain {
		return model.Explained(offered)
	}
	return offered
}

// tracer is where an engine's steps go: to the log, and to a collector if there is one.
type tracer struct {
	log      *trace.Log
	exporter *trace.Exporter // may be nil
}

func newTracer(config Config, secrets secrets) *tracer {
	t, c := &tracer{log: trace.NewLog(config.DataDir)}, config.Trace
	if c.Endpoint != "" {
		t.exporter = trace.NewExporter(trace.Collector{URL: c.Endpoint, Headers: c.Headers, Content: c.Content, Hide: secrets.newMask().Hide}, t.log)
	}
	return t
}

func (t *tracer) close() {
	if t.exporter != nil {
		t.exporter.Close()
	}
}

// trail is how far a session's journal has been traced.
type trail struct {
	mu       sync.Mutex
	reader   trace.Reader
	read     int // events
	provider string
}

func (t *trail) setProvider(provider string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.provider = provider
}

// skip passes over what other processes have done, and so have traced.
func (t *trail) skip(events []journal.Event) {
	t.follow(events, func(trace.Step) {})
}

func (t *trail) follow(events []journal.Event, take func(trace.Step)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for ; t.read < len(events); t.read++ {
		for _, step := range t.reader.Read(events[t.read]) {
			take(step)
		}
	}
}

// trace passes on the steps that have ended since it last did. It never waits for the collector.
func (s *Session) trace() {
	tracer, id, trail := s.engine.tracer, s.ID(), &s.log.trail
	trail.follow(s.log.past(), func(step trace.Step) {
		step.Session = id
		tracer.log.Step(step)
		if tracer.exporter != nil {
			tracer.exporter.Step(step, trail.provider)
		}
	})
}
