package trace

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	api "go.opentelemetry.io/otel/trace"
)

const (
	closeTimeout = time.Second // for the last spans
	batchWait    = time.Second
	batchSize    = 64 // spans; with content, a larger batch is more than many collectors take
)

// Collector is where spans go.
type Collector struct {
	URL     string
	Headers map[string]string
	Content bool
	Hide    func(string) string // takes the keys out of a text
}

// Exporter sends steps as spans, from a queue in the background. A full queue drops them, and a failed batch is not sent again.
type Exporter struct {
	collector   Collector
	provider    *sdk.TracerProvider
	tracer      api.Tracer
	log         *Log
	cancelSends context.CancelFunc
}

// NewExporter contacts no one yet. If the collector cannot be used, it logs why and returns nil.
func NewExporter(collector Collector, log *Log) *Exporter {
	// The library would print over the console, and take a bad address for its default one.
	otel.SetLogger(logr.Discard())
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(error) {}))
	if address, err := url.Parse(collector.URL); err != nil || address.Hostname() == "" {
		log.lines.Warn("export", "error", "the collector's address is no URL")
		return nil
	}
	options := []otlptracehttp.Option{otlptracehttp.WithEndpointURL(collector.URL), otlptracehttp.WithRetry(otlptracehttp.RetryConfig{})}
	if collector.Headers != nil {
		options = append(options, otlptracehttp.WithHeaders(collector.Headers))
	}
	client, err := otlptracehttp.New(context.Background(), options...)
	if err != nil {
		log.lines.Warn("export", "error", err.Error())
		return nil
	}
	alive, cancelSends := context.WithCancel(context.Background())
	e := &Exporter{collector: collector, log: log, cancelSends: cancelSends}
	// A fault in OTEL_RESOURCE_ATTRIBUTES leaves the rest.
	service, _ := resource.New(alive, resource.WithAttributes(attribute.String("service.name", agentName)), resource.WithTelemetrySDK(), resource.WithFromEnv())
	e.provider = sdk.NewTracerProvider(sdk.WithBatcher(sender{client, alive, e}, batchOptions()...), sdk.WithResource(service), sdk.WithIDGenerator(contextIDs{}))
	e.tracer = e.provider.Tracer(agentName, api.WithSchemaURL(conventions))
	return e
}

// batchOptions gives reins' defaults only where a variable is unset, since an option would override it.
func batchOptions() (options []sdk.BatchSpanProcessorOption) {
	if os.Getenv("OTEL_BSP_SCHEDULE_DELAY") == "" {
		options = append(options, sdk.WithBatchTimeout(batchWait))
	}
	if os.Getenv("OTEL_BSP_MAX_EXPORT_BATCH_SIZE") == "" {
		options = append(options, sdk.WithMaxExportBatchSize(batchSize))
	}
	return options
}

// Step queues a step's span, if it has one. The task's ID is the trace's. Each run of the task is a span, with its steps
// beneath it; the first is the root, and its ID follows from the task's, so that any process can continue the trace.
func (e *Exporter) Step(step Step, server Server) {
	span, ok := spanOf(step, server)
	trace, err := api.TraceIDFromHex(step.Task)
	if !ok || err != nil {
		return
	}
	own, parent, start := ids{trace: trace}, runID(step.Task, step.run.number), step.Start
	if step.endsRun() {
		own.span, parent, start = parent, runID(step.Task, 1), step.run.start
	} else {
		_, _ = rand.Read(own.span[:]) // never fails
	}
	ctx := context.WithValue(context.Background(), contextIDs{}, own)
	if parent != own.span {
		// The root is sent last, but a sampler may go by it. Samplers decide by the trace's ID, so a root that is never ended tells.
		_, root := e.tracer.Start(ctx, "")
		ctx = api.ContextWithSpanContext(ctx, root.SpanContext().WithSpanID(parent))
	}
	if e.collector.Content {
		span.attributes = append(span.attributes, e.contentOf(step)...)
	}
	_, started := e.tracer.Start(ctx, span.name, api.WithTimestamp(start), api.WithSpanKind(span.kind), api.WithAttributes(span.attributes...))
	if fault := step.fault(); fault != "" {
		started.SetAttributes(attribute.String("error.type", fault))
		started.SetStatus(codes.Error, fault)
	}
	started.End(api.WithTimestamp(step.Start.Add(step.Took())))
}

// Close sends what is queued, and gives up on that after closeTimeout.
func (e *Exporter) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	defer e.cancelSends()
	if e.provider.Shutdown(ctx) != nil {
		e.log.lines.Warn("export", "error", fmt.Sprintf("the collector did not take the last spans within %s", closeTimeout))
	}
}

// sender logs each batch that fails, and lets Close abandon one that hangs.
type sender struct {
	sdk.SpanExporter
	alive context.Context
	e     *Exporter
}

func (s sender) ExportSpans(ctx context.Context, spans []sdk.ReadOnlySpan) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.alive, cancel)()
	err := s.SpanExporter.ExportSpans(ctx, spans)
	if err != nil && s.alive.Err() == nil {
		cause, _, _ := strings.Cut(err.Error(), "body:") // which may quote a span or a header
		if strings.Contains(cause, "partial success") {
			cause = "the collector refused some of them"
		}
		s.e.log.lines.Warn("export", "spans", len(spans), "error", shortNote(s.e.collector.Hide(strings.TrimRight(cause, " ("))))
	}
	return err
}

type ids struct {
	trace api.TraceID
	span  api.SpanID
}

// contextIDs takes a span's IDs from its context, where this type is their key too.
type contextIDs struct{}

func (contextIDs) NewIDs(ctx context.Context) (api.TraceID, api.SpanID) {
	given, _ := ctx.Value(contextIDs{}).(ids)
	return given.trace, given.span
}

func (g contextIDs) NewSpanID(ctx context.Context, _ api.TraceID) api.SpanID {
	_, span := g.NewIDs(ctx)
	return span
}

func runID(task string, number int) api.SpanID {
	sum := sha256.Sum256(fmt.Append(nil, task, "/", number))
	return api.SpanID(sum[:8])
}
