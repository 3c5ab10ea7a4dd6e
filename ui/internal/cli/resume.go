package cli

import "github.com/spf13/cobra"

func resumeCommand() *cobra.Command {
	var options taskOptions
	cmd := &cobra.Command{
		Use:   "resume [flags] ID",
		Short: "Reopen a session in the console",
		Long: `Reopen a session in the console. It works in its own folder, with that folder's settings.
"reins sessions" lists the IDs; the first few characters are enough.`,
		Example: `  reins resume 3f9a
  reins resume 3f9a --model qwen3:8b`,
		Args: func(_ *cobra.Command, words []string) error {
			if len(words) != 1 || words[0] == "" {
				return usagef("`reins resume` takes one session ID. `reins sessions` lists them, and `reins -c` reopens this folder's latest")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, words []string) error {
			options.session = words[0]
			return openConsole(cmd, options, "")
		},
	}
	options.addSettingFlags(cmd)
	return cmd
}
