package cli

import (
	"cmp"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"agent/reins/engine"
	"agent/reins/ui/internal/config"
	"agent/reins/ui/internal/doctor"
)

func doctorCommand() *cobra.Command {
	var options taskOptions
	var report doctor.Report
	var level int
	cmd := &cobra.Command{
		Use:   "doctor [flags]",
		Short: "Check the setup and the model, and say how to fix what is wrong",
		Long: `Check the setup and the model, and say how to fix what is wrong. Each level includes those before it.

  1  the config, store, sandbox, skills, plugins, server, model and window
  2  five turns in each calling mode; tool_calls = "auto" then uses the best
  3  a short task in a scratch folder, with its speed and prompt-cache reuse

Exit status: 0 nothing failed, 1 something did, 2 wrong usage, 130 interrupted.`,
		Example: `  reins doctor
  reins doctor --level 3 --model qwen3:4b
  reins doctor --json | jq 'select(.status == "failed")'`,
		Args: refuseArguments("`reins doctor` takes no arguments, but got %q; choose a level with --level"),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if level < 1 || level > doctor.Levels {
				return usagef("--level must be 1, 2 or 3")
			}
			subject, err := doctorSubject(cmd, options)
			if err != nil {
				return err
			}
			began := time.Now()
			if err := doctor.Run(cmd.Context(), subject, level, &report); err != nil {
				return err
			}
			if report.Conclude(time.Since(began)); report.Failed() {
				return exit{status: statusFailed}
			}
			return nil
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.IntVar(&level, "level", 1, "check up to level `N`: 1, 2 or 3")
	flags.BoolVar(&report.JSON, "json", false, "print each finding as a line of JSON")
	flags.StringVarP(&options.folder, "workspace", "C", "", "check `DIR`, not the current folder")
	flags.StringVar(&options.profile, "profile", "", "use the server and model of the config's [profiles.`NAME`]")
	for _, flag := range settingFlags {
		if strings.HasPrefix(flag.key, "model.") {
			flags.String(flag.name, "", flag.help)
		}
	}
	flags.BoolVar(&options.debug, "debug", false, "keep the raw requests and replies, without the key")
	options.addConfigFlag(flags)
	return cmd
}

// doctorSubject fails only for a wrong flag. An error in a config file becomes one of the doctor's findings.
func doctorSubject(cmd *cobra.Command, options taskOptions) (s doctor.Subject, err error) {
	s = doctor.Subject{File: cmp.Or(options.configFile, config.UserFile()), ChooseModel: chooseModel}
	if s.Workspace, err = resolveFolder(options.folder); err != nil {
		return s, err
	}
	model := &s.Engine.Model
	if s.Config, s.Broken = loadConfig(cmd, options, s.Workspace); s.Broken == nil {
		model.BaseURL = cmp.Or(model.BaseURL, config.Remembered().Server)
		return s, nil
	}
	s.Config, err = loadConfig(cmd, taskOptions{configFile: os.DevNull}, os.DevNull)
	model.APIKey, model.SavedKeys = "", engine.SavedKeys{} // the config may have named another for this server
	if options.profile != "" && !cmd.Flags().Changed("base-url") {
		model.BaseURL = "" // the environment's is not the one that was asked for
	}
	return s, err
}
