package model_test

import (
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"agent/reins/engine/internal/model"
	"agent/reins/engine/testdata/fakemodel"
)

func TestEveryFormOfAnAddressChats(t *testing.T) {
	onEachWire(t, func(t *testing.T, fake *fakemodel.Server, wire fakemodel.Wire) {
		root := strings.TrimSuffix(fake.URL, "/v1")
		for _, typed := range []string{
			root, root + "/", root + "/v1/", root + "/v1/chat/completions", root + "/api/chat", " " + strings.ToUpper(root+"/v1") + " ",
			strings.TrimPrefix(root, "http://"), strings.Replace(root, "127.0.0.1", "0.0.0.0", 1),
		} {
			if server := dial(t, model.Config{BaseURL: typed}); server.URL() != fake.URL || server.IsOllama() != (wire == fakemodel.Ollama) {
				t.Errorf("%q leads to %s", typed, server.URL())
			}
			ask(t, load(t, model.Config{BaseURL: typed}))
		}
	})
}

func TestAPrefixAndAQueryAreKept(t *testing.T) {
	onEachWire(t, func(t *testing.T, fake *fakemodel.Server, wire fakemodel.Wire) {
		for _, path := range []string{"/api", "/openai", "/team/one"} {
			root := serve(t, func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Query().Get("v") != "2" {
					t.Errorf("%s has lost the query", r.URL)
				}
				http.StripPrefix(path, fake).ServeHTTP(w, r)
			})
			server := dial(t, model.Config{BaseURL: root + path + "/v1?v=2"})
			if server.IsOllama() != (wire == fakemodel.Ollama) {
				t.Errorf("under %s, the wrong wire was found", path)
			}
			ask(t, load(t, model.Config{BaseURL: server.URL()}))
		}
	})
}

func TestAServerWithoutV1(t *testing.T) {
	for typed, options := range map[string][]fakemodel.Option{"": nil, "/chat/completions": {fakemodel.WithPage("/v1/models", "")}} {
		fake := fakemodel.Start(t, fakemodel.OpenAI, options...)
		root := serve(t, func(w http.ResponseWriter, r *http.Request) {
			r.URL.Path = "/v1" + r.URL.Path
			fake.ServeHTTP(w, r)
		})
		ask(t, load(t, model.Config{BaseURL: dial(t, model.Config{BaseURL: root + typed}).URL()}))
	}
}

func TestImitationsAreNotTakenForOllama(t *testing.T) {
	version, tags := fakemodel.WithPage("/api/version", `{"version":"1.0"}`), fakemodel.WithPage("/api/tags", `{"models":[{"name":"m"}]}`)
	for name, options := range map[string][]fakemodel.Option{
		"tags and show":  {tags, fakemodel.WithPage("/api/show", `{"capabilities":["completion"]}`)},
		"a version":      {version},
		"a known copier": {version, tags, fakemodel.WithPage("/v1/models", `{"data":[{"id":"m","owned_by":"koboldcpp"}]}`)},
	} {
		if dial(t, model.Config{BaseURL: fakemodel.Start(t, fakemodel.OpenAI, options...).URL}).IsOllama() {
			t.Errorf("a server with %s was taken for Ollama", name)
		}
	}
}

func TestAServerWithNoListStillChats(t *testing.T) {
	for _, page := range []struct {
		status int
		body   string
	}{{200, `{"version":"1.0","status":"ok"}`}, {200, "<html>"}, {200, ""}, {200, "[1]"}, {403, "no"}, {404, ""}, {405, ""}, {500, "oops"}} {
		fake := fakemodel.Start(t, fakemodel.OpenAI)
		config := model.Config{BaseURL: serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/v1/chat/completions" {
				fake.ServeHTTP(w, r)
				return
			}
			w.WriteHeader(page.status)
			fmt.Fprint(w, page.body)
		})}
		if err := dial(t, config).Check(t.Context(), "m"); err != nil {
			t.Errorf("with %v for every page: %v", page, err)
		}
		ask(t, load(t, config))
	}
}

func TestTheProviderCanBeNamed(t *testing.T) {
	if dial(t, model.Config{BaseURL: fakemodel.Start(t, fakemodel.Ollama).URL, Provider: "openai"}).IsOllama() {
		t.Error("the provider was overruled")
	}
	_, err := model.Dial(t.Context(), model.Config{BaseURL: fakemodel.Start(t, fakemodel.OpenAI).URL, Provider: "ollama"})
	wantWords(t, err, "/api/tags answered 404")
}

func TestDialWaitsForAServerThatIsStarting(t *testing.T) {
	onEachWire(t, func(t *testing.T, fake *fakemodel.Server, wire fakemodel.Wire) {
		var requests atomic.Int32
		root := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if requests.Add(1) > 4 {
				fake.ServeHTTP(w, r)
				return
			}
			w.Header().Set("Retry-After-Ms", "1")
			http.Error(w, "Loading model", http.StatusServiceUnavailable)
		})
		if dial(t, model.Config{BaseURL: root + "/v1", Retries: 3}).IsOllama() != (wire == fakemodel.Ollama) {
			t.Error("the wire was guessed while the server was busy")
		}
	})
}

func TestServersThatCannotBeReached(t *testing.T) {
	gone := fakemodel.Start(t, fakemodel.Ollama)
	gone.Close()
	secure := httptest.NewUnstartedServer(http.NotFoundHandler())
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	defer secure.Close()
	for typed, want := range map[string]string{
		gone.URL:   "refused",
		secure.URL: "certificate",
		strings.Replace(secure.URL, "https", "http", 1):                                     "https:// in place of http://",
		strings.Replace(fakemodel.Start(t, fakemodel.Ollama).URL, "http://", "https://", 1): "http:// in place of https://",
	} {
		_, err := model.Dial(t.Context(), model.Config{BaseURL: typed, Retries: 100})
		if wantWords(t, err, typed, want); !errors.Is(err, model.ErrUnreachable) {
			t.Errorf("%v is not ErrUnreachable", err)
		}
	}
}

func TestABadConfigIsNamed(t *testing.T) {
	url := fakemodel.Start(t, fakemodel.Ollama).URL
	for want, config := range map[string]model.Config{
		"use auto, ollama or openai": {BaseURL: url, Provider: "llama"},
		"model.tool_calls":           {BaseURL: url, ToolCalls: "magic"},
		"model.keep_alive":           {BaseURL: url, KeepAlive: "long"},
		"the key in MY_KEY":          {BaseURL: url, APIKey: "sec\nret", APIKeyEnv: "MY_KEY"},
		`the header "X-Team"`:        {BaseURL: url, Headers: map[string]string{"X-Team": "a\r\nX-Other: b"}},
		"not an HTTP address":        {BaseURL: "ftp://box"},
	} {
		_, err := model.Dial(t.Context(), config)
		wantWords(t, err, want)
	}
}
