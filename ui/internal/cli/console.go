package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"agent/reins/engine"
	"agent/reins/themes"
	"agent/reins/ui/internal/config"
	"agent/reins/ui/internal/tui"
	"agent/reins/ui/internal/tui/screens/setup"
	"agent/reins/ui/internal/tui/term"
	"agent/reins/ui/internal/worktree"
)

func openConsole(cmd *cobra.Command, options taskOptions, prompt string) error {
	t, theme, err := takeTerminal(cmd, options, "the console needs a terminal; in a script or a pipe, use `reins run PROMPT`")
	if err != nil {
		return err
	}
	if err := setUpModel(cmd.Context(), theme, &t.Config); errors.Is(err, setup.ErrQuit) {
		return nil
	} else if err != nil {
		return err
	}
	return runConsole(cmd, options, t, tui.Options{Theme: theme, Prompt: prompt})
}

// takeTerminal reads the settings, and puts their keys and theme in force.
func takeTerminal(cmd *cobra.Command, options taskOptions, ifNone string) (target, *themes.Theme, error) {
	t, err := findTarget(cmd, options)
	if err != nil {
		return t, nil, err
	}
	if !term.IsTerminal() {
		return t, nil, usagef("%s", ifNone)
	}
	theme, err := fitOut(&t.Config)
	return t, theme, err
}

// setUpModel fills in the server and the model, asking if it must, and remembers them.
func setUpModel(ctx context.Context, theme *themes.Theme, c *config.Config) error {
	choices := config.Remembered()
	model := c.Engine.Model
	named := model.BaseURL != ""
	model.BaseURL = cmp.Or(model.BaseURL, choices.Server)
	model, err := setup.Run(ctx, theme, model, setup.Options{
		LastModel: choices.LastModel, LogDir: c.Engine.DataDir, Demo: func() error { return playDemo(ctx, theme, *c) },
	})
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

// runConsole fills in the rest of start from the settings.
func runConsole(cmd *cobra.Command, options taskOptions, t target, start tui.Options) (err error) {
	start.Worktrees = worktree.In(t.Engine.DataDir)
	all := &engines{worktrees: start.Worktrees, byWorkspace: map[string]engine.Client{}}
	all.configFor = func(workspace string) (engine.Config, error) {
		if workspace == start.Worktrees.Origin(t.workspace) {
			return t.Engine, nil
		}
		other, err := loadConfig(cmd, options, workspace)
		other.Engine.Model = t.Engine.Model // the one that the first run settled on
		return other.Engine, err
	}
	defer func() { err = errors.Join(err, all.close()) }()
	e, err := all.in(t.workspace)
	if err != nil {
		return err
	}
	e.Plugins(t.workspace).Start()
	start.History = e.History()
	if start.Workspace = t.workspace; t.session != "" {
		start.Workspace = start.Worktrees.Origin(t.workspace) // a worktree is for its own session
		if start.Session, err = e.Open(t.session); err != nil {
			return err
		}
	}
	start.Open, start.Notices = all.open, slices.Concat(t.Warnings, t.Unpriced())
	start.Mouse, start.Reasoning, start.Notify = t.Mouse, t.Reasoning, t.Notify
	return tui.Run(cmd.Context(), e, start)
}
