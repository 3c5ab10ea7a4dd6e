package model_test

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"

	"agent/reins/engine/internal/model"
	"agent/reins/engine/testdata/fakemodel"
)

func TestRefusalsSayWhatToDo(t *testing.T) {
	tests := []struct {
		status     int
		body, want string
		transient  bool
	}{
		{401, `{"error":{"message":"Bad key"}}`, "401 Unauthorized: Bad key. No API key was sent: put one in MY_KEY.", false},
		{403, `{"detail":"Not yours"}`, "Not yours. No API key", false},
		{404, `404 page not found`, "--base-url", false},
		{402, `{"message":{"detail":"Pay up"}}`, "Pay up. The account is out of credit", false},
		{429, `{"error":{"message":"Quota","code":"insufficient_quota"}}`, "out of credit", false},
		{429, `{"error":"Slow down"}`, "Slow down. The server is limiting", true},
		{400, `{"error":"library/m does not support tools"}`, "a model that can call tools", false},
		{404, `{"error":"No endpoints found that support tool use"}`, "a model that can call tools", false},
		{500, `{"error":"tools param requires --jinja flag"}`, "Start llama-server with --jinja", false},
		{400, `{"message":"\"auto\" tool choice requires a flag"}`, "--tool-call-parser", false},
		{500, `{"error":"cudaMalloc failed: out of memory"}`, "does not fit in memory", false},
		{500, `{"error":"Jinja Exception: no"}`, "template refused", false},
		{400, `{"error":"Who knows"}`, "Who knows. Check the [model] settings", false},
		{502, "<html>\n<head><title>Down &amp; out</title></head><body>…", `502 Bad Gateway: a web page, "Down & out".`, true},
		{200, "<!DOCTYPE html>\n<title>Sign in</title>", `a web page, "Sign in". Check that --base-url`, false},
		{200, `{"error":{"message":"Upstream died","code":502}}`, "502 Bad Gateway: Upstream died", true},
		{200, `{"error":{"message":"Pay up","code":402}}`, "out of credit", false},
		{503, "\x1b[2Jbusy\r\n\u202e" + strings.Repeat("z", 1<<20), ": [2Jbusy zzz", true},
	}
	onEachWire(t, func(t *testing.T, fake *fakemodel.Server, _ fakemodel.Wire) {
		m := load(t, model.Config{BaseURL: fake.URL, APIKeyEnv: "MY_KEY", ToolCalls: "native", Context: 8000})
		for _, test := range tests {
			fake.Script(fakemodel.Step{Status: test.status, Raw: test.body})
			err := askInVain(t, m)
			if wantWords(t, err, fake.URL, test.want); model.Transient(err) != test.transient || len(err.Error()) > 700 {
				t.Errorf("transient is %t for: %.800s", !test.transient, err)
			}
		}
	})
}

func TestErrorsInsideAStream(t *testing.T) {
	fake := fakemodel.Start(t, fakemodel.OpenAI)
	m := load(t, model.Config{BaseURL: fake.URL})
	for event, want := range map[string]string{
		`data: {"error":"It broke"}`:                                           "It broke",
		`data: {"object":"error","message":"It broke","code":500}`:             "It broke",
		`data: {"choices":[{"error":{"message":"It broke"}}]}`:                 "It broke",
		"event: error\ndata: It broke":                                         "It broke",
		`error: {"message":"It broke"}`:                                        "It broke",
		`data: {"choices":[{"delta":{"content":"lost`:                          "stopped before",
		lastEvent(fakemodel.OpenAI) + `data: {"error":{"message":"Too late"}}`: "Too late",
	} {
		fake.Script(fakemodel.Step{Raw: textEvent(fakemodel.OpenAI, "Now") + event + "\n\n" + sse()})
		err := askInVain(t, m)
		if wantWords(t, err, want); !model.Transient(err) {
			t.Errorf("not transient: %v", err)
		}
	}
}

func TestAnUnknownModelListsTheKnown(t *testing.T) {
	onEachWire(t, func(t *testing.T, fake *fakemodel.Server, wire fakemodel.Wire) {
		m, err := dial(t, model.Config{BaseURL: fake.URL}).Load(t.Context(), "qwen", nil)
		if wire == fakemodel.OpenAI {
			if err != nil {
				t.Fatalf("a name that is not listed was refused unasked: %v", err)
			}
			err = askInVain(t, m)
		} else {
			wantWords(t, err, "`ollama pull qwen`")
		}
		if wantWords(t, err, `no model "qwen" on `+fake.URL+"; it has a:1b, b and c."); !errors.Is(err, model.ErrUnknownModel) {
			t.Errorf("%v is not ErrUnknownModel", err)
		}
	}, fakemodel.WithModels("a:1b", "b", "c"))
}

func TestAModelWithoutToolsIsNotOfferedThem(t *testing.T) {
	onEachWire(t, func(t *testing.T, fake *fakemodel.Server, _ fakemodel.Wire) {
		m := load(t, model.Config{BaseURL: fake.URL, ToolCalls: "native"})
		wantWords(t, askInVain(t, m), "does not support tools", fake.URL)
		if _, err := m.Ask(t.Context(), model.Question{Prefix: m.Prefix("", nil), Conversation: hello}, ignore); err != nil || len(fake.Requests()) != 1 {
			t.Errorf("without tools: %v, after %d requests", err, len(fake.Requests()))
		}
	}, fakemodel.WithPage("/api/show", `{"capabilities":["completion"]}`), fakemodel.WithPage("/props", `{"chat_template_caps":{"supports_tools":false}}`))
}

func TestSecretsAreSentAndNeverShown(t *testing.T) {
	onEachWire(t, func(t *testing.T, fake *fakemodel.Server, _ fakemodel.Wire) {
		m := load(t, model.Config{BaseURL: fake.URL + "?token=secret-3", APIKey: "secret-1\n", Headers: map[string]string{"x-team": "Token secret-2"}})
		fake.Script(fakemodel.Step{Status: http.StatusUnauthorized, Error: "got secret-1, secret-2 and secret-3"})
		refused := askInVain(t, m)
		if wantWords(t, refused, "got [hidden], [hidden] and [hidden]"); !errors.Is(refused, model.ErrUnauthorized) {
			t.Errorf("%v is not ErrUnauthorized", refused)
		}
		if got := fake.Requests()[0].Header.Get("X-Team"); got != "Token secret-2" {
			t.Errorf("the header is %q", got)
		}
		fake.Close()
		if gone := askInVain(t, m); strings.Contains(refused.Error()+gone.Error(), "secret") {
			t.Errorf("a secret shows in %q or %q", refused, gone)
		}
	}, fakemodel.WithKey("secret-1"))
}

func TestAPasswordInTheAddress(t *testing.T) {
	onEachWire(t, func(t *testing.T, fake *fakemodel.Server, _ fakemodel.Wire) {
		fake.Script(fakemodel.Step{Status: http.StatusUnauthorized, Error: "bWU6c2VjcmV0 is me:secret"})
		err := askInVain(t, load(t, model.Config{BaseURL: strings.Replace(fake.URL, "//", "//me:secret@", 1), APIKey: "for-another"}))
		wantWords(t, err, fake.URL, "[hidden] is me:[hidden]")
		wantWords(t, fake.Requests()[0].Header.Get("Authorization"), "Basic bWU6c2VjcmV0")
	})
}

func TestARedirectIsFollowedOnlyOnTheSameServer(t *testing.T) {
	onEachWire(t, func(t *testing.T, fake *fakemodel.Server, _ fakemodel.Wire) {
		other := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("another server was contacted") })
		leaving := serveChat(t, fake, func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, other+"/new", http.StatusTemporaryRedirect)
		})
		wantWords(t, askInVain(t, load(t, model.Config{BaseURL: leaving})), "redirects to "+other+"/new")

		staying := serveChat(t, fake, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.RawQuery == "" {
				http.Redirect(w, r, r.URL.Path+"?again", http.StatusPermanentRedirect)
			} else {
				fake.ServeHTTP(w, r)
			}
		})
		ask(t, load(t, model.Config{BaseURL: staying}))
	})
}

func TestAnEndlessReplyIsRefused(t *testing.T) {
	onEachWire(t, func(t *testing.T, fake *fakemodel.Server, wire fakemodel.Wire) {
		call := fakemodel.Call{Name: "write", Arguments: "{}"}
		m := load(t, model.Config{BaseURL: fake.URL})
		for _, step := range []fakemodel.Step{
			{Raw: textEvent(wire, strings.Repeat("a", 9<<20))},
			{Raw: strings.Repeat(textEvent(wire, strings.Repeat("a", 1<<20)), 9)},
			{Calls: slices.Repeat([]fakemodel.Call{call}, 257)},
		} {
			fake.Script(step)
			wantWords(t, askInVain(t, m), "sent more than reins takes")
		}
	})
}
