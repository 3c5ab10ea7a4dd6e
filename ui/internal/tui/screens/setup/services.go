package setup

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/ui/internal/label"
)

// This file offers the servers other than Ollama: those that run on this machine, and hosted ones.

// localWait bounds the look at a port, which any program may hold.
const localWait = time.Second

// localServer is a model server that has answered at a service's usual address.
type localServer struct {
	engine.Service
	state string
}

// findLocal sends no key and no header, since the user has not chosen these servers.
func findLocal(ctx context.Context, services []engine.Service) []localServer {
	ctx, cancel := context.WithTimeout(ctx, localWait)
	defer cancel()
	found := make([]localServer, len(services))
	var looking sync.WaitGroup
	for i, service := range services {
		looking.Go(func() { found[i] = localServer{service, stateOf(ctx, service.URL)} })
	}
	looking.Wait()
	return slices.DeleteFunc(found, func(s localServer) bool { return s.state == "" })
}

// stateOf returns "" if nothing shows that the address has a model server.
func stateOf(ctx context.Context, address string) string {
	var models []engine.ModelInfo
	server, err := engine.Connect(ctx, engine.ModelConfig{BaseURL: address, Provider: "openai"})
	if err == nil {
		models, err = server.Models(ctx)
	}
	switch {
	case errors.Is(err, engine.ErrLoading):
		return "loading its model"
	case errors.Is(err, engine.ErrUnauthorized):
		return "asks for a key"
	case len(models) == 1:
		return models[0].Name
	case len(models) > 1:
		return label.Plural(len(models), "model")
	default:
		return ""
	}
}

func (w *wizard) localChoices() (choices []choice) {
	for _, s := range w.found.local {
		use := func() tea.Cmd { return w.tryAddress(s.URL) }
		choices = append(choices, choice{label: "Use " + s.Name, note: s.URL + " · " + s.state, do: use})
	}
	return choices
}

func (w *wizard) askService() tea.Cmd {
	p := page{title: "Which service?", text: "Your messages, and the files that the model reads, will be sent to it.", back: w.home}
	for _, s := range w.options.Hosted {
		config := w.config
		config.BaseURL = s.URL
		config.Provider, config.Name, config.CAFile, config.Headers, config.ExtraBody = "", "", "", nil, nil // they were meant for another server
		ask := keyQuestion{config: config, keyPage: s.KeyPage, back: w.askService}
		p.pinned = append(p.pinned, choice{label: s.Name, note: s.URL, do: func() tea.Cmd { return w.askKey(ask, nil) }})
	}
	return w.form.show(p)
}
