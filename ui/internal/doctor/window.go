package doctor

import (
	"cmp"
	"fmt"
	"maps"
)

// roomy is the least window, in tokens, that holds the tools, a few files and their history.
const roomy = 8192

func (v *visit) checkWindow() {
	e, set := v.exam, v.Engine.Model.Context
	f := finding{Check: "window", Status: warned, Detail: fmt.Sprintf("%d tokens", e.Window)}
	f.Figures = map[string]float64{"window": float64(e.Window), "served": float64(e.Served), "trained": float64(e.Trained)}
	maps.DeleteFunc(f.Figures, func(_ string, tokens float64) bool { return tokens == 0 })
	if e.Trained > 0 {
		f.Detail += fmt.Sprintf("; the model's own is %d", e.Trained)
	}
	widen := "start the server with a larger context (llama-server: -c, which its -np slots share)"
	if v.server.IsOllama() || set > 0 && set < e.Served {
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
	case e.Window < roomy && e.Window == e.Trained:
		f.Detail, f.Fix = f.Detail+", so tasks will be compacted often", fmt.Sprintf("Choose a model with a window of %d or more.", roomy)
	case e.Window < roomy:
		f.Detail, f.Fix = f.Detail+"; tasks will be compacted often", fmt.Sprintf("For %d or more, %s.", min(roomy, cmp.Or(e.Trained, roomy)), widen)
	default:
		f.Status = passed
	}
	v.out.add(f)
	if e.OnGPU > 0 && e.OnGPU < 1 {
		v.out.warn("window", fmt.Sprintf("with this window only %d%% of the model fits the GPU, and the rest runs slowly", int(100*e.OnGPU)),
			"Lower model.context, or choose a smaller model.")
	}
}
