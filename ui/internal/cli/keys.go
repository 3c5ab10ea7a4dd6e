package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"agent/reins/ui/internal/tui/keys"
)

func keysCommand() *cobra.Command {
	var options taskOptions
	cmd := &cobra.Command{
		Use:   "keys",
		Short: "List the console's actions and their keys",
		Long: `List the console's actions and the keys in force. To change one, add a line to your config:

  [keys]
  "chat.search" = "ctrl+f"`,
		Args: noArguments,
		RunE: func(cmd *cobra.Command, _ []string) error {
			t, err := findTarget(cmd, options)
			if err != nil {
				return err
			}
			if err := keys.Rebind(t.Keys); err != nil {
				return usage(err)
			}
			return printKeys()
		},
	}
	cmd.Flags().StringVar(&options.configFile, "config", "", "read `FILE` in place of your own config")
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
		spelt := b.Keys()
		for i := range spelt {
			spelt[i] = keys.Spell(spelt[i])
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", b.Name, strings.Join(spelt, ", "), b.Meaning)
	}
	return table.Flush()
}
