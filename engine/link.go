package engine

import (
	"context"
	"errors"

	"agent/reins/engine/internal/model"
)

// link finds the model when a task first needs it, and shares it among all tasks.
type link struct {
	config ModelConfig
	found  chan *model.Model // a lock that a paused task can stop waiting for; holds nil until the server has answered
}

func newLink(config ModelConfig) *link {
	l := &link{config: config, found: make(chan *model.Model, 1)}
	l.found <- nil
	return l
}

func (l *link) model(ctx context.Context) (found *model.Model, err error) {
	select {
	case found = <-l.found:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	defer func() { l.found <- found }()
	if found != nil {
		return found, nil
	}
	if l.config.Name == "" {
		return nil, errors.New("no model is chosen; start reins again to pick one, or name it with --model")
	}
	server, err := model.Dial(ctx, l.config)
	if err != nil {
		return nil, err
	}
	return server.Load(ctx, l.config.Name)
}
