package fakemodel

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// Embedder adds embeddings to a Server, at an address of its own.
// A text's vector has a dimension for each topic, which counts that topic's words, and one more for having none.
type Embedder struct {
	URL string

	server *Server
	topics [][]string

	mu    sync.Mutex
	texts []string
}

// Embedding takes each topic as words with spaces between. It embeds for any of the server's models.
func (s *Server) Embedding(t testing.TB, topics ...string) *Embedder {
	e := &Embedder{server: s}
	for _, topic := range topics {
		e.topics = append(e.topics, strings.Fields(topic))
	}
	mux := http.NewServeMux()
	mux.Handle("/", s)
	mux.HandleFunc(map[Wire]string{OpenAI: "POST /v1/embeddings", Ollama: "POST /api/embed"}[s.wire], e.embed)
	front := httptest.NewServer(mux)
	t.Cleanup(front.Close)
	e.URL = front.URL + strings.TrimPrefix(s.URL, s.http.URL)
	return e
}

// Texts returns all that has been embedded.
func (e *Embedder) Texts() []string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.texts)
}

func (e *Embedder) embed(w http.ResponseWriter, r *http.Request) {
	var body struct {
		Model string
		Input []string
	}
	if err := json.NewDecoder(r.Body).Decode(&body); err != nil || !e.server.has(body.Model) {
		e.server.refuse(w, http.StatusNotFound, fmt.Sprintf("model '%s' not found", body.Model))
		return
	}
	e.mu.Lock()
	e.texts = append(e.texts, body.Input...)
	e.mu.Unlock()
	var vectors [][]float32
	var data []object
	for i, text := range body.Input {
		vectors = append(vectors, e.vector(text))
		data = slices.Insert(data, 0, object{"index": i, "embedding": vectors[i]}) // the wire promises no order
	}
	if e.server.wire == Ollama {
		send(w, object{"embeddings": vectors})
	} else {
		send(w, object{"data": data})
	}
}

func (e *Embedder) vector(text string) []float32 {
	vector := make([]float32, len(e.topics), len(e.topics)+1)
	for i, topic := range e.topics {
		for _, word := range topic {
			vector[i] += float32(strings.Count(strings.ToLower(text), word))
		}
	}
	return append(vector, 0.01)
}
