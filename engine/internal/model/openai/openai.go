// Package openai speaks the OpenAI chat API, as its many servers do: llama-server, vLLM, LM Studio, OpenRouter and others.
//
// This file finds the API and lists its models, and describe.go asks about one. request.go writes a chat request,
// events.go splits the response into events, and reply.go reads those.
package openai

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	"agent/reins/engine/internal/model/habits"
	"agent/reins/engine/internal/model/rawjson"
	"agent/reins/engine/internal/model/transport"
	"agent/reins/engine/internal/model/wire"
)

// Client is the wire to one server.
type Client struct {
	http    *transport.Client
	window  int // from the config; 0 asks the server
	base    *url.URL
	root    *url.URL // where llama-server has its own pages
	dialled *url.URL // the address that leads Find back to base
	listed  bool     // base has a list of models
	isLlama atomic.Bool
}

// Find returns a client for the first base URL that lists models. If none does, it returns one for the likeliest,
// with the error. imitatesOllama is true of a server that is known to copy some of Ollama's endpoints.
func Find(ctx context.Context, http *transport.Client, address transport.Address, window int) (c *Client, imitatesOllama bool, err error) {
	at := func(base *url.URL) *Client {
		return &Client{http: http, window: window, base: base, root: address.Root(), dialled: base}
	}
	bases := address.OpenAIBases()
	var failure error
	for _, base := range bases {
		c = at(base)
		list, err := c.list(ctx)
		if err == nil || errors.Is(err, transport.ErrUnreachable) {
			c.listed = err == nil
			return c, len(list) > 0 && habits.ImitatesOllama(string(list[0].OwnedBy)), err
		}
		failure = cmp.Or(transport.IgnorePageError(failure), err)
	}
	c = at(bases[0])
	if address.IsChatAtTop() {
		c.dialled = address.At(transport.ChatPath) // with no list to tell, the bare host would be taken to mean /v1
	}
	return c, false, failure
}

// URL implements wire.Wire.
func (c *Client) URL() *url.URL { return c.dialled }

// IsLlama reports whether Describe has found the server to be llama-server.
func (c *Client) IsLlama() bool { return c.isLlama.Load() }

// EmbedURL implements wire.Wire.
func (c *Client) EmbedURL() *url.URL { return c.base.JoinPath("embeddings") }

// CheckChat returns nil if there is a chat endpoint. It sends an empty request, which a real one refuses for being empty.
func (c *Client) CheckChat(ctx context.Context) error {
	at := c.base.JoinPath(transport.ChatPath)
	response, err := transport.Post(ctx, c.http.PageClient(), at, []byte("{}"))
	if err == nil {
		defer response.Body.Close()
		if !strings.Contains(response.Header.Get("Content-Type"), "event-stream") && json.NewDecoder(response.Body).Decode(new(json.RawMessage)) != nil {
			err = transport.ErrForeign
		}
	}
	err = c.http.Explain(at, err)
	if _, refused := transport.AsRefusal(err); refused && !errors.Is(err, transport.ErrNoPage) && !errors.Is(err, transport.ErrUnauthorized) {
		return nil
	}
	return err
}

// listEntry is an entry of /models. Each server has its own name for the window.
type listEntry struct {
	ID            string
	Type          rawjson.Text
	OwnedBy       rawjson.Text  `json:"owned_by"`
	MaxModelLen   rawjson.Count `json:"max_model_len"`      // vLLM
	ContextLength rawjson.Count `json:"context_length"`     // OpenRouter
	ContextWindow rawjson.Count `json:"context_window"`     // Groq
	MaxContext    rawjson.Count `json:"max_context_length"` // Mistral
	MaxInput      rawjson.Count `json:"max_input_tokens"`   // LiteLLM
	Status        struct {      // llama-server as a router
		Value  rawjson.Text
		Failed bool // its last load did
	}
	Meta struct { // llama-server
		Window     rawjson.Count `json:"n_ctx"`
		Trained    rawjson.Count `json:"n_ctx_train"`
		Parameters rawjson.Count `json:"n_params"`
		Size       rawjson.Count
	}
	Architecture struct { // OpenRouter
		Inputs []string `json:"input_modalities"`
	}
}

func (c *Client) list(ctx context.Context) ([]listEntry, error) {
	at := c.base.JoinPath("models")
	page, err := transport.Get[json.RawMessage](ctx, c.http, at)
	if err != nil {
		return nil, err
	}
	// A field of the wrong type spoils only itself, so the IDs say whether this is a list of models.
	var list struct{ Data []listEntry }
	if bytes.HasPrefix(page, []byte("[")) {
		_ = json.Unmarshal(page, &list.Data)
	} else {
		_ = json.Unmarshal(page, &list)
	}
	if list.Data == nil || slices.ContainsFunc(list.Data, func(m listEntry) bool { return m.ID == "" }) {
		return nil, c.http.Explain(at, transport.ErrForeign)
	}
	return list.Data, nil
}

// Models implements wire.Wire.
func (c *Client) Models(ctx context.Context) ([]wire.Listed, error) {
	list, err := c.list(ctx)
	models := make([]wire.Listed, len(list))
	for i, m := range list {
		embeds := strings.Contains(strings.ToLower(m.ID+" "+string(m.Type)), "embed")
		models[i] = wire.Listed{Info: wire.Info{Name: m.ID, Size: int64(m.Meta.Size), Parameters: parameterSize(m.Meta.Parameters)}, CannotChat: embeds}
	}
	return models, err
}

// parameterSize writes a count of parameters as Ollama does.
func parameterSize(n rawjson.Count) string {
	switch {
	case n == 0:
		return ""
	case n < 1e9:
		return fmt.Sprintf("%.0fM", float64(n)/1e6)
	default:
		return fmt.Sprintf("%.1fB", float64(n)/1e9)
	}
}
