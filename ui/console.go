package ui

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"agent/reins/engine"
	"agent/reins/themes"
	"agent/reins/ui/internal/config"
	"agent/reins/ui/internal/console"
	"agent/reins/ui/internal/setup"
	"agent/reins/ui/internal/term"
)

func openConsole(cmd *cobra.Command, options taskOptions, prompt string) error {
	t, err := findTarget(cmd, options)
	if err != nil {
		return err
	}
	if !term.IsTerminal() {
		return usagef("the console needs a terminal; in a script or a pipe, use `reins run PROMPT`")
	}
	theme, err := fitOut(&t.Config)
	if err != nil {
		return err
	}
	if err := setUpModel(cmd.Context(), theme, &t.Config); errors.Is(err, setup.ErrQuit) {
		return nil
	} else if err != nil {
		return err
	}
	return chat(cmd.Context(), t, theme, prompt, func(workspace string) (engine.Config, error) {
		if workspace == t.workspace {
			return t.Engine, nil
		}
		other, err := loadConfig(cmd, options, workspace)
		other.Engine.Model = t.Engine.Model // the one that the first run settled on
		return other.Engine, err
	})
}

// setUpModel fills in the server and the model, asking if it must, and remembers them.
func setUpModel(ctx context.Context, theme *themes.Theme, c *config.Config) error {
	choices := config.Remembered()
	model := c.Engine.Model
	named := model.BaseURL != ""
	model.BaseURL = cmp.Or(model.BaseURL, choices.Server)
	model, err := setup.Run(ctx, theme, model, setup.Options{LastModel: choices.LastModel, LogDir: c.Engine.DataDir})
	c.Engine.Model = model
	if err != nil || model.Name == "" {
		return err
	}
	err = config.RememberModel(model.BaseURL, model.Name)
	if err == nil && !named {
		err = config.RememberServer(model.BaseURL)
	}
	if err != nil {
		c.Warnings = append(c.Warnings, err.Error())
	}
	return nil
}

func chat(ctx context.Context, t target, theme *themes.Theme, prompt string, configFor func(string) (engine.Config, error)) (err error) {
	all := &engines{configFor: configFor, byWorkspace: map[string]*engine.Engine{}}
	defer func() { err = errors.Join(err, all.close()) }()
	e, err := all.in(t.workspace)
	if err != nil {
		return err
	}
	options := console.Options{
		Theme: theme, Workspace: t.workspace, Reasoning: t.Reasoning,
		Prompt: prompt, Notices: append(t.Warnings, t.Unpriced()...), Mouse: t.Mouse, Open: all.open,
	}
	if t.session != "" {
		if options.Session, err = e.Open(t.session); err != nil {
			return err
		}
	}
	return console.Run(ctx, e, options)
}
