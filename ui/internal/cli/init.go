package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"agent/reins/ui/internal/cells"
	"agent/reins/ui/internal/config"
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
