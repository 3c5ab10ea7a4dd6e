package model_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"agent/reins/engine/internal/model"
	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/store/journal"
)

func TestRepliesAsServersFrameThem(t *testing.T) {
	const message = `{"content":"Hi","tool_calls":[{"function":{"name":"f","arguments":"{}"}},{"function":{"name":"f","arguments":"{}"}}]}`
	for name, test := range map[string]struct{ body, want string }{
		"no finish but [DONE]": {sse(deltaEvent(`{"content":"Hi"}`)), "Hi"},
		"a finish, no [DONE]":  {`data: {"choices":[{"delta":{"content":"Hi"},"finish_reason":"stop"}]}`, "Hi"},
		"plain JSON":           {"{\n  \"choices\": [{\"message\": " + message + "}]\n}", "Hif{} f{}"},
		"deltas, then it all":  {sse(deltaEvent(`{"content":"Hi"}`), `{"choices":[{"message":{"content":"Hi"},"finish_reason":"stop"}]}`), "Hi"},
		"object arguments":     {sse(deltaEvent(`{"tool_calls":[{"id":7,"function":{"name":"f","arguments":{"n":1e3}}}]}`)), `f{"n":1e3}`},
		"content in parts":     {sse(deltaEvent(`{"content":[{"type":"text","text":"H"},{"type":"text","text":"i"}]}`)), "Hi"},
		"a refusal":            {sse(deltaEvent(`{"content":null,"refusal":"No."}`)), "No."},
		"nulls and pings": {sse(`{"choices":[],"prompt_filter_results":[]}`, `ping`, `{"choices":null,"usage":null,"error":null}`,
			`{"choices":[{"delta":{"content":"Hi","tool_calls":null,"reasoning":null},"finish_reason":""}]}`, deltaEvent("null")), "Hi"},
	} {
		t.Run(name, func(t *testing.T) {
			fake := fakemodel.Start(t, fakemodel.OpenAI)
			fake.Script(fakemodel.Step{Raw: test.body})
			reply := ask(t, load(t, model.Config{BaseURL: fake.URL}))
			if got := reply.Text + describeCalls(reply.Calls); got != test.want {
				t.Errorf("got %s, want %s", got, test.want)
			}
		})
	}
}

func TestReasoningGoesBackUnderItsOwnName(t *testing.T) {
	for delta, field := range map[string]string{
		`{"reasoning":"Hm."}`:                           "reasoning",
		`{"reasoning_content":"Hm."}`:                   "reasoning_content",
		`{"reasoning":"Hm.","reasoning_content":"Hm."}`: "reasoning_content",
	} {
		fake := fakemodel.Start(t, fakemodel.OpenAI)
		fake.Script(fakemodel.Step{Raw: sse(deltaEvent(delta), deltaEvent(`{"content":"Hi"}`))})
		m := load(t, model.Config{BaseURL: fake.URL})
		ask(t, m, hello[0], journal.Event{Body: ask(t, m)}, said("More."))
		wantWords(t, lastBody(fake), `{"content":"Hi","`+field+`":"Hm.","role":"assistant"}`)
	}
}

func TestOpenAIUsage(t *testing.T) {
	for _, last := range []string{
		`{"choices":[],"usage":{"prompt_tokens":90,"completion_tokens":7,"prompt_tokens_details":{"cached_tokens":80}},"timings":{"predicted_ms":1500}}`,
		`{"choices":[],"timings":{"cache_n":80,"prompt_n":10,"predicted_n":7,"predicted_ms":1500.0}}`,
	} {
		fake := fakemodel.Start(t, fakemodel.OpenAI)
		fake.Script(fakemodel.Step{Raw: lastEvent(fakemodel.OpenAI) + sse(last)})
		got := ask(t, load(t, model.Config{BaseURL: fake.URL})).Usage
		if want := (journal.Usage{Prompt: 90, Cached: 80, Completion: 7, FirstToken: got.FirstToken, Writing: 1500 * time.Millisecond}); got != want {
			t.Errorf("got %+v from %s", got, last)
		}
	}
}

func TestOpenAIWindow(t *testing.T) {
	for _, test := range []struct {
		models, props    string
		configured, want int
	}{
		{models: `{"data":[{"id":"other","max_model_len":1},{"id":"m","max_model_len":4000}]}`, want: 4000},
		{models: `[{"id":"m","context_length":"4000","meta":"odd"}]`, want: 4000},
		{models: `{"data":[{"id":"any.gguf","meta":{"n_ctx":4000,"n_ctx_train":9000}}]}`, want: 4000},
		{models: `{"data":[{"id":"m","max_model_len":8000}]}`, props: `{"default_generation_settings":{"n_ctx":4000}}`, want: 4000},
		{models: `{"data":[{"id":"m","max_model_len":8000}]}`, configured: 4000, want: 4000},
		{models: `{"data":[{"id":"m","max_model_len":-1}]}`, props: "<html>"},
		{},
	} {
		fake := fakemodel.Start(t, fakemodel.OpenAI, fakemodel.WithPage("/v1/models", test.models), fakemodel.WithPage("/props", test.props))
		if got := prefix(load(t, model.Config{BaseURL: fake.URL, Context: test.configured})).Window; got != test.want {
			t.Errorf("%+v gives %d", test, got)
		}
	}
}

func TestARefusedFieldIsLeftOutFromThenOn(t *testing.T) {
	fake := fakemodel.Start(t, fakemodel.OpenAI)
	fake.Each(func(r fakemodel.Request) fakemodel.Step {
		switch body := string(r.Body); {
		case strings.Contains(body, `"max_tokens"`):
			return fakemodel.Step{Status: http.StatusBadRequest, Error: "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."}
		case strings.Contains(body, `"stream_options"`):
			return fakemodel.Step{Status: http.StatusUnprocessableEntity, Raw: `{"detail":[{"loc":["body","stream_options"],"msg":"Extra inputs are not permitted"}]}`}
		}
		return fakemodel.Say("Hi")
	})
	m := load(t, model.Config{BaseURL: fake.URL, MaxOutputTokens: 99, Temperature: new(0.0), Think: "low"})
	ask(t, m)
	ask(t, m)
	if got := len(fake.Requests()); got != 4 {
		t.Errorf("it took %d requests, want two refused and two answered", got)
	}
	wantWords(t, lastBody(fake), `"max_completion_tokens":99`, `"temperature":0`, `"reasoning_effort":"low"`)
}

func TestAFieldIsKeptIfLeavingItOutDidNotHelp(t *testing.T) {
	fake := fakemodel.Start(t, fakemodel.OpenAI)
	full := fakemodel.Step{Status: http.StatusBadRequest, Error: "maximum context length is 8192 tokens, with max_tokens"}
	fake.Script(full, full)
	m := load(t, model.Config{BaseURL: fake.URL, MaxOutputTokens: 99, Think: "off"})
	wantWords(t, askInVain(t, m), "maximum context length")
	ask(t, m)
	wantWords(t, lastBody(fake), `"max_tokens":`, `"enable_thinking":false`)
}
