package model

import (
	"context"
	"encoding/json"
	"io"
	"time"

	"agent/reins/engine/internal/model/transport"
)

// embedTimeout allows for loading the model. A task waits this long at worst, and then searches by words.
const embedTimeout = 30 * time.Second

// Embed returns a vector for each text, all of one width. It is not queued behind chats, and is not tried again.
func (s *Server) Embed(ctx context.Context, name string, texts []string) ([][]float32, error) {
	s.awaitWarmUp(ctx)
	at := s.wire.EmbedURL()
	body, _ := json.Marshal(struct { // strings always encode
		Model string   `json:"model"`
		Input []string `json:"input"`
	}{name, texts})
	client := s.http.PageClient()
	client.Timeout = embedTimeout
	response, err := transport.Post(ctx, client, at, body)
	if err != nil {
		return nil, s.http.Explain(at, err)
	}
	defer response.Body.Close()
	vectors, err := readVectors(response.Body, len(texts))
	return vectors, s.http.Explain(at, err)
}

// readVectors reads the answer of either wire.
func readVectors(body io.Reader, wanted int) ([][]float32, error) {
	var page struct {
		Embeddings [][]float32 // Ollama's
		Data       []struct {  // OpenAI's, in any order
			Index     *int
			Embedding []float32
		}
	}
	if err := json.NewDecoder(body).Decode(&page); err != nil || len(page.Embeddings)+len(page.Data) != wanted {
		return nil, transport.ErrForeign
	}
	vectors := make([][]float32, wanted)
	copy(vectors, page.Embeddings)
	for i, item := range page.Data {
		if item.Index != nil && *item.Index >= 0 && *item.Index < wanted {
			i = *item.Index
		}
		vectors[i] = item.Embedding
	}
	for _, vector := range vectors {
		if len(vector) == 0 || len(vector) != len(vectors[0]) {
			return nil, transport.ErrForeign
		}
	}
	return vectors, nil
}
