package doctor

import (
	"context"
	"errors"
	"fmt"
	"time"

	"agent/reins/engine"
	"agent/reins/ui/internal/label"
)

const checkModelSettings = "Check the flags, and the [model] settings in the config."

func (v *visit) checkServer(ctx context.Context) {
	if v.Broken != nil && v.Engine.Model.BaseURL == "" {
		v.out.skip("server", "the config may name it; give --base-url to check one meanwhile")
		return
	}
	v.out.doing("looking for the server")
	server, err := engine.Locate(ctx, v.Engine.Model)
	if err != nil {
		v.serverFailed("server", err)
		return
	}
	v.server = server
	kind := "an OpenAI-compatible server"
	if server.IsOllama() {
		kind = "Ollama"
	}
	v.out.pass("server", kind+" at "+server.Shown())
}

func (v *visit) serverFailed(check string, err error) {
	switch {
	case !errors.Is(err, engine.ErrUnauthorized):
		v.failed(check, err, checkModelSettings)
	case v.Broken != nil:
		v.out.skip(check, "it needs a key, and the config says which")
	default: // some servers list their models for anyone
		v.failed("key", err, checkModelSettings)
	}
}

func (v *visit) checkModel(ctx context.Context) {
	if v.server == nil {
		v.out.skip("model", "it needs the server")
		return
	}
	var err error
	settings, began := &v.Engine.Model, time.Now()
	if settings.Name == "" {
		if settings.Name, err = v.ChooseModel(ctx, *settings); err != nil {
			v.failed("model", err, "Name one with --model or model.name, or start `reins` to pick or download one.")
			return
		}
	}
	v.out.doing("asking %s for one word", settings.Name)
	if v.exam, err = v.server.Examine(ctx, settings.Name, v.stored, v.out.follow); err != nil {
		v.serverFailed("model", err)
		return
	}
	v.out.pass("model", fmt.Sprintf("%s answered in %s", settings.Name, seconds(time.Since(began))))
	if err := v.server.Check(ctx, settings.Name); errors.Is(err, engine.ErrUnknownModel) {
		what, _ := parts(err, "")
		v.out.warn("model", what+". It answered all the same, perhaps with another model", "Name one from its list with --model or model.name.")
	}
	v.checkOtherModels(ctx)
	v.checkWindow()
	v.checkTools()
}

func (v *visit) checkOtherModels(ctx context.Context) {
	for _, warning := range v.Unpriced() {
		v.out.warn("config", warning, "")
	}
	if v.Engine.Profile != "" { // they are on another server
		return
	}
	others := [][2]string{{"model.small", v.Engine.Small}, {"model.large", v.Engine.Large}, {"model.embed", v.Engine.Memory.Embed}}
	for _, other := range others {
		if key, name := other[0], other[1]; name != "" {
			if err := v.server.Check(ctx, name); err != nil {
				what, _ := parts(err, "")
				v.out.fail("model", key+": "+what, fmt.Sprintf("Put that model on the server, or change %s.", key))
			}
		}
	}
}

// checkTools goes by the server's word. Level 2 tries them.
func (v *visit) checkTools() {
	e, name := v.exam, v.Engine.Model.Name
	using := fmt.Sprintf("reins uses %s mode", e.Mode)
	switch {
	case !v.autoMode():
		using += ", as model.tool_calls says"
	case e.Measured:
		using += ", as measured by --level 2"
	}
	lacks := fmt.Sprintf("%s has no tool support on this server", name)
	garbles := fmt.Sprintf("the Ollama template of %s garbles tools: it prints {{ .Function }} bare, so the model sees a Go struct in place of each schema", name)
	const mend = "For native calls, write {{ json .Function }} in the template (`ollama show --modelfile`, then `ollama create`)."
	switch native := e.Mode == "native"; {
	case e.NoTools != "" && native:
		v.out.fail("tools", lacks+"; "+using, e.NoTools)
	case e.NoTools != "":
		v.out.warn("tools", lacks+", so it cannot be sent native tools; "+using+", which gets round that", e.NoTools)
	case e.GarblesTools && native:
		v.out.warn("tools", garbles+"; "+using, mend+` Or set model.tool_calls to "prompt".`)
	case e.GarblesTools:
		v.out.warn("tools", garbles+"; "+using+", which gets round that", mend)
	default:
		v.out.pass("tools", using)
	}
}

func (v *visit) autoMode() bool { return v.Engine.Model.ToolCalls == "auto" }

func seconds(d time.Duration) string {
	if d >= time.Minute {
		return label.Clock(d)
	}
	return fmt.Sprintf("%.1fs", d.Seconds())
}
