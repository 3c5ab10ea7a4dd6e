package model_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"agent/reins/engine/internal/model"
	"agent/reins/engine/testdata/fakemodel"
)

func TestHostedRefusalsNameTheirCause(t *testing.T) {
	fake := fakemodel.Start(t, fakemodel.OpenAI)
	m := load(t, model.Config{BaseURL: fake.URL, APIKey: "some-key", APIKeyEnv: "MY_KEY", ToolCalls: "native"})
	for _, test := range []struct {
		status     int
		body, want string
	}{
		{400, `[{"error":{"code":400,"message":"API key not valid. Please pass a valid API key."}}]`, "Request: API key not valid. Please pass a valid API key. Check the API key in MY_KEY."},
		{400, `{"error":{"message":"API key expired. Please renew it."}}`, "MY_KEY"},
		{404, `{"error":{"message":"This model is only supported in v1/responses and not in v1/chat/completions."}}`, "The address is right"},
		{404, `{"error":{"message":"No endpoints found matching your data policy"}}`, "does not chat with this one"},
		{404, `{"error":{"code":"DeploymentNotFound","message":"No such resource."}}`, "--model"},
		{400, `{"error":{"message":"Provider returned error","metadata":{"raw":"{\"error\":{\"message\":\"bad schema\"}}"}}}`, "Provider returned error: bad schema."},
		{200, `{"error":{"message":"Provider returned error","code":400,"metadata":{"raw":"plain words"}}}`, "error: plain words."},
		{400, `{"error":{"message":"The prompt was filtered; its input length is fine","code":"content_filter"}}`, "content filter refused"},
		{400, `{"error":{"message":"Invalid 'tools': array too long. Expected an array with maximum length 128"}}`, "tools.enabled"},
		{401, `{"error":"unauthorized","signin_url":"https://cloud.invalid/connect"}`, "`ollama signin` on its machine, or open https://cloud.invalid/connect"},
		{503, `{"error":"error loading model: unknown architecture"}`, "did not load"},
		{200, sse(`{"choices":[{"delta":{"content":"It"},"finish_reason":"content_filter: RECITATION"}]}`), "content filter of"},
	} {
		fake.Script(fakemodel.Step{Status: test.status, Raw: test.body})
		err := askInVain(t, m)
		if wantWords(t, err, test.want); strings.Contains(err.Error(), "--base-url") {
			t.Errorf("the address is blamed: %v", err)
		}
	}
}

func TestAKeyThatWasHeldBackIsNotBlamed(t *testing.T) {
	fake := fakemodel.Start(t, fakemodel.OpenAI)
	fake.Script(fakemodel.Step{Status: 400, Error: "Missing Authorization header."})
	m := load(t, model.Config{BaseURL: fake.URL, APIKey: "some-key", APIKeyEnv: "MY_KEY", KeyOnDemand: true})
	wantWords(t, askInVain(t, m), "MY_KEY was not sent", "model.api_key_env")
}

func TestAWaitInTheBody(t *testing.T) {
	fake := fakemodel.Start(t, fakemodel.OpenAI)
	m := load(t, model.Config{BaseURL: fake.URL, Retries: 1})
	for body, want := range map[string]string{
		`[{"error":{"message":"Please retry in 1s.","details":[{"retryDelay":"300s"}]}}]`: "5m0s",
		`{"error":{"message":"Rate limit reached. Please try again in 7m12.4s."}}`:        "7m12s",
		`{"error":{"message":"Please retry after 200 seconds."}}`:                         "3m20s",
		`{"error":{"message":"Try again in 5 minutes."}}`:                                 "5m0s",
		`{"error":"Retry in 240000 milliseconds"}`:                                        "4m0s",
		`{"retry_after":180}`: "3m0s",
	} {
		fake.Script(fakemodel.Step{Status: http.StatusTooManyRequests, Raw: body})
		wantWords(t, askInVain(t, m), "a wait of "+want)
	}
}

func TestARequestOverAMinutesTokensLowersTheWindow(t *testing.T) {
	for status, words := range map[int]string{
		413: "Rate limit on tokens per minute (TPM): Limit 8000, Requested 9000",
		429: "Request too large for m on tokens per min (TPM): Limit 8000, Requested 9000.",
	} {
		fake := fakemodel.Start(t, fakemodel.OpenAI)
		fake.Script(fakemodel.Step{Status: status, Error: words})
		m := load(t, model.Config{BaseURL: fake.URL, Retries: 3})
		err := askInVain(t, m, said(strings.Repeat("word ", 9000)))
		if _, overflowed := errors.AsType[*model.Overflow](err); !overflowed || prefix(m).Window != 8000 {
			t.Errorf("%d gave %v, and a window of %d", status, err, prefix(m).Window)
		}
	}
}

func TestABrokenOffReplyIsAskedForAgain(t *testing.T) {
	fake := fakemodel.Start(t, fakemodel.OpenAI)
	fake.Script(fakemodel.Step{Raw: sse(`{"choices":[{"delta":{"content":"The"},"finish_reason":"insufficient_system_resource"}]}`)})
	if got := ask(t, load(t, model.Config{BaseURL: fake.URL, Retries: 1})).Text; got != "All finished." {
		t.Errorf("got %q", got)
	}
}

func TestARefusedFieldIsRememberedUnderTheSameSettings(t *testing.T) {
	for _, test := range []struct {
		wire            fakemodel.Wire
		refusal, wanted string
	}{
		{fakemodel.OpenAI, "Function tools with reasoning_effort are not supported for m. Use /v1/responses or set reasoning_effort to 'none'.", `"reasoning_effort":"none"`},
		{fakemodel.OpenAI, "Unsupported parameter: 'max_tokens' is not supported with this model.", `"max_completion_tokens":20000`},
		{fakemodel.OpenAI, "Invalid max_tokens value for m-9999, the valid range of max_tokens is [1, 8192]", `"max_tokens":8192`},
		{fakemodel.Ollama, "max_tokens (20000) exceeds model's maximum output tokens (16,384) for model m", `"num_predict":16384`},
	} {
		fake := fakemodel.Start(t, test.wire)
		fake.Each(func(r fakemodel.Request) fakemodel.Step {
			if !strings.Contains(string(r.Body), test.wanted) {
				return fakemodel.Step{Status: 400, Error: test.refusal}
			}
			return fakemodel.Say("Hi")
		})
		notes, config := notebook{}, model.Config{BaseURL: fake.URL, MaxOutputTokens: 20000}
		var counts []int
		for _, temperature := range []float64{0, 0, 1} {
			fake.Forget()
			config.Temperature = &temperature
			ask(t, loadWith(t, config, notes))
			counts = append(counts, len(fake.Requests()))
		}
		if fmt.Sprint(counts) != "[2 1 2]" {
			t.Errorf("%q took %v requests", test.refusal, counts)
		}
	}
}

func TestLoadingIsOutwaitedWithoutRetries(t *testing.T) {
	fake := fakemodel.Start(t, fakemodel.OpenAI)
	var refusals atomic.Int32
	server := dial(t, model.Config{BaseURL: serve(t, func(w http.ResponseWriter, r *http.Request) {
		if refusals.Add(-1) >= 0 {
			http.Error(w, `{"error":{"type":"unavailable_error","message":"Loading model"}}`, http.StatusServiceUnavailable)
		} else {
			fake.ServeHTTP(w, r)
		}
	})})
	var shown []bool
	show := func(d model.Draft) { shown = append(shown, d.Loading) }
	refusals.Store(3)
	m, err := server.Load(model.ShowingLoad(t.Context(), show), "m", nil)
	if err != nil || fmt.Sprint(shown) != "[true true true false]" {
		t.Fatalf("Load showed %v, and gave %v", shown, err)
	}
	refusals.Store(20)
	if reply, err := m.Ask(t.Context(), model.Question{Prefix: prefix(m), Conversation: hello}, show); err != nil || reply.Text == "" {
		t.Errorf("Ask gave %+v, %v", reply, err)
	}
	refusals.Store(1 << 30)
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := server.Load(model.ShowingLoad(ctx, func(model.Draft) { cancel() }), "m", nil); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled wait gave %v", err)
	}
}

func TestTheWindowInEachList(t *testing.T) {
	for _, entry := range []string{`{"id":"m","max_context_length":8192}`, `{"id":"models/m","max_input_tokens":8192}`} {
		fake := fakemodel.Start(t, fakemodel.OpenAI, fakemodel.WithPage("/v1/models", `{"data":[{"id":"other"},`+entry+`]}`))
		config := model.Config{BaseURL: fake.URL}
		if window, err := prefix(load(t, config)).Window, dial(t, config).Check(t.Context(), "m"); window != 8192 || err != nil {
			t.Errorf("%s gives %d and %v", entry, window, err)
		}
	}
}

func TestLMStudioIsAskedAgainOnceItHasLoaded(t *testing.T) {
	fake := fakemodel.Start(t, fakemodel.OpenAI, fakemodel.WithPage("/v1/models", `{"data":[{"id":"m"}]}`))
	m := load(t, model.Config{BaseURL: serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/api/v1/models" {
			fake.ServeHTTP(w, r)
			return
		}
		loaded := strings.Repeat(`{"id":"m","config":{"context_length":8192}}`, min(len(fake.Requests()), 1))
		fmt.Fprintf(w, `{"models":[{"key":"m","params_string":"1.7B","max_context_length":131072,"loaded_instances":[%s]}]}`, loaded)
	})})
	if p := prefix(m); p.Mode != "guided" || p.Window != 0 {
		t.Fatalf("before it loads, the mode is %s and the window %d", p.Mode, p.Window)
	}
	ask(t, m)
	wantWords(t, askInVain(t, m), "is now 8192 tokens")
	ask(t, m)
}

func TestARouterIsAskedAboutTheOneModel(t *testing.T) {
	var asked atomic.Int32
	m := load(t, model.Config{BaseURL: serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch n := min(asked.Load(), 2); {
		case r.URL.Path == "/v1/models":
			fmt.Fprintf(w, `{"data":[{"id":"a","owned_by":"llamacpp"},{"id":"m","owned_by":"llamacpp","status":{"value":%q},"meta":{"n_params":%d}}]}`,
				[]string{"unloaded", "loading", "loaded"}[n], n/2*1e9)
		case r.URL.String() == "/props?model=m" && asked.Add(1) > 1:
			fmt.Fprint(w, `{"default_generation_settings":{"n_ctx":8192}}`)
		default:
			http.NotFound(w, r)
		}
	})})
	if p := prefix(m); p.Window != 8192 || p.Mode != "guided" {
		t.Errorf("the window is %d and the mode %s", p.Window, p.Mode)
	}
}

func TestARouterIsNotAskedToLoadAgainWhatFailed(t *testing.T) {
	wantWords(t, askInVain(t, load(t, model.Config{BaseURL: serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/v1/models":
			fmt.Fprint(w, `{"data":[{"id":"m","owned_by":"llamacpp","status":{"value":"unloaded","failed":true}}]}`)
		case "/v1/chat/completions":
			http.Error(w, "model name=m failed to load", http.StatusInternalServerError)
		default:
			t.Errorf("it asked for %s", r.URL)
		}
	})})), "did not load")
}

func TestWhatOllamaSaysOfAModelIsFollowed(t *testing.T) {
	const info = `"model_info":{"general.architecture":"x","x.context_length":131072}`
	for _, test := range []struct{ show, think, want string }{
		{`"remote_host":"https://cloud.invalid"`, "", `"num_ctx":131072`},
		{`"parameters":"stop \"x\"\nnum_ctx      65536"`, "", `"num_ctx":65536`},
		{`"parameters":"num_ctx 1.048576e+06"`, "", `"num_ctx":131072`},
		{`"thinking":{"values":["high","low"],"default":"high"}`, "off", `"think":"low"`},
		{`"details":{"family":"gptoss"}`, "none", `"think":"low"`},
		{`"thinking":{"values":[false,"low"],"default":"low"}`, "none", `"think":false`},
	} {
		fake := fakemodel.Start(t, fakemodel.Ollama, fakemodel.WithPage("/api/show", "{"+info+","+test.show+"}"))
		ask(t, load(t, model.Config{BaseURL: fake.URL, Think: test.think}))
		wantWords(t, lastBody(fake), test.want)
	}
}

func TestACloudModelNeedsNoDownload(t *testing.T) {
	fake := fakemodel.Start(t, fakemodel.Ollama, fakemodel.WithPage("/api/show", `{}`))
	server := dial(t, model.Config{BaseURL: fake.URL})
	if cloud, local := server.Check(t.Context(), "big:120b-cloud"), server.Check(t.Context(), "wordcloud"); cloud != nil || !errors.Is(local, model.ErrUnknownModel) {
		t.Errorf("the cloud's gives %v, and the other %v", cloud, local)
	}
}

func TestEachGraphicsCardsWordsForNoMemory(t *testing.T) {
	for _, words := range []string{"hipMalloc failed", "vk::Device::allocateMemory: ErrorOutOfDeviceMemory", "error loading model: Insufficient Memory", "failed to reserve graph"} {
		fake := fakemodel.Start(t, fakemodel.Ollama)
		fake.Script(fakemodel.Step{Status: 500, Error: words})
		wantWords(t, askInVain(t, load(t, model.Config{BaseURL: fake.URL})), "is now 16384")
	}
}

func TestAnExamFallsBackOnATasksSettings(t *testing.T) {
	fake := fakemodel.Start(t, fakemodel.OpenAI)
	refuseWhile(fake, fakemodel.Step{Status: 400, Error: "Could not finish the message because the model's output limit was reached."}, `tokens":16`)
	if _, err := dial(t, model.Config{BaseURL: fake.URL}).Examine(t.Context(), "m", nil, ignore); err != nil {
		t.Error(err)
	}
}
