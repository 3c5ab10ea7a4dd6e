package ui_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"agent/reins/engine/testdata/collector"
	"agent/reins/engine/testdata/fakemodel"
)

const collectorKey = "collector-key-of-some-length"

func TestATaskAndItsResumeAreOneTraceWithNoContent(t *testing.T) {
	t.Parallel()
	u, sink := newUser(t, fakemodel.Ollama), collector.Start(t)
	u.env = append(u.env, "OTEL_EXPORTER_OTLP_ENDPOINT="+sink.URL+"/otlp/", "OTEL_EXPORTER_OTLP_HEADERS=Authorization=Bearer%20"+collectorKey)
	u.model.Script(shell("env; echo private"), fakemodel.Use("private_tool", `{"reason": "private"}`), fakemodel.Say("A private answer."))
	u.run("run", "--approve", "all", "--explain", "--max-rounds", "2", "A private message").expect(3)
	u.run("run", "-c").expect(0)

	spans, step := sink.Spans(), u.steps()[0]
	var names []string
	for _, span := range spans {
		names = append(names, span.Name)
	}
	if got := strings.Join(names, ", "); got != "chat m, execute_tool shell, chat m, execute_tool unknown, invoke_agent reins, chat m, chat m, invoke_agent reins" {
		t.Fatalf("the spans are %s", got)
	}
	root, resumed := spans[4], spans[7]
	for i, parent := range []collector.Span{root, root, root, root, {}, resumed, resumed, root} {
		span := spans[i]
		outside := parent.ID != "" && i != 7 && (span.Start.Before(parent.Start) || span.End.After(parent.End))
		if span.Trace != step.Task || span.Parent != parent.ID || outside || span.Attributes["gen_ai.conversation.id"] != step.Session {
			t.Errorf("span %d is %+v, under %+v", i, span, parent)
		}
	}
	if !spans[0].Client || spans[0].Attributes["gen_ai.usage.input_tokens"] == "0" || spans[1].Failed || !spans[3].Failed || resumed.Failed {
		t.Errorf("the spans are %+v", spans)
	}
	contains(t, fmt.Sprint(spans[0].Attributes), "gen_ai.operation.name:chat", "gen_ai.provider.name:ollama", "gen_ai.request.model:m", "gen_ai.usage.input_tokens:", "service.name:reins",
		"server.address:127.0.0.1", "server.port:")
	contains(t, root.Path+" "+root.Header.Get("Authorization"), "/otlp/v1/traces Bearer "+collectorKey)
	if strings.Contains(sink.Raw(), "private") || strings.Contains(u.lastRequest().Text(), collectorKey) {
		t.Errorf("content reached the collector, or its key the model:\n%q", sink.Raw())
	}
}

func TestContentIsSentOnRequestWithoutKeys(t *testing.T) {
	t.Parallel()
	u, sink, unused := newUser(t, fakemodel.OpenAI), collector.Start(t), collector.Start(t)
	u.env = append(u.env, "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT="+unused.URL)
	u.configure(fmt.Sprintf("[trace]\nendpoint = %q\ncontent = true\nheaders = { Authorization = 'Bearer %s' }", strings.TrimPrefix(sink.URL, "http://"), collectorKey))
	u.model.Script(writeFile("a.txt", strings.Repeat("说", 20_000)), shell(`printf 'forty-two \377'`), fakemodel.Say("It is 42."))
	u.run("run", "--approve", "all", "Count, with "+collectorKey).expect(0)
	spans := sink.Spans()
	if len(spans) != 7 || len(unused.Spans()) > 0 || strings.Contains(sink.Raw(), collectorKey) {
		t.Fatalf("got %d spans:\n%q", len(spans), sink.Raw())
	}
	contains(t, spans[0].Path+spans[0].Header.Get("Authorization"), "/v1/tracesBearer "+collectorKey)
	contains(t, spans[0].Attributes["gen_ai.input.messages"], `[{"role":"user","parts":[{"type":"text","content":"Count, with HIDDEN_SECRET_`)
	contains(t, spans[2].Attributes["gen_ai.output.messages"], `"name":"shell","arguments":{"command":"printf`, `"finish_reason":"tool_call"`)
	contains(t, spans[3].Attributes["gen_ai.tool.call.result"], "forty-two")
	contains(t, spans[4].Attributes["gen_ai.input.messages"], `"type":"tool_call_response"`, "forty-two")
	contains(t, spans[6].Attributes["gen_ai.output.messages"]+spans[6].Attributes["gen_ai.system_instructions"], "It is 42.", u.work)
}

func TestTheRootOfAKilledTaskComesWithItsResume(t *testing.T) {
	t.Parallel()
	u, sink := newUser(t, fakemodel.OpenAI), collector.Start(t)
	u.env = append(u.env, "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT="+sink.URL+"/spans")
	u.model.Script(shell("true"), fakemodel.Step{Text: "Once", Hold: make(chan struct{})})
	cmd := u.command("run", "Work")
	wait := u.start(cmd)
	eventually(t, "spans come while the task runs", func() bool { return len(sink.Spans()) == 2 && len(u.model.Requests()) == 2 })
	_ = cmd.Process.Kill()
	wait()
	u.run("run", "-c").expect(0)
	spans := sink.Spans()
	root := slices.IndexFunc(spans, func(span collector.Span) bool { return span.Parent == "" })
	if len(spans) != 7 || root != 3 || spans[0].Parent != spans[root].ID || spans[0].Path != "/spans" {
		t.Errorf("the spans are %+v", spans)
	}
}

func TestABrokenCollectorIsOnlyLogged(t *testing.T) {
	t.Parallel()
	for logged, handler := range map[string]http.HandlerFunc{
		"refused": nil,
		"401":     func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "private echo", http.StatusUnauthorized) },
		"did not take the last spans within 1s": func(_ http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			<-r.Context().Done()
		},
	} {
		t.Run(logged, func(t *testing.T) {
			t.Parallel()
			u, server := newUser(t, fakemodel.OpenAI), httptest.NewServer(handler)
			if handler == nil {
				server.Close()
			}
			t.Cleanup(server.Close)
			// The library's own patience is far beyond the test's.
			u.env = append(u.env, "OTEL_EXPORTER_OTLP_ENDPOINT="+server.URL, "OTEL_EXPORTER_OTLP_TIMEOUT=600000", "OTEL_BSP_EXPORT_TIMEOUT=600000",
				"OTEL_EXPORTER_OTLP_HEADERS=malformed", "OTEL_RESOURCE_ATTRIBUTES=malformed")
			for i := range 40 { // more than one batch
				u.write(fmt.Sprint(i), fmt.Sprint(i))
				u.model.Script(call("read_file", map[string]string{"path": fmt.Sprint(i)}))
			}
			ran := u.run("run", "--json", "Work").expect(0)
			log := u.read(filepath.Join(u.home, "reins.log"))
			if contains(t, log, logged); ran.stderr != "" || strings.Contains(log, "private") {
				t.Errorf("stderr: %s\nthe log: %s", ran.stderr, log)
			}
		})
	}
}

func TestTheSamplerKeepsOrDropsATaskWhole(t *testing.T) {
	t.Parallel()
	for variables, want := range map[string]int{
		"OTEL_TRACES_EXPORTER=console,OTLP":                                      3,
		"OTEL_TRACES_SAMPLER=always_off":                                         0,
		"OTEL_TRACES_SAMPLER=parentbased_always_off":                             0,
		"OTEL_TRACES_SAMPLER=parentbased_traceidratio OTEL_TRACES_SAMPLER_ARG=0": 0,
		"OTEL_TRACES_SAMPLER=parentbased_traceidratio OTEL_TRACES_SAMPLER_ARG=1": 3,
		"OTEL_TRACES_SAMPLER=misspelt":                                           3,
	} {
		u, sink := newUser(t, fakemodel.OpenAI), collector.Start(t)
		u.env = slices.Concat(u.env, strings.Fields(variables), []string{"OTEL_EXPORTER_OTLP_ENDPOINT=" + sink.URL})
		u.run("run", "Work").expect(0)
		if spans := sink.Spans(); len(spans) != want {
			t.Errorf("%s sent %+v", variables, spans)
		}
	}
}

func TestTheSizeOfABatchComesFromItsVariable(t *testing.T) {
	t.Parallel()
	var batches atomic.Int32
	u, server := newUser(t, fakemodel.OpenAI), httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { batches.Add(1) }))
	t.Cleanup(server.Close)
	u.env = append(u.env, "OTEL_EXPORTER_OTLP_ENDPOINT="+server.URL, "OTEL_BSP_MAX_EXPORT_BATCH_SIZE=1")
	u.run("run", "Work").expect(0)
	if batches.Load() != 3 {
		t.Errorf("three spans came in %d batches", batches.Load())
	}
}

func TestAnEndpointThatCannotBeUsed(t *testing.T) {
	t.Parallel()
	u, sink := newUser(t, fakemodel.OpenAI), collector.Start(t)
	own := slices.Concat(u.env, []string{"OTEL_EXPORTER_OTLP_ENDPOINT=" + sink.URL})
	for variable, warning := range map[string]string{
		"OTEL_SDK_DISABLED=true": "", "OTEL_TRACES_EXPORTER=none": "", "OTEL_EXPORTER_OTLP_PROTOCOL=grpc": "is for gRPC",
		"OTEL_TRACES_EXPORTER=console,zipkin":                                               "only the otlp exporter",
		"OTEL_EXPORTER_OTLP_TRACES_ENDPOINT=" + strings.Replace(sink.URL, "http", "ftp", 1): "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT must be a collector's address",
	} {
		u.env = append(slices.Clip(own), variable)
		u.run("run", "Work").expect(0, warning)
	}
	u.env = own[:len(own)-1]
	u.write(".reins/config.toml", fmt.Sprintf("[trace]\nendpoint = %q", sink.URL))
	u.run("run", "Work").expect(0, "trace.endpoint is ignored")
	u.configure(fmt.Sprintf("[trace]\nendpoint = %q", strings.Replace(sink.URL, "//", "//me:secret@", 1)))
	u.run("run", "Work").expect(2, "trace.endpoint", "cannot hold a password")
	if spans := sink.Spans(); spans != nil {
		t.Errorf("it sent %+v", spans)
	}
}
