package model_test

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"agent/reins/engine/internal/model"
	"agent/reins/engine/testdata/fakemodel"
)

func isAdapted(err error) bool {
	_, ok := errors.AsType[*model.Adapted](err)
	return ok
}

func wantAdapted(t *testing.T, err error, words ...string) {
	t.Helper()
	if wantWords(t, err, words...); !isAdapted(err) {
		t.Fatalf("it did not adapt: %v", err)
	}
}

func TestAutoGoesByWhatTheServerReports(t *testing.T) {
	for _, test := range []struct{ path, page, want string }{
		{"/api/show", `{}`, "native"},
		{"/api/show", `{"model_info":{"general.parameter_count":4999999999},"details":{"parameter_size":"5.0B"}}`, "guided"},
		{"/api/show", `{"model_info":{"general.parameter_count":5000000000}}`, "native"},
		{"/api/show", `{"details":{"parameter_size":"752.16M"},"capabilities":["completion"]}`, "guided"},
		{"/api/show", `{"details":{"parameter_size":"1T"}}`, "native"},
		{"/api/show", `{"details":{"parameter_size":"8x7B"}}`, "native"},
		{"/api/show", `{"details":{"parameter_size":"8B"},"capabilities":["completion"]}`, "prompt"},
		{"/api/show", `{"template":"{{ range .Tools }}{{ .Function }}{{ end }}"}`, "prompt"},
		{"/api/show", `{"template":"{{- $tool.Function.Parameters -}}"}`, "prompt"},
		{"/api/show", `{"template":"{{ json .Function }} {{ .Function.Name }} {{ .Function.Parameters | json }} {{ .Function.Arguments }}"}`, "native"},
		{"/v1/models", `{"data":[{"id":"m","meta":{"n_params":2533539840}}]}`, "guided"},
		{"/v1/models", `{"data":[{"id":"m","meta":{"n_params":8e9}}]}`, "native"},
		{"/props", `{"chat_template_caps":{"supports_tools":false}}`, "prompt"},
	} {
		wire := fakemodel.OpenAI
		if test.path == "/api/show" {
			wire = fakemodel.Ollama
		}
		fake := fakemodel.Start(t, wire, fakemodel.WithPage(test.path, test.page))
		for configured, want := range map[string]string{"auto": test.want, "native": "native"} {
			if got := prefix(load(t, model.Config{BaseURL: fake.URL, ToolCalls: configured})).Mode; got != want {
				t.Errorf("%s with %s gives %s, want %s", configured, test.page, got, want)
			}
		}
	}
}

func refuseTools(fake *fakemodel.Server, refusal fakemodel.Step) {
	fake.Each(func(r fakemodel.Request) fakemodel.Step {
		if len(r.Tools) > 0 {
			return refusal
		}
		return fakemodel.Say("Hi")
	})
}

func TestAutoFallsBackWhenToolsAreRefused(t *testing.T) {
	onEachWire(t, func(t *testing.T, fake *fakemodel.Server, _ fakemodel.Wire) {
		for _, test := range []struct {
			status     int
			said, want string
		}{
			{400, "library/m does not support tools", "described in the prompt"},
			{500, "tools param requires --jinja flag", "llama-server with --jinja"},
			{400, `"auto" tool choice requires a flag`, "--enable-auto-tool-choice"},
			{404, "No endpoints found that support tool use", "described in the prompt"},
			{400, "Function calling is not enabled for this model", "described in the prompt"},
			{500, "Unsupported param: tools", "described in the prompt"},
		} {
			refuseTools(fake, fakemodel.Step{Status: test.status, Error: test.said})
			m := load(t, model.Config{BaseURL: fake.URL, Retries: 3})
			stale, before := prefix(m), len(fake.Requests())
			wantAdapted(t, askInVain(t, m), test.want)
			if got := ask(t, m).Text; got != "Hi" || prefix(m).Mode != "prompt" || len(fake.Requests()) != before+2 {
				t.Errorf("after %q: %q in %s mode, in %d requests", test.said, got, prefix(m).Mode, len(fake.Requests())-before)
			}
			_, err := m.Ask(t.Context(), model.Question{Prefix: stale, Conversation: hello}, ignore)
			wantAdapted(t, err, test.want)
		}
	})
}

func TestTheFallbackIsRememberedForAMonth(t *testing.T) {
	fake := fakemodel.Start(t, fakemodel.OpenAI)
	refuseTools(fake, fakemodel.Step{Status: 400, Error: "m does not support tools"})
	notes, config := notebook{}, model.Config{BaseURL: strings.Replace(fake.URL, "//", "//me:secret@", 1) + "?key=secret"}
	wantAdapted(t, askInVain(t, loadWith(t, config, notes)))
	if len(notes) != 1 || strings.Contains(fmt.Sprint(notes), "secret") {
		t.Fatalf("the notes are %v", notes)
	}
	wantMode := func(when string, config model.Config, want string) {
		t.Helper()
		if got := prefix(loadWith(t, config, notes)).Mode; got != want {
			t.Errorf("%s, the mode is %s", when, got)
		}
	}
	wantMode("on the next run", config, "prompt")
	wantMode("set by the user", model.Config{BaseURL: config.BaseURL, ToolCalls: "native"}, "native")
	wantMode("on another server", model.Config{BaseURL: fakemodel.Start(t, fakemodel.OpenAI).URL}, "native")
	for key := range notes {
		for days, want := range map[int]string{29: "prompt", 31: "native"} {
			notes[key] = regexp.MustCompile(`\d{4}-[^"]+`).ReplaceAllString(notes[key], time.Now().AddDate(0, 0, -days).Format(time.RFC3339))
			wantMode(fmt.Sprint(days, " days on"), config, want)
		}
		notes[key] = "{spoilt"
		wantMode("with a spoilt note", config, "native")
	}
}

func TestOllamaStepsItsWindowDown(t *testing.T) {
	fake := fakemodel.Start(t, fakemodel.Ollama, fakemodel.WithWindow(20000))
	fake.Each(func(fakemodel.Request) fakemodel.Step {
		return fakemodel.Step{Status: 500, Error: "model requires more system memory (9 GiB) than is available (4 GiB)"}
	})
	m := load(t, model.Config{BaseURL: fake.URL, Retries: 3})
	stale := prefix(m)
	for _, window := range []string{"10000", "5000", "4096"} {
		wantAdapted(t, askInVain(t, m), "out of memory", "now "+window)
	}
	_, err := m.Ask(t.Context(), model.Question{Prefix: stale, Conversation: hello}, ignore)
	wantAdapted(t, err, "4096")
	if err = askInVain(t, m); isAdapted(err) || len(fake.Requests()) != 4 {
		t.Errorf("at the floor: %v, after %d requests", err, len(fake.Requests()))
	}
	wantWords(t, err, "window of 4096 tokens", "smaller model")
	wantWords(t, lastBody(fake), `"num_ctx":4096`)

	wantWords(t, askInVain(t, load(t, model.Config{BaseURL: fake.URL, Context: 16384})), "window of 16384 tokens: lower model.context")
}

func TestASideRequestIsShortAndKeepsTheModelLoaded(t *testing.T) {
	fake := fakemodel.Start(t, fakemodel.Ollama)
	fake.Script(fakemodel.Step{Status: 500, Error: "out of memory"}, fakemodel.Say("<think>Hm.</think>true"))
	m := load(t, model.Config{BaseURL: fake.URL, Think: "on"})
	reply, err := m.SideRequest(t.Context(), model.SideRequest{System: "Judge.", Question: "Is it done?", Schema: []byte(`{"type":"boolean"}`)})
	if request := fake.Requests()[1]; err != nil || reply.Text != "true" || reply.Usage.Prompt == 0 || request.Tools != nil || request.Text() != "Judge.\nIs it done?" {
		t.Errorf("got %q, %v for %s", reply.Text, err, request.Body)
	}
	wantWords(t, lastBody(fake), `"num_ctx":16384`, `"num_predict":2048`, `"think":false`, `"format":{"type":"boolean"}`, `"shift":false`)
	ask(t, m)
	wantWords(t, lastBody(fake), `"num_ctx":16384`)
}

func TestASideRequestIsBounded(t *testing.T) {
	fake := fakemodel.Start(t, fakemodel.OpenAI)
	never := make(chan struct{})
	fake.Script(fakemodel.Step{Text: strings.Repeat("and so on, ", 4000), Hold: never}, fakemodel.Step{Hold: never})
	if reply, err := load(t, model.Config{BaseURL: fake.URL}).SideRequest(t.Context(), model.SideRequest{Question: "Sum up."}); err != nil || reply.Text == "" {
		t.Errorf("an endless reply gave %d bytes and %v", len(reply.Text), err)
	}
	impatient := load(t, model.Config{BaseURL: fake.URL, Retries: 3, FirstTokenTimeout: 300 * time.Millisecond})
	if _, err := impatient.SideRequest(t.Context(), model.SideRequest{Question: "Sum up."}); err == nil || len(fake.Requests()) > 2 {
		t.Errorf("a silent server gave %v after %d requests", err, len(fake.Requests()))
	}
}
