package engine

import "agent/reins/store/journal"

// TraceConfig says what is recorded beside the journal, and where it is sent.
type TraceConfig struct {
	Endpoint string            // of an OTLP/HTTP collector; "" exports nothing
	Headers  map[string]string // sent to it
	Content  bool              // spans hold messages, arguments and results
	Explain  bool              // the model gives a reason for each call and for stopping
}

func (TraceConfig) explained(offered []journal.Tool) []journal.Tool { return offered }

type tracer struct{}

func newTracer(Config) *tracer { return &tracer{} }

func (*tracer) close() {}
