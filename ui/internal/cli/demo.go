package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"agent/reins/engine"
	"agent/reins/engine/host"
	"agent/reins/store"
	"agent/reins/store/journal"
	"agent/reins/themes"
	"agent/reins/ui/internal/config"
	"agent/reins/ui/internal/demo"
	"agent/reins/ui/internal/tui"
	"agent/reins/ui/internal/worktree"
)

func demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Try the console with no model, on a real model's recorded replies",
		Long: `Try the console with no model. A real model's recorded replies are played to the real engine and tools,
in a scratch folder that is removed afterwards. Your own files, sessions and settings are not changed.`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			t, theme, err := prepareConsole(cmd, taskOptions{}, "the demo needs a terminal; run `reins demo` with no pipe or redirection")
			if err != nil {
				return err
			}
			if err := playDemo(cmd.Context(), theme, t.Config); err != nil {
				return err
			}
			_, err = fmt.Println("The demo's scratch folder is removed.\n" + demo.RealModel)
			return err
		},
	}
}

// playDemo takes from the user's settings only how the console looks.
func playDemo(ctx context.Context, theme *themes.Theme, user config.Config) (err error) {
	d, err := demo.Start()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.Close()) }()
	defer moveHome(d.Engine.DataDir)()
	stored, err := store.Open(d.Engine.DataDir)
	if err != nil {
		return err
	}
	d.Engine.Sandbox.Private = user.Engine.Sandbox.Private
	e, err := host.New(d.Engine)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, e.Close()) }()
	_, err = tui.Run(ctx, e, tui.Options{
		Theme: theme, Mouse: user.Mouse, Notify: "off",
		History: host.History(stored), Worktrees: worktree.In(d.Engine.DataDir), Workspace: d.Workspace, Scratch: true,
		Open:   func(task journal.Summary) (engine.Session, error) { return e.Open(task.Session) },
		Prompt: demo.Prompt, Banner: d.Banner,
	})
	return err
}

// moveHome keeps what /model and /theme remember out of the user's own folder.
func moveHome(folder string) (moveBack func()) {
	const name = "REINS_HOME"
	before, wasSet := os.LookupEnv(name)
	_ = os.Setenv(name, folder) // only a bad name fails
	return func() {
		if _ = os.Unsetenv(name); wasSet {
			_ = os.Setenv(name, before)
		}
	}
}
