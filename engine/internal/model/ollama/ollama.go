// Package ollama speaks Ollama's own API. Ollama has an OpenAI endpoint too, but only this one can set the window.
//
// This file asks about the server and its models, and downloads them. chat.go sends a request and reads the reply.
package ollama

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ollama/ollama/api"
	"github.com/ollama/ollama/types/model"

	"agent/reins/engine/internal/model/habits"
	"agent/reins/engine/internal/model/transport"
	"agent/reins/engine/internal/model/wire"
)

// maxAutoWindow bounds the window that reins asks for by default, since Ollama sets memory aside for all of it.
const maxAutoWindow = 32768

// Client is the wire to one Ollama server.
type Client struct {
	http      *transport.Client
	root      *url.URL
	window    int // from the config; 0 lets Describe choose
	keepAlive time.Duration
}

// New contacts no one: use Identify or Ping to learn whether Ollama is there.
func New(http *transport.Client, root *url.URL, window int, keepAlive time.Duration) *Client {
	return &Client{http: http, root: root, window: window, keepAlive: keepAlive}
}

func (c *Client) pages() *api.Client { return api.NewClient(c.root, c.http.PageClient()) }

// URL implements wire.Wire.
func (c *Client) URL() *url.URL {
	if strings.HasSuffix(c.root.Path, "/api") {
		return c.root.JoinPath("v1") // or the prefix would be taken for Ollama's own /api
	}
	return c.root
}

// EmbedURL implements wire.Wire.
func (c *Client) EmbedURL() *url.URL { return c.root.JoinPath("api/embed") }

// Identify returns nil if the server is Ollama. Other servers imitate /api/version or /api/tags, but seldom both.
func (c *Client) Identify(ctx context.Context) error {
	page, err := transport.Get[struct{ Version string }](ctx, c.http, c.root.JoinPath("api/version"))
	if err != nil {
		return err
	}
	if page.Version == "" {
		return c.http.Explain(c.root, transport.ErrForeign)
	}
	return c.Ping(ctx)
}

// Ping returns nil if the server lists models as Ollama does, even none.
func (c *Client) Ping(ctx context.Context) error {
	at := c.root.JoinPath("api/tags")
	page, err := transport.Get[struct{ Models json.RawMessage }](ctx, c.http, at)
	if err == nil && page.Models == nil {
		return c.http.Explain(at, transport.ErrForeign)
	}
	return err
}

// Models implements wire.Wire.
func (c *Client) Models(ctx context.Context) ([]wire.Listed, error) {
	page, err := c.pages().List(ctx)
	if err != nil {
		return nil, c.http.Explain(c.root.JoinPath("api/tags"), err)
	}
	models := make([]wire.Listed, len(page.Models))
	for i, m := range page.Models {
		// Older versions list no capabilities.
		embeds := len(m.Capabilities) == 0 && (strings.Contains(m.Details.Family, "bert") || strings.Contains(m.Name, "embed"))
		models[i] = wire.Listed{
			Info:       wire.Info{Name: Untagged(m.Name), Size: m.Size, Parameters: m.Details.ParameterSize},
			CannotChat: embeds || lacks(m.Capabilities, model.CapabilityCompletion),
		}
	}
	return models, nil
}

// Untagged returns a model's name without the default tag.
func Untagged(name string) string { return strings.TrimSuffix(name, ":latest") }

// lacks reports whether the server gave a model's capabilities and this one is not among them.
func lacks(capabilities []model.Capability, wanted model.Capability) bool {
	return len(capabilities) > 0 && !slices.Contains(capabilities, wanted)
}

// Describe implements wire.Wire.
func (c *Client) Describe(ctx context.Context, name string) (wire.Traits, error) {
	page, err := c.pages().Show(ctx, &api.ShowRequest{Model: name})
	if err != nil {
		return wire.Traits{}, c.http.Explain(c.root.JoinPath("api/show"), err)
	}
	if slices.Contains(page.Capabilities, model.CapabilityEmbedding) && lacks(page.Capabilities, model.CapabilityCompletion) {
		return wire.Traits{}, &transport.Error{What: fmt.Sprintf("%q on %s makes embeddings and cannot chat", name, transport.Display(c.root)), Advice: "Name another with --model."}
	}
	t := wire.Traits{Remote: page.RemoteHost != "" || habits.IsCloudName(name), LeastThink: leastThinking(page)}
	if trained, _ := page.ModelInfo[fmt.Sprint(page.ModelInfo["general.architecture"], ".context_length")].(float64); trained >= 1 {
		t.Trained = int(min(trained, math.MaxInt32))
	}
	auto := maxAutoWindow
	if t.Remote { // it takes none of the server's memory
		auto = cmp.Or(t.Trained, auto)
	}
	t.Window = cmp.Or(c.window, modelfileWindow(page.Parameters), auto)
	t.Window = min(t.Window, cmp.Or(t.Trained, t.Window)) // Ollama would silently cut a larger one
	if lacks(page.Capabilities, model.CapabilityTools) {
		t.NoTools = transport.AdviceNoTools
	}
	t.Parameters, t.NoImages = parameterCount(page), lacks(page.Capabilities, model.CapabilityVision)
	// A renderer takes the template's place.
	t.GarblesTools = page.Renderer == "" && printsToolsBare(page.Template)
	return t, nil
}

func parameterCount(page *api.ShowResponse) int64 {
	if exact, _ := page.ModelInfo["general.parameter_count"].(float64); exact >= 1 {
		return int64(exact)
	}
	return wire.ParseParameters(page.Details.ParameterSize)
}

// modelfileWindow returns the num_ctx among a model's parameters, or 0.
func modelfileWindow(parameters string) int {
	for line := range strings.Lines(parameters) {
		if words := strings.Fields(line); len(words) == 2 && words[0] == "num_ctx" {
			window, _ := strconv.ParseFloat(words[1], 64) // Ollama prints a million as 1e+06
			return int(max(0, min(window, math.MaxInt32)))
		}
	}
	return 0
}

// leastThinking returns the lowest level of a model that takes only levels, or "".
func leastThinking(page *api.ShowResponse) string {
	if page.Thinking == nil {
		return habits.LeastThinking[page.Details.Family]
	}
	if page.Thinking.Supports(false) {
		return ""
	}
	for _, level := range []string{"none", "minimal", "low", "medium", "high"} {
		if page.Thinking.Supports(level) {
			return level
		}
	}
	return ""
}

// printsToolsBare reports whether a template prints a tool as a Go struct, in place of its schema.
func printsToolsBare(template string) bool {
	return regexp.MustCompile(`\{\{-?\s*(\$\w*)?\.Function(\.Parameters)?\s*-?\}\}`).MatchString(template)
}

// IsLoading reports whether the model is not yet in memory. No answer within the timeout counts as loading,
// because Ollama holds back its list of loaded models while it loads one.
func (c *Client) IsLoading(ctx context.Context, name string, timeout time.Duration) bool {
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	loaded, err := c.findLoaded(limited, name)
	if err != nil {
		return limited.Err() != nil && ctx.Err() == nil
	}
	return loaded == nil
}

// LoadedAs returns a loaded model's window and the share of it that is in video memory, or zeros if Ollama does not say.
func (c *Client) LoadedAs(ctx context.Context, name string) (window int, onGPU float64) {
	loaded, _ := c.findLoaded(ctx, name)
	if loaded == nil {
		return 0, 0
	}
	return loaded.ContextLength, float64(loaded.SizeVRAM) / float64(max(loaded.Size, 1))
}

func (c *Client) findLoaded(ctx context.Context, name string) (*api.ProcessModelResponse, error) {
	page, err := c.pages().ListRunning(ctx)
	if err != nil {
		return nil, err
	}
	for _, loaded := range page.Models {
		if strings.EqualFold(Untagged(loaded.Name), Untagged(name)) {
			return &loaded, nil
		}
	}
	return nil, nil
}

// PullProgress is how far a download has come, in bytes over all the layers that have been announced.
type PullProgress struct {
	Status      string // Ollama's words for the present step
	Done, Total int64
}

// Pull has Ollama download a model. It calls progress from the caller's goroutine.
func (c *Client) Pull(ctx context.Context, name string, timeouts transport.Timeouts, progress func(PullProgress)) error {
	watched, watchdog := transport.Watch(ctx, timeouts)
	defer watchdog.Close()
	var lines rawLines
	var sum PullProgress
	layers := map[string]api.ProgressResponse{}
	client := api.NewClient(c.root, c.http.StreamClient(io.MultiWriter(&lines, watchdog)))
	err := client.Pull(watched, &api.PullRequest{Model: name}, func(now api.ProgressResponse) error {
		lines.next()
		watchdog.Progressed()
		if before := layers[now.Digest]; now.Digest != "" && now.Total > 0 {
			now.Completed = min(now.Completed, now.Total)
			sum.Done += now.Completed - before.Completed
			sum.Total += now.Total - before.Total
			layers[now.Digest] = now
		}
		sum.Status = c.http.Excerpt(now.Status)
		progress(sum)
		return nil
	})
	switch {
	case sum.Status == "success":
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	default:
		return explainPull(name, c.http.Explain(c.root.JoinPath("api/pull"), transport.StallOr(watched, lines.failure(err))))
	}
}

func explainPull(name string, err error) error {
	f, ok := errors.AsType[*transport.Error](err)
	if !ok {
		return err
	}
	f.What = fmt.Sprintf("could not download %q: %s", name, f.What)
	switch {
	case transport.Mentions([]byte(f.What), "file does not exist", "invalid model name"):
		f.Kind, f.Transient, f.Advice = transport.ErrUnknownModel, false, "Check the name at https://ollama.com/library."
	case f.Kind == nil:
		f.Advice = "Check the server's network and free disk space, then try again: the download carries on where it stopped."
	}
	return f
}
