package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"agent/reins/engine"
	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/config"
	"agent/reins/ui/internal/tui/keys"
)

func initCommand(exampleConfig string) *cobra.Command {
	var named string
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write a config file with every key and its default",
		Long:  "Write a config file with every key and its default. reins works without one, and never overwrites one.",
		Example: `  reins init
  reins init --config work.toml`,
		Args: noArguments,
		RunE: func(*cobra.Command, []string) error {
			path := cmp.Or(named, config.UserFile())
			err := createPrivate(path, exampleConfig)
			if errors.Is(err, fs.ErrExist) {
				return fmt.Errorf("%s is already there, and was left as it is; `reins init --config FILE` writes a fresh one elsewhere", path)
			} else if err != nil {
				return fmt.Errorf("cannot write the config: %w", err)
			}
			_, err = fmt.Println("Wrote", cells.Clean(path))
			return err
		},
	}
	cmd.Flags().StringVar(&named, "config", "", "write `FILE` in place of your own config")
	return cmd
}

// createPrivate makes a new file that only its owner can read, since headers may hold secrets.
func createPrivate(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Close()); err != nil {
		os.Remove(path) // half a file would stop the next try
	}
	return err
}

func trustCommand() *cobra.Command {
	var options taskOptions
	var revoke, list bool
	var forget []string
	cmd := &cobra.Command{
		Use:   "trust",
		Short: "Let this workspace's config, skills and plugins take effect; list saved rules",
		Long: `Trust this workspace's .reins/config.toml, .mcp.json and skills as they stand, and show what that allows.
Read them first.

They came with the project, so until then they cannot run commands, scripts or plugins, choose a server,
a cloud model or prices, change the guards, or allow more than your own settings do. Any change to one ends its trust.

Rules that you have saved for this workspace at an approval are kept apart from that, in your own data.`,
		Example: `  reins trust
  reins trust --revoke
  reins trust --list
  reins trust --forget "go test *"`,
		Args: noArguments,
		RunE: func(*cobra.Command, []string) error {
			workspace, err := resolveWorkspace(options.folder)
			if err != nil {
				return err
			}
			switch {
			case revoke && (list || forget != nil):
				return usage(errors.New("--revoke is for the config, and --list and --forget are for saved rules; give one at a time"))
			case revoke:
				return revokeTrust(workspace)
			case list || forget != nil:
				return reviewRules(workspace, forget)
			}
			return grantTrust(config.Sources{File: options.configFile, Workspace: workspace})
		},
	}
	cmd.Flags().BoolVar(&revoke, "revoke", false, "take the trust back")
	cmd.Flags().BoolVar(&list, "list", false, "show the rules that you have saved for this workspace")
	cmd.Flags().StringArrayVar(&forget, "forget", nil, "remove a saved `RULE`; repeatable")
	cmd.Flags().StringVarP(&options.folder, "workspace", "C", "", "trust the config in `DIR`, not the current folder")
	options.addConfigFlag(cmd.Flags())
	return cmd
}

func grantTrust(from config.Sources) error {
	settings, err := config.Trust(from)
	if err != nil {
		return usage(err)
	}
	message := from.Workspace + " has nothing that needs trust."
	if len(settings) > 0 {
		message = fmt.Sprintf("Trusted in %s:\n  %s\nEach lasts until its file or skill changes, or `reins trust --revoke`.", from.Workspace, strings.Join(settings, "\n  "))
	}
	_, err = fmt.Println(cells.Reveal(message))
	return err
}

func revokeTrust(workspace string) error {
	if err := config.Distrust(workspace); err != nil {
		return err
	}
	_, err := fmt.Println(cells.Clean(workspace), "is not trusted.")
	return err
}

// reviewRules removes some saved rules, and shows those that are left.
func reviewRules(workspace string, forget []string) error {
	for _, rule := range forget {
		if err := engine.ForgetRule(config.DataDir(), workspace, rule); err != nil {
			return usage(fmt.Errorf("%w; `reins trust --list` shows them, and each must be given in quotes", err))
		}
	}
	rules, err := engine.SavedRules(config.DataDir(), workspace)
	if err != nil {
		return err
	}
	message := fmt.Sprintf("No rules are saved for %s.", workspace)
	if len(rules) > 0 {
		message = fmt.Sprintf("These run unasked in %s:\n  %s\n`reins trust --forget 'RULE'` removes one.", workspace, strings.Join(rules, "\n  "))
	}
	_, err = fmt.Println(cells.Reveal(message))
	return err
}

func keysCommand() *cobra.Command {
	var options taskOptions
	cmd := &cobra.Command{
		Use:   "keys",
		Short: "List the console's actions and their keys",
		Long: `List the console's actions and the keys in force. To change one, add a line to your config:

  [keys]
  "chat.search" = "ctrl+f"`,
		Args: noArguments,
		RunE: options.withTarget(func(_ *cobra.Command, t target, _ []string) error {
			if err := keys.Rebind(t.Keys); err != nil {
				return usage(err)
			}
			return printKeys()
		}),
	}
	options.addConfigFlag(cmd.Flags())
	return cmd
}

func printKeys() error {
	bindings := keys.All()
	slices.SortStableFunc(bindings, func(a, b *keys.Binding) int { return strings.Compare(a.Place(), b.Place()) })
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for i, b := range bindings {
		if i > 0 && b.Place() != bindings[i-1].Place() {
			fmt.Fprintln(table)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", b.Name, b.Spelt(), b.Meaning)
	}
	return table.Flush()
}
