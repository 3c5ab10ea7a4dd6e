package ui

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/config"
)

func trustCommand() *cobra.Command {
	var options taskOptions
	var revoke bool
	cmd := &cobra.Command{
		Use:   "trust",
		Short: "Let this workspace's config run checks and choose models, guards and policy",
		Long: `Trust this workspace's .reins/config.toml as it stands, and show what that allows. Read the file first.

It came with the project, so until then it cannot run commands, choose a server, a model or prices,
change the guards, or allow more than your own settings do. Any change to the file ends the trust.`,
		Example: `  reins trust
  reins trust --revoke`,
		Args: noArguments,
		RunE: func(*cobra.Command, []string) error {
			workspace, err := resolveFolder(options.folder)
			if err != nil {
				return usage(err)
			}
			if revoke {
				return revokeTrust(workspace)
			}
			return grantTrust(config.Sources{File: options.configFile, Workspace: workspace})
		},
	}
	cmd.Flags().BoolVar(&revoke, "revoke", false, "take the trust back")
	cmd.Flags().StringVarP(&options.folder, "workspace", "C", "", "trust the config in `DIR`, not the current folder")
	cmd.Flags().StringVar(&options.configFile, "config", "", "read `FILE` in place of your own config")
	return cmd
}

func grantTrust(from config.Sources) error {
	settings, err := config.Trust(from)
	if err != nil {
		return usage(err)
	}
	path := config.WorkspaceFile(from.Workspace)
	message := path + " sets nothing that needs trust."
	if len(settings) > 0 {
		message = fmt.Sprintf("Trusted %s, which sets:\n  %s\nThat lasts until the file changes, or `reins trust --revoke`.", path, strings.Join(settings, "\n  "))
	}
	_, err = fmt.Println(cells.Reveal(message))
	return err
}

func revokeTrust(workspace string) error {
	if err := config.Distrust(workspace); err != nil {
		return err
	}
	_, err := fmt.Println(cells.Clean(config.WorkspaceFile(workspace)), "is not trusted.")
	return err
}
