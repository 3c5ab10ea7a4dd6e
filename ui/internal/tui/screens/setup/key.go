package setup

import (
	"context"
	"errors"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
)

// This file takes an API key, and saves it once a model has answered to it.

// keyQuestion is what the page that asks for a key needs.
type keyQuestion struct {
	config  engine.ModelConfig
	keyPage string // where to get one; may be ""
	back    step
}

// typedKey is a key that has yet to be proved.
type typedKey struct {
	keyQuestion
	key string
}

func (w *wizard) askKey(q keyQuestion, err error) tea.Cmd {
	text := "It is not shown. Once it has worked, it is saved in a file that only you can read, and sent to no other server."
	if q.keyPage != "" {
		text += "\n\nGet one at " + q.keyPage
	}
	return w.form.show(page{
		title: "What is your key for " + Shown(q.config.BaseURL) + "?", text: text, err: err, secret: true, back: q.back,
		enter: func(key string) tea.Cmd { return w.tryKey(q, key) },
	})
}

func (w *wizard) tryKey(q keyQuestion, key string) tea.Cmd {
	config, err := q.config.WithSavedKey(key)
	if err != nil {
		return w.askKey(q, err)
	}
	config.SavedKeys.File = "what you typed"
	back := func() tea.Cmd { return w.askKey(q, nil) }
	return w.form.work(page{title: "Looking for " + Shown(config.BaseURL), back: back}, func(ctx context.Context) step {
		found := survey(ctx, config, w.options.LastModel)
		return func() tea.Cmd {
			if found.server == nil || errors.Is(found.err, engine.ErrUnauthorized) {
				return w.askKey(q, found.err)
			}
			w.unproved = &typedKey{q, key}
			return w.follow(found)
		}
	})
}

// proveKey asks the model for one word, since some servers list their models for any key.
func (w *wizard) proveKey(name string) tea.Cmd {
	typed, server := *w.unproved, w.found.server
	w.config.Name = "" // so that home offers the models again
	return w.form.work(page{title: "Trying the key on " + name, back: w.home}, func(ctx context.Context) step {
		_, err := server.Examine(ctx, name, nil, func(engine.Draft) {})
		if err == nil {
			err = w.options.SaveKey(server.URL(), typed.key)
		}
		return func() tea.Cmd {
			switch {
			case errors.Is(err, engine.ErrUnauthorized):
				return w.askKey(typed.keyQuestion, err)
			case err != nil:
				return w.homeAfter("The key is not saved yet", err)
			}
			w.unproved = nil
			return w.use(name)()
		}
	})
}
