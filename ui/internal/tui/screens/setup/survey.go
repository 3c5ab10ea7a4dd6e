package setup

import (
	"context"
	"errors"
	"slices"

	"agent/reins/engine"
)

// finding is everything that the pages need to know, gathered at once so that they do no I/O.
type finding struct {
	config  engine.ModelConfig
	settled bool           // config names a server that answers and a model to use
	server  *engine.Server // nil if none answers
	models  []engine.ModelInfo
	err     error
	machine machine // empty unless the address is that of an Ollama on this machine
}

func survey(ctx context.Context, config engine.ModelConfig, lastModel func(string) string) finding {
	f := finding{config: config}
	if f.server, f.err = engine.Connect(ctx, config); f.err == nil {
		f.config.BaseURL = f.server.URL()
		f.settle(ctx, lastModel)
	}
	if address, ok := localOllama(config); ok && !f.settled {
		f.machine = inspect(address)
	}
	return f
}

func (f *finding) settle(ctx context.Context, lastModel func(string) string) {
	named := f.config.Name != ""
	if named {
		// Other servers often take names that they do not list.
		if f.server.IsOllama() {
			f.err = f.server.Check(ctx, f.config.Name)
		}
		if f.settled = f.err == nil; !errors.Is(f.err, engine.ErrUnknownModel) {
			return
		}
	}
	if f.models, f.err = f.server.Models(ctx); f.err != nil || named {
		return
	}
	if lastModel != nil {
		last := lastModel(f.config.BaseURL)
		// Ollama lists "name" as "name:latest".
		if slices.ContainsFunc(f.models, func(m engine.ModelInfo) bool { return m.Name == last || m.Name == last+":latest" }) {
			f.config.Name, f.settled = last, true
			return
		}
	}
	if len(f.models) == 1 {
		f.config.Name, f.settled = f.models[0].Name, true
	}
}
