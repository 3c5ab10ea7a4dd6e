package model_test

import (
	"encoding/json"
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agent/reins/engine/internal/model"
	"agent/reins/engine/testdata/fakemodel"
)

func dialInVain(t *testing.T, config model.Config) error {
	t.Helper()
	_, err := model.Dial(t.Context(), config)
	if err == nil {
		t.Fatal("it connected")
	}
	return err
}

func TestAnExtraBodyIsMergedDeeply(t *testing.T) {
	onEachWire(t, func(t *testing.T, fake *fakemodel.Server, wire fakemodel.Wire) {
		extra := json.RawMessage(`{"options":{"top_k":20},"stream_options":{"more":true}}`)
		ask(t, load(t, model.Config{BaseURL: fake.URL, ExtraBody: extra, APIKey: "the-key"}))
		kept := map[fakemodel.Wire]string{fakemodel.Ollama: "num_ctx", fakemodel.OpenAI: "include_usage"}[wire]
		wantWords(t, strings.ReplaceAll(lastBody(fake), " ", ""), `"top_k":20`, `"more":true`, kept)
	}, fakemodel.WithKey("the-key"))
}

func TestAnEffortOfNoneAlsoHoldsForSideRequests(t *testing.T) {
	fake := fakemodel.Start(t, fakemodel.OpenAI)
	if _, err := load(t, model.Config{BaseURL: fake.URL, Think: "none"}).SideRequest(t.Context(), model.SideRequest{Question: "Well?"}); err != nil {
		t.Fatal(err)
	}
	wantWords(t, lastBody(fake), `"reasoning_effort":"none"`)
}

func TestAHeaderFromTheEnvironment(t *testing.T) {
	t.Setenv("GATE_KEY", "made-up-41\n")
	fake := fakemodel.Start(t, fakemodel.OpenAI)
	config := model.Config{BaseURL: fake.URL, Headers: map[string]string{"X-Gate": "id=${GATE_KEY};$1"}}
	fake.Script(fakemodel.Step{Status: http.StatusUnauthorized, Error: "made-up-41 is wrong"})
	wantWords(t, askInVain(t, load(t, config)), "[hidden] is wrong. Check the API key in GATE_KEY.")
	if got := fake.Requests()[0].Header.Get("X-Gate"); got != "id=made-up-41;$1" {
		t.Errorf("the header is %q", got)
	}
	if _, variables := config.Secrets(); !slices.Contains(variables, "GATE_KEY") {
		t.Errorf("commands would get the variable: only %q are kept from them", variables)
	}

	config.HeadersOnDemand = true
	if ask(t, load(t, config)); fake.Requests()[1].Header.Get("X-Gate") != "" {
		t.Error("another server got it unasked")
	}
	config = model.Config{BaseURL: fake.URL, Headers: map[string]string{"X-Gate": "${NO_SUCH_VARIABLE}"}}
	wantWords(t, dialInVain(t, config), "NO_SUCH_VARIABLE, which is not set")
}

func TestASavedKeyGoesOnlyToItsServer(t *testing.T) {
	own, other := fakemodel.Start(t, fakemodel.OpenAI, fakemodel.WithKey("saved-key")), fakemodel.Start(t, fakemodel.OpenAI, fakemodel.WithKey("saved-key"))
	config, err := model.Config{BaseURL: own.URL + "/chat/completions", APIKey: "default-key"}.WithSavedKey("saved-key")
	if err != nil {
		t.Fatal(err)
	}
	ask(t, load(t, config))
	config.KeyOnDemand, config.APIKeyEnv = false, "NAMED_KEY"
	wantWords(t, dialInVain(t, config), "Check the API key in NAMED_KEY")
	config.BaseURL, config.APIKey = other.URL, ""
	wantWords(t, dialInVain(t, config), "No API key was sent")
}

func TestACAFile(t *testing.T) {
	server := httptest.NewUnstartedServer(fakemodel.Start(t, fakemodel.OpenAI))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	config := model.Config{BaseURL: server.URL}
	wantWords(t, dialInVain(t, config), "model.ca_file")

	config.CAFile = t.TempDir()
	wantWords(t, dialInVain(t, config), "must be an ordinary file")
	config.CAFile = filepath.Join(config.CAFile, "ca.pem")
	wantWords(t, dialInVain(t, config), "cannot be read")
	write := func(content []byte) {
		if err := os.WriteFile(config.CAFile, content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write(server.Certificate().Raw)
	wantWords(t, dialInVain(t, config), "no certificate in PEM form")
	write(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}))
	ask(t, load(t, config))
}

func TestAnAzureAddress(t *testing.T) {
	const chat = "/openai/deployments/m/chat/completions?api-version=2024-10-21"
	fake := fakemodel.Start(t, fakemodel.OpenAI)
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.String() != chat {
			http.Error(w, `{"error":{"code":"404","message":"Resource not found"}}`, http.StatusNotFound)
			return
		}
		r.URL.Path = "/v1/chat/completions"
		fake.ServeHTTP(w, r)
	})
	for _, typed := range []string{chat, strings.Replace(chat, "/chat/completions", "", 1)} {
		m := load(t, model.Config{BaseURL: dial(t, model.Config{BaseURL: address + typed}).URL()})
		ask(t, m)
		fake.Script(fakemodel.Step{Status: http.StatusBadRequest, Error: "Version 2024-10-21 is retired"})
		wantWords(t, askInVain(t, m), "2024-10-21 is retired")
	}
}
