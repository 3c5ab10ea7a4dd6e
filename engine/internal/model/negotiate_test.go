package model_test

import (
	"net/http"
	"strings"
	"testing"

	"agent/reins/engine/internal/model"
	"agent/reins/engine/testdata/fakemodel"
)

// refuseWhile refuses each request that holds any of the texts.
func refuseWhile(fake *fakemodel.Server, refusal fakemodel.Step, texts ...string) {
	fake.Each(func(r fakemodel.Request) fakemodel.Step {
		for _, text := range texts {
			if strings.Contains(string(r.Body), text) {
				return refusal
			}
		}
		return fakemodel.Say("Hi")
	})
}

func hasSchema(fake *fakemodel.Server) bool { return strings.Contains(lastBody(fake), `format":`) }

func TestARefusedSchemaIsLeftOutForTheProcess(t *testing.T) {
	onEachWire(t, func(t *testing.T, fake *fakemodel.Server, _ fakemodel.Wire) {
		for refusal, want := range map[*fakemodel.Step]int{
			{Status: 400, Error: "This response_format type is unavailable now"}:        2,
			{Status: 500, Error: "failed to load model vocabulary required for format"}: 2,
			{Status: 500, Error: "Failed to parse JSON schema"}:                         2,
			{Error: "failed to parse grammar"}:                                          2,
			{Status: 501, Error: "No"}:                                                  2,
			{Status: 422, Error: "No"}:                                                  2,
			{Status: 500, Error: "It broke"}:                                            4,
		} {
			refuseWhile(fake, *refusal, `format":`)
			notes, before := notebook{}, len(fake.Requests())
			m := loadWith(t, model.Config{BaseURL: fake.URL, ToolCalls: model.Shouting, Think: "off", Retries: 2}, notes)
			ask(t, m)
			ask(t, m)
			if got := len(fake.Requests()) - before - 1; got != want || len(notes) > 0 {
				t.Errorf("%q took %d requests, and left the notes %v", refusal.Error, got, notes)
			}
			wantWords(t, lastBody(fake), "think")
		}
	})
}

func TestAPassingFaultDoesNotCostTheSchema(t *testing.T) {
	onEachWire(t, func(t *testing.T, fake *fakemodel.Server, _ fakemodel.Wire) {
		fake.Script(
			fakemodel.Step{Status: 500, Error: "It broke"},
			fakemodel.Step{Status: 429, Error: "Slow down; more information is on our site"},
			fakemodel.Step{Status: 503, Error: "Loading model"},
		)
		m := load(t, model.Config{BaseURL: fake.URL, ToolCalls: model.Shouting, Retries: 3})
		if ask(t, m); !hasSchema(fake) {
			t.Errorf("sent %s", lastBody(fake))
		}
		no := fakemodel.Step{Status: http.StatusBadRequest, Error: "No"}
		fake.Script(no, no)
		wantWords(t, askInVain(t, m), "400 Bad Request: No")
		if ask(t, m); !hasSchema(fake) {
			t.Errorf("after leaving it out had not helped, sent %s", lastBody(fake))
		}
	})
}

func TestThinkingOffIsHarmless(t *testing.T) {
	onEachWire(t, func(t *testing.T, fake *fakemodel.Server, _ fakemodel.Wire) {
		for _, refusal := range []fakemodel.Step{
			{Status: 400, Error: `"m" does not support thinking`},
			{Status: 500, Error: "Jinja Exception: enable_thinking is not an option"},
			{Status: 400, Error: "Bad request"},
			{Status: 422, Error: "Extra inputs are not permitted"},
		} {
			refuseWhile(fake, refusal, "think")
			if ask(t, load(t, model.Config{BaseURL: fake.URL, ToolCalls: model.Shouting, Think: "off"})); !hasSchema(fake) {
				t.Errorf("after %q, sent %s", refusal.Error, lastBody(fake))
			}
		}
	})
}

func TestFieldsThatAreRefusedWithoutAName(t *testing.T) {
	fake := fakemodel.Start(t, fakemodel.OpenAI)
	refuseWhile(fake, fakemodel.Step{Status: 422, Error: "Extra inputs are not permitted"}, "stream_options", "chat_template_kwargs")
	if got := ask(t, load(t, model.Config{BaseURL: fake.URL, Think: "on"})).Text; got != "Hi" {
		t.Errorf("got %q", got)
	}
}
