package engine

import (
	"context"
	"errors"

	"agent/reins/engine/internal/model"
)

// link finds one server and each model when a task first needs them, and shares them among all tasks.
type link struct {
	config ModelConfig
	notes  model.Notebook

	turn   chan struct{} // a lock that a paused task can stop waiting for
	server *model.Server
	models map[string]*model.Model
}

func newLinks(profiles map[string]ModelConfig, notes model.Notebook) map[string]*link {
	links := map[string]*link{}
	for name, config := range profiles {
		links[name] = &link{config: config, notes: notes, turn: make(chan struct{}, 1), models: map[string]*model.Model{}}
	}
	return links
}

func (l *link) model(ctx context.Context, name string) (found *model.Model, err error) {
	if name == "" {
		return nil, errors.New("no model is chosen; pick one with /model, or name it with --model")
	}
	err = l.withServer(ctx, func() (err error) {
		if l.models[name] == nil {
			l.models[name], err = l.server.Load(ctx, name, l.notes)
		}
		found = l.models[name]
		return err
	})
	return found, err
}

// dial finds the server alone, for a model that embeds and cannot chat.
func (l *link) dial(ctx context.Context) (server *model.Server, err error) {
	err = l.withServer(ctx, func() error {
		server = l.server
		return nil
	})
	return server, err
}

func (l *link) withServer(ctx context.Context, use func() error) (err error) {
	select {
	case l.turn <- struct{}{}:
		defer func() { <-l.turn }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if l.server == nil {
		if l.server, err = model.Dial(ctx, l.config); err != nil {
			return err
		}
	}
	return use()
}
