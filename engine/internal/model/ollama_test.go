package model_test

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"agent/reins/engine/internal/model"
	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/store/journal"
)

func TestOllamaHoldsItsWindow(t *testing.T) {
	for _, test := range []struct {
		trained int
		config  model.Config
		want    []string
	}{
		{131072, model.Config{}, []string{`"num_ctx":32768`, `"num_predict":16384`, `"keep_alive":"30m0s"`}},
		{8192, model.Config{Think: "off"}, []string{`"num_ctx":8192`, `"think":false`}},
		{8192, model.Config{Context: 65536, Think: "high"}, []string{`"num_ctx":8192`, `"think":"high"`}},
		{
			131072, model.Config{Context: 65536, MaxOutputTokens: 99, KeepAlive: "-1", Temperature: new(0.0)},
			[]string{`"num_ctx":65536`, `"num_predict":99`, `"keep_alive":-1`, `"temperature":0`},
		},
	} {
		fake := fakemodel.Start(t, fakemodel.Ollama, fakemodel.WithWindow(test.trained))
		test.config.BaseURL = fake.URL + "/v1"
		ask(t, load(t, test.config))
		wantWords(t, lastBody(fake), append(test.want, `"truncate":false`, `"shift":false`)...)
	}
}

func TestOllamaUsage(t *testing.T) {
	fake := fakemodel.Start(t, fakemodel.Ollama)
	fake.Script(fakemodel.Step{Raw: `{"done":true,"prompt_eval_count":90,"prompt_eval_cached_count":80,"eval_count":7,"eval_duration":2000000000}`})
	got := ask(t, load(t, model.Config{BaseURL: fake.URL})).Usage
	if want := (journal.Usage{Prompt: 90, Cached: 80, Completion: 7, FirstToken: got.FirstToken, Writing: 2 * time.Second}); got != want {
		t.Errorf("got %+v", got)
	}
}

func TestAModelThatCannotThinkStillAnswers(t *testing.T) {
	fake := fakemodel.Start(t, fakemodel.Ollama)
	fake.Script(fakemodel.Step{Status: http.StatusBadRequest, Error: `"m" does not support thinking`})
	ask(t, load(t, model.Config{BaseURL: fake.URL, Think: "on"}))
	if body := lastBody(fake); strings.Contains(body, `"think"`) {
		t.Errorf("the second request is %s", body)
	}
}

func TestAnEmbeddingModelIsNeitherListedNorLoaded(t *testing.T) {
	fake := fakemodel.Start(t, fakemodel.Ollama,
		fakemodel.WithPage("/api/show", `{"capabilities":["embedding"]}`),
		fakemodel.WithPage("/api/tags", `{"models":[{"name":"a:latest","capabilities":["embedding"]},{"name":"b","details":{"family":"bert"}},
			{"name":"c:8b","size":5,"details":{"parameter_size":"8B"},"capabilities":["completion"]}]}`))
	server := dial(t, model.Config{BaseURL: fake.URL})
	if got, err := server.Models(t.Context()); err != nil || !slices.Equal(got, []model.Info{{Name: "c:8b", Size: 5, Parameters: "8B"}}) {
		t.Errorf("got %v, %v", got, err)
	}
	_, err := server.Load(t.Context(), "a", nil)
	wantWords(t, err, "cannot chat", "--model")
}

func TestPullSumsItsLayers(t *testing.T) {
	server := dial(t, model.Config{BaseURL: fakemodel.Start(t, fakemodel.Ollama).URL})
	var done []int64
	var last model.PullProgress
	err := server.Pull(t.Context(), "new", func(p model.PullProgress) { done, last = append(done, p.Done), p })
	if want := (model.PullProgress{Status: "success", Done: 4e9, Total: 4e9}); err != nil || last != want || !slices.IsSorted(done) {
		t.Errorf("it went %v and ended with %+v, %v", done, last, err)
	}
}

func TestOnlySuccessEndsAPull(t *testing.T) {
	for want, pull := range map[string]fakemodel.Pull{
		"stopped before it had finished": {Stop: true},
		"no space left on device":        {Error: "write blob: no space left on device"},
		"Check the name":                 {Error: "pull model manifest: file does not exist"},
	} {
		fake := fakemodel.Start(t, fakemodel.Ollama)
		fake.ScriptPulls(pull)
		err := dial(t, model.Config{BaseURL: fake.URL}).Pull(t.Context(), "new", func(model.PullProgress) {})
		wantWords(t, err, want, `"new"`, fake.URL)
	}
}

func TestAPullCanBeStopped(t *testing.T) {
	fake := fakemodel.Start(t, fakemodel.Ollama)
	fake.ScriptPulls(fakemodel.Pull{Hold: make(chan struct{})})
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if err := dial(t, model.Config{BaseURL: fake.URL}).Pull(ctx, "new", func(model.PullProgress) { cancel() }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
