package cli

import (
	"os"
	"strings"

	"github.com/spf13/cobra"
)

func completionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "completion SHELL",
		Short: "Print the Tab completions for bash, zsh, fish or powershell",
		Example: `  source <(reins completion bash)                               in ~/.bashrc; needs bash-completion
  source <(reins completion zsh)                                in ~/.zshrc, after compinit
  reins completion fish | source                                in ~/.config/fish/config.fish
  reins completion powershell | Out-String | Invoke-Expression  in $PROFILE`,
		ValidArgs: []string{"bash", "zsh", "fish", "powershell"},
		RunE: func(cmd *cobra.Command, words []string) error {
			switch root := cmd.Root(); strings.Join(words, " ") {
			case "bash":
				return root.GenBashCompletionV2(os.Stdout, true)
			case "zsh":
				return root.GenZshCompletion(os.Stdout)
			case "fish":
				return root.GenFishCompletion(os.Stdout, true)
			case "powershell":
				return root.GenPowerShellCompletionWithDesc(os.Stdout)
			}
			return usagef("`reins completion` takes one shell: bash, zsh, fish or powershell")
		},
	}
}
