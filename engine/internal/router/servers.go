package router

import (
	"context"
	"errors"

	"agent/reins/engine/internal/model"
)

// Servers is the model servers of every profile. It contacts each only once a task needs it, and all sessions share it.
type Servers map[string]*server

// NewServers takes the settings by profile, and the place to keep what is learnt about models.
func NewServers(profiles map[string]model.Config, notes model.Notebook) Servers {
	servers := Servers{}
	for name, config := range profiles {
		servers[name] = &server{config: config, notes: notes, lock: make(chan struct{}, 1), models: map[string]*model.Model{}}
	}
	return servers
}

// Embed returns the vectors of texts, from a model on the main server.
func (s Servers) Embed(ctx context.Context, name string, texts []string) ([][]float32, error) {
	main := s[""]
	if err := main.connect(ctx, func() error { return nil }); err != nil {
		return nil, err
	}
	return main.connection.Embed(ctx, name, texts)
}

type server struct {
	config model.Config
	notes  model.Notebook

	lock       chan struct{} // a channel, so that a paused task can stop waiting for it
	connection *model.Server
	models     map[string]*model.Model
}

func (s *server) model(ctx context.Context, name string) (found *model.Model, err error) {
	if name == "" {
		return nil, errors.New("no model is chosen; pick one with /model, or name it with --model")
	}
	err = s.connect(ctx, func() (err error) {
		if s.models[name] == nil {
			s.models[name], err = s.connection.Load(ctx, name, s.notes)
		}
		found = s.models[name]
		return err
	})
	return found, err
}

// connect calls use under the lock, once there is a connection.
func (s *server) connect(ctx context.Context, use func() error) (err error) {
	select {
	case s.lock <- struct{}{}:
		defer func() { <-s.lock }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if s.connection == nil {
		if s.connection, err = model.Dial(ctx, s.config); err != nil {
			return err
		}
	}
	return use()
}
