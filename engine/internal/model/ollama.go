package model

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ollama/ollama/api"
	"github.com/ollama/ollama/types/model"
)

// maxAutoWindow bounds the window that reins asks for unprompted, since Ollama sets memory aside for all of it.
const maxAutoWindow = 32768

// ollama is Ollama's own API.
type ollama struct {
	link *link
	root *url.URL
}

func (o *ollama) url() *url.URL {
	if strings.HasSuffix(o.root.Path, "/api") {
		return o.root.JoinPath("v1") // or the prefix would be taken for Ollama's own /api
	}
	return o.root
}

// identify returns nil if the server is Ollama. Others have one of these pages, but seldom both.
func (o *ollama) identify(ctx context.Context) error {
	page, err := getPage[struct{ Version string }](ctx, o.link, o.root.JoinPath("api/version"))
	if err != nil {
		return err
	}
	if page.Version == "" {
		return o.link.explain(o.root, errForeign)
	}
	return o.ping(ctx)
}

// ping returns nil if the server lists models as Ollama does, even none.
func (o *ollama) ping(ctx context.Context) error {
	at := o.root.JoinPath("api/tags")
	page, err := getPage[struct{ Models json.RawMessage }](ctx, o.link, at)
	if err == nil && page.Models == nil {
		return o.link.explain(at, errForeign)
	}
	return err
}

func (o *ollama) models(ctx context.Context) ([]listed, error) {
	page, err := api.NewClient(o.root, o.link.pages()).List(ctx)
	if err != nil {
		return nil, o.link.explain(o.root.JoinPath("api/tags"), err)
	}
	models := make([]listed, len(page.Models))
	for i, m := range page.Models {
		// Older versions list no capabilities.
		embeds := len(m.Capabilities) == 0 && (strings.Contains(m.Details.Family, "bert") || strings.Contains(m.Name, "embed"))
		models[i] = listed{Info{untagged(m.Name), m.Size, m.Details.ParameterSize}, embeds || lacks(m.Capabilities, model.CapabilityCompletion)}
	}
	return models, nil
}

// isLoading takes no answer for a yes: while Ollama loads a model, its list of loaded ones waits.
func (o *ollama) isLoading(ctx context.Context, name string) bool {
	brief, cancel := context.WithTimeout(ctx, loadPoll)
	defer cancel()
	page, err := api.NewClient(o.root, o.link.pages()).ListRunning(brief)
	if err != nil {
		return brief.Err() != nil && ctx.Err() == nil
	}
	// A model of Ollama's cloud is never listed.
	return !strings.HasSuffix(name, "cloud") &&
		!slices.ContainsFunc(page.Models, func(m api.ProcessModelResponse) bool { return strings.EqualFold(untagged(m.Name), untagged(name)) })
}

func untagged(name string) string { return strings.TrimSuffix(name, ":latest") }

// lacks reports whether the server gave a model's capabilities and this one is not among them.
func lacks(capabilities []model.Capability, wanted model.Capability) bool {
	return len(capabilities) > 0 && !slices.Contains(capabilities, wanted)
}

func (o *ollama) describe(ctx context.Context, name string) (traits, error) {
	page, err := api.NewClient(o.root, o.link.pages()).Show(ctx, &api.ShowRequest{Model: name})
	if err != nil {
		return traits{}, o.link.explain(o.root.JoinPath("api/show"), err)
	}
	if slices.Contains(page.Capabilities, model.CapabilityEmbedding) && lacks(page.Capabilities, model.CapabilityCompletion) {
		return traits{}, &fault{what: fmt.Sprintf("%q on %s makes embeddings and cannot chat", name, shown(o.root)), advice: "Name another with --model."}
	}
	t := traits{window: cmp.Or(o.link.config.Context, maxAutoWindow)}
	// Ollama cuts a larger window to the trained one without a word.
	if trained, _ := page.ModelInfo[fmt.Sprint(page.ModelInfo["general.architecture"], ".context_length")].(float64); trained >= 1 {
		t.trained = int(min(trained, math.MaxInt32))
		t.window = min(t.window, t.trained)
	}
	if lacks(page.Capabilities, model.CapabilityTools) {
		t.noTools = noToolsAdvice
	}
	t.parameters, t.blind = parameterCount(page), lacks(page.Capabilities, model.CapabilityVision)
	// A renderer takes the template's place.
	t.garblesTools = page.Renderer == "" && printsToolsBare(page.Template)
	return t, nil
}

func parameterCount(page *api.ShowResponse) count {
	if exact, _ := page.ModelInfo["general.parameter_count"].(float64); exact >= 1 {
		return count(exact)
	}
	size := strings.NewReplacer("K", "e3", "M", "e6", "B", "e9", "T", "e12", " ", "").Replace(strings.ToUpper(page.Details.ParameterSize))
	rounded, _ := strconv.ParseFloat(size, 64) // a size such as "8x7B" counts as unknown
	return count(rounded)
}

// printsToolsBare reports whether a template prints a tool as a Go struct, in place of its schema.
func printsToolsBare(template string) bool {
	return regexp.MustCompile(`\{\{-?\s*(\$\w*)?\.Function(\.Parameters)?\s*-?\}\}`).MatchString(template)
}
