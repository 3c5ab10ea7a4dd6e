package model_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"testing"
	"time"

	"agent/reins/engine/internal/model"
	"agent/reins/engine/testdata/fakemodel"
)

func TestTransientFaultsAreRetried(t *testing.T) {
	onEachWire(t, func(t *testing.T, fake *fakemodel.Server, wire fakemodel.Wire) {
		faults := []fakemodel.Step{
			{Status: http.StatusServiceUnavailable, Error: "Loading model"},
			{Status: http.StatusBadGateway, Raw: " "},
			{Text: "Now I will ", Drop: true},
			{Text: "Now ", Error: "model runner has unexpectedly stopped"},
			{Raw: textEvent(wire, "Now ")},
			{Raw: textEvent(wire, "Now ")[:20]},
			{Raw: "\n"},
		}
		fake.Script(faults...)
		m := load(t, model.Config{BaseURL: fake.URL, Retries: len(faults)})
		var retries []model.Draft
		reply, err := m.Ask(t.Context(), model.Question{Prefix: prefix(m), Conversation: hello}, func(d model.Draft) {
			if d.Retry != "" {
				retries = append(retries, d)
			}
		})
		if err != nil || reply.Text != "All finished." || len(retries) != len(faults) {
			t.Fatalf("got %+v, %v, after %+v", reply, err, retries)
		}
		if wantWords(t, retries[0].Retry, "Loading model"); retries[2].Text != "" || retries[2].RetryAt.IsZero() {
			t.Errorf("a retry shows as %+v", retries[2])
		}
	})
}

func TestRetriesEnd(t *testing.T) {
	for status, want := range map[int]int{http.StatusServiceUnavailable: 3, http.StatusUnauthorized: 1} {
		fake := fakemodel.Start(t, fakemodel.OpenAI)
		fake.Each(func(fakemodel.Request) fakemodel.Step { return fakemodel.Step{Status: status} })
		err := askInVain(t, load(t, model.Config{BaseURL: fake.URL, Retries: 2}))
		if got := len(fake.Requests()); got != want {
			t.Errorf("%d requests, not %d, for: %v", got, want, err)
		}
	}
}

func TestTheServerSetsTheWait(t *testing.T) {
	onEachWire(t, func(t *testing.T, fake *fakemodel.Server, _ fakemodel.Wire) {
		m := load(t, model.Config{BaseURL: fake.URL, Retries: 1})
		for _, header := range []http.Header{
			{"Retry-After": {"90.0"}},
			{"Retry-After": {"1"}, "Retry-After-Ms": {"90000"}},
			{"Retry-After": {"Mon, 01 Jan 2001 00:01:30 GMT"}, "Date": {"Mon, 01 Jan 2001 00:00:00 GMT"}},
		} {
			fake.Script(fakemodel.Step{Status: http.StatusTooManyRequests, Header: header})
			ctx, cancel := context.WithCancel(t.Context())
			var at time.Time
			earliest := time.Now().Add(90 * time.Second)
			_, err := m.Ask(ctx, model.Question{Prefix: prefix(m), Conversation: hello}, func(d model.Draft) { at = d.RetryAt; cancel() })
			if !errors.Is(err, context.Canceled) || at.Before(earliest) || at.After(time.Now().Add(90*time.Second)) {
				t.Errorf("%v gives a wait of %s, then %v", header, time.Until(at), err)
			}
		}
		fake.Script(fakemodel.Step{Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"3600"}}})
		wantWords(t, askInVain(t, m), "a wait of 1h0m0s")
	})
}

func TestAStallNamesItsTimeout(t *testing.T) {
	const brief = 30 * time.Millisecond
	onEachWire(t, func(t *testing.T, fake *fakemodel.Server, _ fakemodel.Wire) {
		for text, test := range map[string]struct {
			config model.Config
			want   string
		}{
			"":    {model.Config{BaseURL: fake.URL, FirstTokenTimeout: brief, IdleTimeout: time.Nanosecond}, "model.first_token_timeout"},
			"Now": {model.Config{BaseURL: fake.URL, IdleTimeout: brief}, "model.idle_timeout"},
		} {
			fake.Each(func(fakemodel.Request) fakemodel.Step { return fakemodel.Step{Text: text, Hold: make(chan struct{})} })
			err := askInVain(t, load(t, test.config))
			if wantWords(t, err, test.want, "30ms"); !model.Transient(err) {
				t.Errorf("not transient: %v", err)
			}
		}
	})
}

func TestAFinishedReplyNeedsNoTidyEnd(t *testing.T) {
	onEachWire(t, func(t *testing.T, fake *fakemodel.Server, wire fakemodel.Wire) {
		url := serveChat(t, fake, func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body)
			flush(w, textEvent(wire, "Hi")+lastEvent(wire))
			panic(http.ErrAbortHandler)
		})
		if got := ask(t, load(t, model.Config{BaseURL: url})).Text; got != "Hi" {
			t.Errorf("got %q", got)
		}
	})
}
