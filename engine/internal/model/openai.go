package model

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
)

// openAI is the OpenAI wire, as its many servers speak it.
type openAI struct {
	link    *link
	base    *url.URL
	root    *url.URL // where llama-server has its own pages
	dialled *url.URL // the address that leads Dial back to base
	isLlama atomic.Bool
}

func (o *openAI) url() *url.URL { return o.dialled }

// openAIModel is an entry of /models. Each server has its own name for the window.
type openAIModel struct {
	ID            string
	Type          looseText
	OwnedBy       looseText `json:"owned_by"`
	MaxModelLen   count     `json:"max_model_len"`  // vLLM
	ContextLength count     `json:"context_length"` // OpenRouter
	ContextWindow count     `json:"context_window"` // Groq
	Meta          struct {  // llama-server
		Window     count `json:"n_ctx"`
		Trained    count `json:"n_ctx_train"`
		Parameters count `json:"n_params"`
		Size       count
	}
	Architecture struct { // OpenRouter
		Inputs []string `json:"input_modalities"`
	}
}

// count is a number from a server. One that makes no sense is 0, and spoils nothing around it.
type count int64

func (c *count) UnmarshalJSON(data []byte) error {
	var number float64
	if json.Unmarshal(bytes.Trim(data, `"`), &number) == nil && number > 0 && number < 1e15 {
		*c = count(number)
	}
	return nil
}

func (o *openAI) list(ctx context.Context) ([]openAIModel, error) {
	at := o.base.JoinPath("models")
	page, err := getPage[json.RawMessage](ctx, o.link, at)
	if err != nil {
		return nil, err
	}
	// A field of the wrong type spoils only itself, so the IDs say whether this is a list of models.
	var list struct{ Data []openAIModel }
	if bytes.HasPrefix(page, []byte("[")) {
		_ = json.Unmarshal(page, &list.Data)
	} else {
		_ = json.Unmarshal(page, &list)
	}
	if list.Data == nil || slices.ContainsFunc(list.Data, func(m openAIModel) bool { return m.ID == "" }) {
		return nil, o.link.explain(at, errForeign)
	}
	return list.Data, nil
}

func (o *openAI) models(ctx context.Context) ([]listed, error) {
	list, err := o.list(ctx)
	models := make([]listed, len(list))
	for i, m := range list {
		embeds := strings.Contains(strings.ToLower(m.ID+" "+string(m.Type)), "embed")
		models[i] = listed{Info{m.ID, int64(m.Meta.Size), parameterSize(m.Meta.Parameters)}, embeds}
	}
	return models, err
}

// parameterSize writes a count of parameters as Ollama does.
func parameterSize(n count) string {
	switch {
	case n == 0:
		return ""
	case n < 1e9:
		return fmt.Sprintf("%.0fM", float64(n)/1e6)
	default:
		return fmt.Sprintf("%.1fB", float64(n)/1e9)
	}
}

// llamaProps is llama-server's /props.
type llamaProps struct {
	Settings struct {
		Window count `json:"n_ctx"` // of one slot, which is all that a request gets
	} `json:"default_generation_settings"`
	Template struct {
		SupportsTools *bool `json:"supports_tools"`
	} `json:"chat_template_caps"`
	Modalities struct{ Vision *bool }
}

// describe does not mind a name that is not listed: a server with one model answers to any.
func (o *openAI) describe(ctx context.Context, name string) (traits, error) {
	list, err := o.list(ctx)
	if err := blocking(err); err != nil {
		return traits{}, err
	}
	var m openAIModel
	for _, candidate := range list {
		if candidate.ID == name || len(list) == 1 {
			m = candidate
		}
	}
	props, _ := getPage[llamaProps](ctx, o.link, o.root.JoinPath("props")) // most servers have none
	o.isLlama.Store(props.Settings.Window > 0)
	served := cmp.Or(props.Settings.Window, m.Meta.Window, m.MaxModelLen, m.ContextLength, m.ContextWindow)
	if served == 0 && o.link.config.Context == 0 {
		served = o.loadedWindow(ctx, name)
	}
	t := traits{window: cmp.Or(o.link.config.Context, int(served)), served: int(served), trained: int(m.Meta.Trained), parameters: m.Meta.Parameters}
	sees, inputs := props.Modalities.Vision, m.Architecture.Inputs
	t.blind = sees != nil && !*sees || len(inputs) > 0 && !slices.Contains(inputs, "image")
	if supported := props.Template.SupportsTools; supported != nil && !*supported {
		t.noTools = "Its chat template has no place for them, so llama-server would drop them without a word. " +
			"Give it a template with tools (--jinja --chat-template-file), " + orPromptMode
	}
	return t, ctx.Err()
}

// loadedWindow asks LM Studio, whose list has only the most that a model could be loaded with. Other servers give 0.
func (o *openAI) loadedWindow(ctx context.Context, name string) count {
	type instance struct {
		ID     string
		Config struct {
			Window count `json:"context_length"`
		}
	}
	type entry struct {
		Key    string
		Loaded []instance `json:"loaded_instances"`
	}
	page, _ := getPage[struct{ Models []entry }](ctx, o.link, o.root.JoinPath("api/v1/models"))
	for _, m := range page.Models {
		for _, loaded := range m.Loaded {
			if m.Key == name || loaded.ID == name {
				return loaded.Config.Window
			}
		}
	}
	return 0
}
