// Package models moves a session to another model or profile: by name, from a list, or after a download.
package models

import (
	"context"
	"errors"
	"fmt"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/engine"
	"agent/reins/themes"
	"agent/reins/ui/internal/config"
	"agent/reins/ui/internal/spelling"
	"agent/reins/ui/internal/tui/screen"
)

const (
	// mainProfile is what the user calls the config's [model] table.
	mainProfile = "default"
	// serverTimeout bounds a question to a server, since the user's messages wait behind a switch.
	serverTimeout = 15 * time.Second
)

// Chooser chooses for one session.
type Chooser struct {
	Theme   *themes.Theme
	Session engine.Session
	// Post runs a switch outside Update, ahead of any later message, and shows the screen or the error that it returns.
	Post func(func() (*screen.Show, error)) tea.Cmd
}

// Named switches to a profile, or else to a model on the present server. It returns a screen if there is more to decide.
func (c Chooser) Named(ctx context.Context, name string) (*screen.Show, error) {
	profiles := c.Session.Settings().Profiles()
	if _, isProfile := profiles[name]; isProfile {
		return c.useProfile(ctx, name)
	}
	if name == mainProfile {
		return c.useProfile(ctx, "")
	}
	return c.use(ctx, c.Session.Settings().Profile(), name)
}

func (c Chooser) useProfile(ctx context.Context, profile string) (*screen.Show, error) {
	if name := c.Session.Settings().Profiles()[profile].Name; name != "" {
		return c.use(ctx, profile, name)
	}
	return c.List(ctx, profile), nil
}

// use makes sure that the server answers and has the model, so that a typing mistake does not stop a task.
func (c Chooser) use(ctx context.Context, profile, name string) (*screen.Show, error) {
	asking, cancel := context.WithTimeout(ctx, serverTimeout)
	defer cancel()
	settings := c.Session.Settings().Profiles()[profile]
	server, err := engine.Connect(asking, settings)
	if err == nil {
		err = server.Check(asking, name)
	}
	switch missing := errors.Is(err, engine.ErrUnknownModel); {
	case missing && server.IsOllama():
		return offerDownload(ctx, c, server, profile, name, c.nearest(asking, server, name)), nil
	case missing && name != settings.Name: // a server with one model answers to whatever name the config has for it
		return nil, fmt.Errorf("%s has no model %q. %s/model lists them.", server.RedactedURL(), name, c.nearest(asking, server, name))
	case !missing && err != nil:
		return nil, fmt.Errorf("Not switched: %w", err)
	}
	return nil, c.set(profile, name)
}

func (c Chooser) set(profile, name string) error {
	if err := c.Session.Settings().SetModel(profile, name); err != nil {
		return fmt.Errorf("Not switched: %w", err)
	}
	if profile == "" {
		_ = config.RememberModel(c.Session.Settings().Profiles()[profile].BaseURL, name) // it only spares a question at the next start
	}
	return nil
}

// nearest is a sentence and a space, or "" if no model or profile has a name like this one.
func (c Chooser) nearest(ctx context.Context, server *engine.Server, name string) string {
	var names []string
	listed, _ := server.Models(ctx) // without a list, there is less to suggest
	for _, model := range listed {
		names = append(names, model.Name)
	}
	for _, row := range c.profileRows(c.Session.Settings().Profile()) {
		names = append(names, row.name)
	}
	if near := spelling.Nearest(name, names); near != "" && near != name {
		return "Did you mean " + near + "? "
	}
	return ""
}
