// Package collector is an OTLP/HTTP receiver on loopback, for tests. It decodes the protobuf as a real one does.
package collector

import (
	"encoding/hex"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	service "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	common "go.opentelemetry.io/proto/otlp/common/v1"
	otlp "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"
)

// Span is one that was received, with what its request and its resource said.
type Span struct {
	Name, Trace, ID, Parent string
	Client, Failed          bool
	Start, End              time.Time
	Attributes              map[string]string
	Path                    string
	Header                  http.Header
}

// Collector keeps all that it is sent.
type Collector struct {
	URL string

	mu    sync.Mutex
	spans []Span
	raw   strings.Builder
}

// Start returns a Collector that ends with the test.
func Start(t testing.TB) *Collector {
	c := &Collector{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request service.ExportTraceServiceRequest
		body, _ := io.ReadAll(r.Body)
		if err := proto.Unmarshal(body, &request); err != nil || r.Header.Get("Content-Type") != "application/x-protobuf" {
			t.Errorf("the collector got %s: %v", r.Header.Get("Content-Type"), err)
		}
		c.keep(r, body, &request)
		w.Header().Set("Content-Type", "application/x-protobuf")
	}))
	t.Cleanup(server.Close)
	c.URL = server.URL
	return c
}

func (c *Collector) keep(r *http.Request, body []byte, request *service.ExportTraceServiceRequest) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.raw.Write(body)
	for _, resource := range request.GetResourceSpans() {
		for _, scope := range resource.GetScopeSpans() {
			for _, span := range scope.GetSpans() {
				attributes := map[string]string{}
				for _, pair := range slices.Concat(resource.GetResource().GetAttributes(), span.GetAttributes()) {
					attributes[pair.GetKey()] = text(pair.GetValue())
				}
				c.spans = append(c.spans, Span{
					Name: span.GetName(), Trace: hex.EncodeToString(span.GetTraceId()), ID: hex.EncodeToString(span.GetSpanId()), Parent: hex.EncodeToString(span.GetParentSpanId()),
					Client: span.GetKind() == otlp.Span_SPAN_KIND_CLIENT, Failed: span.GetStatus().GetCode() == otlp.Status_STATUS_CODE_ERROR,
					Start: time.Unix(0, int64(span.GetStartTimeUnixNano())), End: time.Unix(0, int64(span.GetEndTimeUnixNano())),
					Attributes: attributes, Path: r.URL.Path, Header: r.Header,
				})
			}
		}
	}
}

func text(value *common.AnyValue) string {
	switch value.GetValue().(type) {
	case *common.AnyValue_IntValue:
		return strconv.FormatInt(value.GetIntValue(), 10)
	case *common.AnyValue_DoubleValue:
		return strconv.FormatFloat(value.GetDoubleValue(), 'g', -1, 64)
	case *common.AnyValue_BoolValue:
		return strconv.FormatBool(value.GetBoolValue())
	case *common.AnyValue_ArrayValue:
		var items []string
		for _, item := range value.GetArrayValue().GetValues() {
			items = append(items, text(item))
		}
		return strings.Join(items, ",")
	default:
		return value.GetStringValue()
	}
}

// Spans returns those so far, in the order in which they came.
func (c *Collector) Spans() []Span {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.spans)
}

// Raw returns every byte of every request's body.
func (c *Collector) Raw() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.raw.String()
}
