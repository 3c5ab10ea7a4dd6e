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
	local   []localServer
}

// surveyAll is survey, and looks for the other servers on this machine if that leaves a choice to be made.
func surveyAll(ctx context.Context, config engine.ModelConfig, options Options) finding {
	f := survey(ctx, config, options.LastModel)
	if !f.settled {
		others := slices.DeleteFunc(slices.Clone(options.Local), func(s engine.Service) bool { return s.URL == f.config.BaseURL })
		f.local = findLocal(ctx, others)
	}
	return f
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

// offer is a model in Ollama's library that is good at calling tools.
type offer struct {
	name     string
	download int64  // in bytes, roughly
	memory   uint64 // in GiB: the machine that holds it, its context window and the user's other programs
}

// library is ordered best first.
var library = []offer{
	{"gpt-oss:120b", 65e9, 96},
	{"qwen3.5:35b", 24e9, 48},
	{"gpt-oss:20b", 14e9, 24},
	{"qwen3.5:9b", 6.6e9, 16},
	{"qwen3.5:4b", 3.4e9, 8},
	{"qwen3:1.7b", 1.4e9, 6},
	{"qwen3:0.6b", 523e6, 0},
}

// offersFor returns the best model that fits memory, then a few smaller ones. Unknown memory is taken as 16 GiB.
func offersFor(memory uint64) []offer {
	if memory == 0 {
		memory = 16 << 30
	}
	const most = 4
	var offers []offer
	for _, o := range library {
		// A system reports somewhat less than is fitted.
		if memory >= o.memory<<30*9/10 && len(offers) < most {
			offers = append(offers, o)
		}
	}
	return offers
}
