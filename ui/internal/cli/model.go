package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"agent/reins/engine"
	"agent/reins/ui/internal/config"
)

// settleModel fills in the server and the model where there is no one to ask.
func settleModel(ctx context.Context, model *engine.ModelConfig) (err error) {
	model.BaseURL = cmp.Or(model.BaseURL, config.Remembered().Server)
	if model.Name == "" {
		model.Name, err = chooseModel(ctx, *model)
	}
	return err
}

// chooseModel returns the model last used on the server, or its only one.
func chooseModel(ctx context.Context, model engine.ModelConfig) (string, error) {
	server, err := engine.Connect(ctx, model)
	if err != nil {
		return "", err
	}
	choices := config.Remembered()
	last := cmp.Or(choices.LastModel(model.BaseURL), choices.LastModel(server.URL()))
	if last != "" && !errors.Is(server.Check(ctx, last), engine.ErrUnknownModel) {
		return last, nil
	}
	models, err := server.Models(ctx)
	switch {
	case err != nil:
		return "", err
	case len(models) == 0:
		return "", usagef("%s lists no models; name one with --model, or start `reins` in a terminal to set one up", server.Shown())
	case len(models) == 1:
		return models[0].Name, nil
	}
	var list strings.Builder
	for _, model := range models {
		fmt.Fprint(&list, "\n  ", model.Name)
	}
	return "", usagef("choose a model with --model; %s has:%s", server.Shown(), &list)
}
