package doctor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"agent/reins/engine"
	"agent/reins/ui/internal/label"
)

const (
	checkModelSettings = "Check the flags, and the [model] settings in the config."
	answeredAnyway     = ". It answered all the same, perhaps with another model"
)

func (d *checker) checkServer(ctx context.Context) {
	if d.Broken != nil && d.Engine.Model.BaseURL == "" {
		d.out.skip("server", "the config may name it; give --base-url to check one meanwhile")
		return
	}
	d.out.doing("looking for the server")
	ctx = engine.ShowingLoad(ctx, d.out.follow)
	server, err := engine.Locate(ctx, d.Engine.Model)
	if errors.Is(err, engine.ErrWrongPath) {
		if chats := d.serverThatChats(ctx); chats != nil {
			server, err = chats, nil
		}
	}
	if err != nil {
		d.serverFailed("server", err)
		return
	}
	d.server = server
	kind := "an OpenAI-compatible server"
	if server.IsOllama() {
		kind = "Ollama"
	}
	d.out.pass("server", kind+" at "+server.RedactedURL())
}

// serverThatChats returns the server if the named model answers on it. One may have no page for any other request.
func (d *checker) serverThatChats(ctx context.Context) *engine.Server {
	settings := d.Engine.Model
	if settings.Name == "" {
		return nil
	}
	server, err := engine.Connect(ctx, settings)
	if err != nil || d.tryModel(ctx, server, settings.Name) != nil {
		return nil
	}
	return server
}

func (d *checker) tryModel(ctx context.Context, server *engine.Server, name string) error {
	_, err := server.Examine(ctx, name, d.stored, d.out.follow)
	return err
}

func (d *checker) serverFailed(check string, err error) {
	switch {
	case !errors.Is(err, engine.ErrUnauthorized):
		d.failed(check, err, checkModelSettings)
	case d.Broken != nil:
		d.out.skip(check, "it needs a key, and the config says which")
	default: // some servers list their models for anyone
		d.failed("key", err, checkModelSettings)
	}
}

func (d *checker) checkModel(ctx context.Context) {
	if d.server == nil {
		d.out.skip("model", "it needs the server")
		return
	}
	var err error
	settings, began := &d.Engine.Model, time.Now()
	if settings.Name == "" {
		if settings.Name, err = d.ChooseModel(ctx, *settings); err != nil {
			d.failed("model", err, "Name one with --model or model.name, or start `reins` to pick or download one.")
			return
		}
	}
	d.out.doing("asking %s for one word", settings.Name)
	if d.exam, err = d.server.Examine(ctx, settings.Name, d.stored, d.out.follow); err != nil {
		d.serverFailed("model", err)
		return
	}
	d.out.pass("model", fmt.Sprintf("%s answered in %s", settings.Name, seconds(time.Since(began))))
	if err := d.server.Check(ctx, settings.Name); errors.Is(err, engine.ErrUnknownModel) {
		what, _ := splitAdvice(err, "")
		d.out.warn("model", what+answeredAnyway, "Name one from its list with --model or model.name.")
	}
	d.checkOtherModels(ctx)
	d.checkWindow()
	d.checkTools()
}

func (d *checker) checkOtherModels(ctx context.Context) {
	for _, warning := range d.Unpriced() {
		d.out.warn("config", warning, "")
	}
	if d.Engine.Profile != "" { // they are on another server
		return
	}
	others := [][2]string{{"model.small", d.Engine.Small}, {"model.large", d.Engine.Large}, {"model.embed", d.Engine.Memory.Embed}}
	for _, other := range others {
		if key, name := other[0], other[1]; name != "" {
			d.checkOtherModel(ctx, key, name)
		}
	}
}

// checkOtherModel tries a model that the server does not list, since a list may leave out aliases and deployments.
func (d *checker) checkOtherModel(ctx context.Context, key, name string) {
	err := d.server.Check(ctx, name)
	if err == nil {
		return
	}
	what, _ := splitAdvice(err, "")
	if key == "model.embed" {
		err = d.server.CheckEmbeds(ctx, name)
	} else {
		err = d.tryModel(ctx, d.server, name)
	}
	if err != nil {
		d.out.fail("model", key+": "+what, fmt.Sprintf("Put that model on the server, or change %s.", key))
	} else {
		d.out.warn("model", key+": "+what+answeredAnyway, fmt.Sprintf("Name one from its list in %s.", key))
	}
}

// checkTools reports what the server says of its tool support. Level 2 tests it.
func (d *checker) checkTools() {
	e, name := d.exam, d.Engine.Model.Name
	using := fmt.Sprintf("reins uses %s mode", e.Mode)
	switch {
	case !d.autoMode():
		using += ", as model.tool_calls says"
	case e.Measured:
		using += ", as measured by --level 2"
	}
	lacks := fmt.Sprintf("%s has no tool support on this server", name)
	garbles := fmt.Sprintf("the Ollama template of %s garbles tools: it prints {{ .Function }} bare, so the model sees a Go struct in place of each schema", name)
	const mend = "For native calls, write {{ json .Function }} in the template (`ollama show --modelfile`, then `ollama create`)."
	switch native := e.Mode == "native"; {
	case e.NoTools != "" && native:
		d.out.fail("tools", lacks+"; "+using, e.NoTools)
	case e.NoTools != "":
		d.out.warn("tools", lacks+", so it cannot be sent native tools; "+using+", which gets round that", e.NoTools)
	case e.GarblesTools && native:
		d.out.warn("tools", garbles+"; "+using, mend+` Or set model.tool_calls to "prompt".`)
	case e.GarblesTools:
		d.out.warn("tools", garbles+"; "+using+", which gets round that", mend)
	default:
		d.out.pass("tools", using)
	}
}

func (d *checker) autoMode() bool { return d.Engine.Model.ToolCalls == "auto" }

func seconds(d time.Duration) string {
	if d >= time.Minute {
		return label.Clock(d)
	}
	return fmt.Sprintf("%.1fs", d.Seconds())
}

// minWindow is the least window, in tokens, that holds the tools, a few files and their history.
const minWindow = 8192

func (d *checker) checkWindow() {
	e, set := d.exam, d.Engine.Model.Context
	f := finding{Check: "window", Status: warned, Detail: fmt.Sprintf("%d tokens", e.Window)}
	f.Figures = map[string]float64{"window": float64(e.Window), "served": float64(e.Served), "trained": float64(e.Trained)}
	maps.DeleteFunc(f.Figures, func(_ string, tokens float64) bool { return tokens == 0 })
	if e.Trained > 0 {
		f.Detail += fmt.Sprintf("; the model's own is %d", e.Trained)
	}
	widen := "start the server with a larger context (llama-server: -c, which its -np slots share)"
	if d.server.IsOllama() || set > 0 && set < e.Served {
		widen = "raise model.context, if there is memory for it"
	}
	switch {
	case e.Window == 0:
		f.Detail, f.Fix = "the server does not say, so reins learns it only when a request overflows", "Set model.context to the server's window."
	case e.Served > 0 && e.Served < e.Window:
		f.Status, f.Detail = failed, fmt.Sprintf("reins counts on %d tokens, but the server gives %d", e.Window, e.Served)
		f.Fix = fmt.Sprintf("Set model.context to %d, or give the server a larger context.", e.Served)
	case e.Trained > 0 && max(set, e.Window) > e.Trained:
		f.Detail = fmt.Sprintf("%d tokens are asked for, but the model's own window is %d", max(set, e.Window), e.Trained)
		f.Fix = fmt.Sprintf("Set model.context to %d or less.", e.Trained)
	case e.Window < minWindow && e.Window == e.Trained:
		f.Detail, f.Fix = f.Detail+", so tasks will be compacted often", fmt.Sprintf("Choose a model with a window of %d or more.", minWindow)
	case e.Window < minWindow:
		f.Detail, f.Fix = f.Detail+"; tasks will be compacted often", fmt.Sprintf("For %d or more, %s.", min(minWindow, cmp.Or(e.Trained, minWindow)), widen)
	default:
		f.Status = passed
	}
	d.out.add(f)
	if e.OnGPU > 0 && e.OnGPU < 1 {
		d.out.warn("window", fmt.Sprintf("with this window only %d%% of the model fits the GPU, and the rest runs slowly", int(100*e.OnGPU)),
			"Lower model.context, or choose a smaller model.")
	}
}
