package model_test

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"agent/reins/engine/internal/model"
	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/store/journal"
)

func TestASilenceIsPutDownToLoadingAndThenToWhatIsNotCached(t *testing.T) {
	t.Parallel()
	fake := fakemodel.Start(t, fakemodel.Ollama)
	var loaded atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path != "/api/ps":
			fake.ServeHTTP(w, r)
		case loaded.Load():
			_, _ = w.Write([]byte(`{"models":[{"name":"m:latest"}]}`))
		default:
			<-r.Context().Done()
		}
	}))
	defer server.Close()
	m := load(t, model.Config{BaseURL: server.URL})
	m.HurrySilence()
	reading := func(conversation ...journal.Event) (tokens int) {
		speak := make(chan struct{})
		fake.Script(fakemodel.Step{Hold: speak})
		_, err := m.Ask(t.Context(), model.Question{Prefix: prefix(m), Conversation: conversation}, func(d model.Draft) {
			if d.Loading {
				loaded.Store(true)
			} else if d.Reading > 0 {
				tokens = d.Reading
				close(speak)
			}
		})
		if err != nil {
			t.Fatal(err)
		}
		return tokens
	}
	long := said(strings.Repeat("word", 1000))
	if first := reading(long); first < 1000 || !loaded.Load() {
		t.Errorf("it reads %d tokens; loading was shown: %t", first, loaded.Load())
	}
	if next := reading(long, journal.Event{Body: journal.Reply{Text: "A reply of its own."}}, said("12345678")); next != 2 {
		t.Errorf("then it reads %d tokens", next)
	}
}

func TestOnlyLlamaServerIsAskedHowFarItHasRead(t *testing.T) {
	const progress = `data: {"choices":[{"delta":{"content":null}}],"prompt_progress":{"total":900,"cache":100,"processed":300}}` + "\n\n"
	for props, isLlama := range map[string]bool{"": false, `{"default_generation_settings":{"n_ctx":4000}}`: true} {
		fake := fakemodel.Start(t, fakemodel.OpenAI, fakemodel.WithPage("/props", props))
		fake.Script(fakemodel.Step{Raw: progress + textEvent(fakemodel.OpenAI, "Hi") + lastEvent(fakemodel.OpenAI)})
		m := load(t, model.Config{BaseURL: fake.URL})
		var drafts []model.Draft
		reply, err := m.Ask(t.Context(), model.Question{Prefix: prefix(m), Conversation: hello}, func(d model.Draft) { drafts = append(drafts, d) })
		if err != nil || reply.Text != "Hi" || !slices.Contains(drafts, model.Draft{Reading: 800, Read: 200}) {
			t.Errorf("got %+v after %+v, %v", reply, drafts, err)
		}
		if strings.Contains(lastBody(fake), `"return_progress":true`) != isLlama {
			t.Errorf("with the props %q it sent %s", props, lastBody(fake))
		}
	}
}
