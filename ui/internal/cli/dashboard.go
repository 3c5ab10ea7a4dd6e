package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"agent/reins/ui/internal/config"
	"agent/reins/ui/internal/tui"
)

func dashboardCommand() *cobra.Command {
	var options taskOptions
	cmd := &cobra.Command{
		Use:   "dashboard",
		Short: "Watch and steer every task on this machine",
		Long: `Show every task on this machine, live, with those that need you first.
A task that another reins is running is read-only. No model server is needed until you start or resume one here.`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			t, theme, err := takeTerminal(cmd, options, "the dashboard needs a terminal; in a script or a pipe, use `reins sessions --json`")
			if err != nil {
				return err
			}
			choices, model := config.Remembered(), &t.Engine.Model
			model.BaseURL = cmp.Or(model.BaseURL, choices.Server)
			model.Name = cmp.Or(model.Name, choices.LastModel(model.BaseURL))
			return runConsole(cmd, options, t, tui.Options{Theme: theme, Dashboard: true})
		},
	}
	cmd.Flags().StringVarP(&options.folder, "workspace", "C", "", "start new tasks in `DIR`, not the current folder")
	options.addSettingFlags(cmd)
	return cmd
}
