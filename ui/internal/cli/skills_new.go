package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/spf13/cobra"

	"agent/reins/tools/skill"
	"agent/reins/ui/internal/cells"
)

func newSkillCommand(options *taskOptions) *cobra.Command {
	var own, withScript bool
	cmd := &cobra.Command{
		Use: "new NAME", Short: "Make a skill to fill in, in the workspace's .reins/skills", Args: oneName,
		RunE: func(cmd *cobra.Command, words []string) error {
			t, err := findTarget(cmd, *options)
			if err != nil {
				return err
			}
			shelf := filepath.Join(t.workspace, ".reins", "skills")
			if own {
				shelf = t.Shelves("")[0].Path
			}
			if other, err := skillNamed(t, words[0]); err == nil {
				return usagef("there is a skill %s already, in %s; choose another name", other.Name, other.Folder)
			}
			if isSlashCommand(words[0]) {
				return usagef("/%s is a command in the console; choose another name", words[0])
			}
			made, err := skill.Scaffold(shelf, words[0], withScript)
			switch {
			case errors.Is(err, skill.ErrBadName):
				return usage(err)
			case errors.Is(err, fs.ErrExist):
				return usagef("%s is there already; choose another name", filepath.Join(shelf, words[0]))
			case err != nil:
				return err
			}
			for _, path := range made {
				fmt.Println("Wrote", cells.Line(path))
			}
			next := "`reins skills check`"
			if withScript && !own {
				next += " and `reins trust`"
			}
			_, err = fmt.Printf("Fill it in, run %s, and then start a message with /%s.\n", next, words[0])
			return err
		},
	}
	cmd.Flags().BoolVar(&own, "user", false, "make it yours, in every workspace")
	cmd.Flags().BoolVar(&withScript, "script", false, "add a script tool in Python")
	return cmd
}
