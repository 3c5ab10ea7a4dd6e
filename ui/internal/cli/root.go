package cli

import (
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"agent/reins/ui/internal/spelling"
)

func rootCommand(exampleConfig string) *cobra.Command {
	var options taskOptions
	root := &cobra.Command{
		Use:   "reins [flags] [PROMPT]",
		Short: "A terminal console that keeps an AI agent on course",
		Long: `reins is a terminal console that keeps an AI agent on course.

With no command it opens the console in this folder, and sends PROMPT if there is one.
It works with Ollama or any OpenAI-compatible server; the first run helps you set one up.`,
		Example: `  reins                                  open the console here
  reins "fix the failing cart test"      open it and start at once
  reins -c                               go back to this folder's latest session
  reins demo                             try it with no model
  git diff | reins run "review this"     one task, with no console`,
		Version: buildVersion(),
		Args:    checkNotMistyped,
		RunE: func(cmd *cobra.Command, words []string) error {
			return openConsole(cmd, options, strings.Join(words, " "))
		},
		SilenceErrors:     true,
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
	}
	options.addSessionFlags(root)
	options.addSettingFlags(root)
	root.SetVersionTemplate("reins {{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return usagef("%w; see `%s --help`", err, cmd.CommandPath())
	})
	root.AddCommand(runCommand(), resumeCommand(), dashboardCommand(), tasksCommand(), acpCommand(), workerCommand(), sessionsCommand(), diffCommand(), undoCommand(), auditCommand(), memoryCommand(),
		toolsCommand(), skillsCommand(), traceCommand(), statsCommand(), doctorCommand(), evalCommand(),
		initCommand(exampleConfig), keysCommand(), trustCommand(), demoCommand(), completionCommand(), versionCommand())
	return root
}

func checkNotMistyped(root *cobra.Command, words []string) error {
	if len(words) != 1 || root.ArgsLenAtDash() == 0 {
		return nil
	}
	var commands []string
	for _, command := range root.Commands() {
		if !command.Hidden {
			commands = append(commands, command.Name())
		}
	}
	word := words[0]
	if near := spelling.Nearest(word, commands); near != "" {
		return usagef("no command %q; did you mean `reins %s`? To send that word to the model: reins -- %[1]s", word, near)
	}
	return nil
}

// version is set for a release, with -ldflags "-X agent/reins/ui/internal/cli.version=v1.2.3".
var version string

func buildVersion() string {
	if version != "" {
		return version
	}
	if build, ok := debug.ReadBuildInfo(); ok {
		return build.Main.Version
	}
	return "(unknown)"
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  noArguments,
		RunE: func(*cobra.Command, []string) error {
			_, err := fmt.Println("reins", buildVersion())
			return err
		},
	}
}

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
