package openai

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"agent/reins/engine/internal/model/habits"
	"agent/reins/engine/internal/model/rawjson"
	"agent/reins/engine/internal/model/transport"
	"agent/reins/engine/internal/model/wire"
)

// Describe implements wire.Wire. It accepts a name that is not listed, since a server with one model answers to any.
func (c *Client) Describe(ctx context.Context, name string) (wire.Traits, error) {
	m, err := c.entry(ctx, name)
	if err := transport.IgnorePageError(err); err != nil {
		return wire.Traits{}, err
	}
	if err == nil && m.OwnedBy != "llamacpp" { // which lists its models to anyone, but wants the key for /props
		ctx = transport.Optional(ctx)
	}
	if m.Status.Failed && m.awaitsLoad() { // asking would start the load again and again; a chat gets the reason
		return wire.Traits{Window: c.window, Unloaded: true}, nil
	}
	props, err := c.props(ctx, name, m)
	if m.awaitsLoad() {
		m, _ = c.entry(ctx, name) // asking has begun to load it, and its size is listed only after that
	}
	switch {
	case errors.Is(err, transport.ErrLoading):
		return wire.Traits{}, err
	case err != nil && m.Status.Value == "loading":
		what := fmt.Sprintf("%s is loading %q", transport.Display(c.base), name)
		return wire.Traits{}, &transport.Error{What: what, Advice: transport.AdviceLoading, Kind: transport.ErrLoading, Transient: true}
	}
	c.isLlama.Store(props.Settings.Window > 0)
	t := wire.Traits{
		Served:  int(cmp.Or(props.Settings.Window, m.Meta.Window, m.MaxModelLen, m.ContextLength, m.ContextWindow, m.MaxContext, m.MaxInput)),
		Trained: int(m.Meta.Trained), Parameters: int64(m.Meta.Parameters), Unloaded: m.awaitsLoad(),
	}
	sees, inputs := props.Modalities.Vision, m.Architecture.Inputs
	t.NoImages = sees != nil && !*sees || len(inputs) > 0 && !slices.Contains(inputs, "image")
	if supported := props.Template.SupportsTools; supported != nil && !*supported {
		t.NoTools = "Its chat template has no place for them, so llama-server would drop them without a word. " +
			"Give it a template with tools (--jinja --chat-template-file), " + transport.AdviceOrPromptMode
	}
	if t.Served == 0 {
		c.askLMStudio(ctx, name, &t)
	}
	t.Window = cmp.Or(c.window, t.Served)
	return t, ctx.Err()
}

// entry returns the zero entry if the list has several, and none with this name.
func (c *Client) entry(ctx context.Context, name string) (listEntry, error) {
	list, err := c.list(ctx)
	for _, m := range list {
		if habits.SameModel(m.ID, name) || len(list) == 1 {
			return m, nil
		}
	}
	return listEntry{}, err
}

// awaitsLoad reports whether a router has the model, but not in memory.
func (m listEntry) awaitsLoad() bool {
	return m.Status.Value == "unloaded" || m.Status.Value == "loading"
}

// llamaProps is llama-server's /props.
type llamaProps struct {
	Settings struct {
		Window rawjson.Count `json:"n_ctx"` // of one slot, which is all that a request gets
	} `json:"default_generation_settings"`
	Template struct {
		SupportsTools *bool `json:"supports_tools"`
	} `json:"chat_template_caps"`
	Modalities struct{ Vision *bool }
}

// routerWait bounds a request that a router answers only once the model has loaded, so that the wait can be explained.
const routerWait = 2 * time.Second

// props asks for llama-server's own page, which most servers lack. As a router, it has one for each model.
func (c *Client) props(ctx context.Context, name string, m listEntry) (llamaProps, error) {
	at := c.root.JoinPath("props")
	at.RawQuery = strings.TrimPrefix(at.RawQuery+"&model="+url.QueryEscape(name), "&")
	if m.awaitsLoad() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, routerWait)
		defer cancel()
	}
	return transport.Get[llamaProps](ctx, c.http, at)
}

// lmStudioModel is an entry of LM Studio's own list.
type lmStudioModel struct {
	Key     string
	Size    rawjson.Text  `json:"params_string"`
	Largest rawjson.Count `json:"max_context_length"`
	Loaded  []struct {
		ID     string
		Config struct {
			Window rawjson.Count `json:"context_length"`
		}
	} `json:"loaded_instances"`
}

// askLMStudio adds what LM Studio says of a model, since its /models gives only names. Other servers add nothing.
func (c *Client) askLMStudio(ctx context.Context, name string, t *wire.Traits) {
	page, _ := transport.Get[struct{ Models []lmStudioModel }](ctx, c.http, c.root.JoinPath("api/v1/models"))
	for _, m := range page.Models {
		for _, loaded := range m.Loaded {
			if loaded.ID == name || m.Key == name && t.Served == 0 {
				t.Served = int(loaded.Config.Window)
			}
		}
		if m.Key == name || t.Served > 0 {
			t.Parameters, t.Trained, t.Unloaded = wire.ParseParameters(string(m.Size)), int(m.Largest), t.Served == 0
			return
		}
	}
}
