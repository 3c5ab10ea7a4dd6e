package engine_test

import (
	"errors"
	"strings"
	"testing"

	"agent/reins/engine"
	"agent/reins/engine/testdata/fakemodel"
)

func TestConnectFindsTheServerAndItsModels(t *testing.T) {
	for _, wire := range fakemodel.Wires {
		t.Run(string(wire), func(t *testing.T) {
			fake := fakemodel.Start(t, wire, fakemodel.WithModels("small", "text-embedding", "large:70b"))
			server, err := engine.Connect(t.Context(), engine.ModelConfig{BaseURL: strings.TrimPrefix(fake.URL, "http://")})
			if err != nil {
				t.Fatal(err)
			}
			isOllama := wire == fakemodel.Ollama
			if server.URL() != fake.URL || server.IsOllama() != isOllama {
				t.Errorf("found %s; Ollama: %t", server.URL(), server.IsOllama())
			}
			models, err := server.Models(t.Context())
			if err != nil || len(models) != 2 || models[0].Name != "small" || server.Check(t.Context(), "small") != nil {
				t.Errorf("the models are %v, %v", models, err)
			}
			if err := server.Check(t.Context(), "large"); !errors.Is(err, engine.ErrUnknownModel) || !strings.Contains(err.Error(), "small and large:70b") {
				t.Errorf("checking an unknown model gives %v", err)
			}
			pulled := server.Pull(t.Context(), "large", func(engine.PullProgress) {})
			if checked := server.Check(t.Context(), "large:latest"); (pulled == nil) != isOllama || (checked == nil) != isOllama {
				t.Errorf("a download gives %v, and then a check %v", pulled, checked)
			}
		})
	}
}

func TestConnectTellsARefusedKeyFromNoAnswer(t *testing.T) {
	for _, wire := range fakemodel.Wires {
		fake := fakemodel.Start(t, wire, fakemodel.WithKey("right"))
		config := engine.ModelConfig{BaseURL: fake.URL, APIKey: "wrong"}
		if _, err := engine.Connect(t.Context(), config); !errors.Is(err, engine.ErrUnauthorized) {
			t.Errorf("%s, with a wrong key: %v", wire, err)
		}
		fake.Close()
		if _, err := engine.Connect(t.Context(), config); !errors.Is(err, engine.ErrUnreachable) {
			t.Errorf("%s, once it has stopped: %v", wire, err)
		}
	}
}
