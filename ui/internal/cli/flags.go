package cli

import (
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"agent/reins/ui/internal/config"
)

// taskOptions holds the flags that choose a workspace, a session and a config. The flags that set one config key are in settingFlags.
type taskOptions struct {
	folder     string
	configFile string
	profile    string
	latest     bool
	session    string
	schemaFile string
	debug      bool
	plan       bool
	added      []string
}

// settingFlags each set one key of the config.
var settingFlags = []struct {
	name, key, help     string
	number, list, onOff bool
}{
	{name: "base-url", key: "model.base_url", help: "the model server's `URL`"},
	{name: "model", key: "model.name", help: "the model's `NAME` (default: the last one used there)"},
	{name: "provider", key: "model.provider", help: "the `KIND` of server: auto, ollama or openai"},
	{name: "approve", key: "policy.approve", help: "what runs unasked; `MODE` is read, ask, edits or all"},
	{name: "protect", key: "policy.protect", help: "keep the workspace's `PATHS`, such as 'tests/**', as they are; repeatable", list: true},
	{name: "allow", key: "policy.allow", help: "run what fits this `RULE` unasked, such as \"go test *\"; repeatable", list: true},
	{name: "reveal", key: "policy.reveal", help: "let the model see the secret with this `NAME` or placeholder; repeatable", list: true},
	{name: "max-rounds", key: "budget.max_rounds", help: "pause a task after `N` requests to the model", number: true},
	{name: "max-tokens", key: "budget.max_tokens", help: "pause a task after `N` tokens", number: true},
	{name: "max-time", key: "budget.max_time", help: "pause a task after a `DURATION` such as 20m"},
	{name: "attempts", key: "budget.attempts", help: "try a task afresh up to `N` times in all, until its check passes", number: true},
	{name: "check", key: "checks.commands", help: "a task is complete only when `CMD` exits 0; repeatable", list: true},
	{name: "check-output", key: "checks.outputs", help: "only when `CMD` exits 0 and prints something; repeatable", list: true},
	{name: "expect", key: "checks.files", help: "only when the workspace's `FILE` exists and is not empty; repeatable", list: true},
	{name: "explain", key: "trace.explain", help: "have the model give a reason for each call and for stopping", onOff: true},
}

func (o *taskOptions) addSessionFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVarP(&o.latest, "continue", "c", false, "carry on the workspace's latest session")
	flags.StringVar(&o.session, "session", "", "carry on the session with this `ID`, in its own workspace")
	flags.StringVarP(&o.folder, "workspace", "C", "", "work in `DIR`, not the current folder")
}

func (o *taskOptions) addSettingFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&o.profile, "profile", "", "use the server and model of the config's [profiles.`NAME`]")
	for _, flag := range settingFlags {
		switch {
		case flag.number:
			flags.Int64(flag.name, 0, flag.help)
		case flag.onOff:
			flags.Bool(flag.name, false, flag.help)
		case flag.list:
			flags.StringArray(flag.name, nil, flag.help)
		default:
			flags.String(flag.name, "", flag.help)
		}
	}
	flags.StringVar(&o.schemaFile, "schema", "", "only when the answer is JSON that fits the JSON Schema in `FILE`")
	flags.BoolVar(&o.plan, "plan", false, "have the model read and propose a plan, and change nothing until you accept it")
	flags.StringArrayVar(&o.added, "add-dir", nil, "count `DIR` as part of the workspace; repeatable")
	flags.BoolVar(&o.debug, "debug", false, "keep the raw requests and replies, without the key")
	o.addConfigFlag(flags)
}

func (o *taskOptions) addConfigFlag(flags *pflag.FlagSet) {
	flags.StringVar(&o.configFile, "config", "", "read `FILE` in place of your own config")
}

// givenSettings returns the config keys that the command line sets.
func givenSettings(cmd *cobra.Command) []config.Flag {
	var given []config.Flag
	for _, flag := range settingFlags {
		if !cmd.Flags().Changed(flag.name) {
			continue
		}
		setting := config.Flag{Name: "--" + flag.name, Key: flag.key, Value: cmd.Flag(flag.name).Value.String()}
		switch {
		case flag.number:
			setting.Value, _ = cmd.Flags().GetInt64(flag.name) // it was declared as one
		case flag.onOff:
			setting.Value, _ = cmd.Flags().GetBool(flag.name)
		case flag.list:
			setting.Value = cmd.Flag(flag.name).Value.(pflag.SliceValue).GetSlice() // GetStringArray loses an empty one
		}
		given = append(given, setting)
	}
	return given
}

func noArguments(cmd *cobra.Command, words []string) error {
	return refuseArguments("`"+cmd.CommandPath()+"` takes no arguments, but got %q. If this is a prompt, put it in quotes")(cmd, words)
}

// refuseArguments takes the message for a command that has none. The format gets the first argument.
func refuseArguments(format string) cobra.PositionalArgs {
	return func(_ *cobra.Command, words []string) error {
		if len(words) > 0 {
			return usagef(format, words[0])
		}
		return nil
	}
}

// takes limits the number of a command's arguments.
func takes(least, most int, what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, words []string) error {
		if len(words) < least || len(words) > most {
			return usagef("`%s` takes %s; see `%[1]s --help`", cmd.CommandPath(), what)
		}
		return nil
	}
}

// needs refuses arguments that are all blank.
func needs(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, words []string) error {
		if strings.TrimSpace(strings.Join(words, "")) == "" {
			return usagef("`%s` needs %s", cmd.CommandPath(), what)
		}
		return nil
	}
}

// period holds the flags --since and --until.
type period struct {
	since, until string
}

func (p *period) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&p.since, "since", "", "only from this `AGE` or date on, such as 2h, 7d or 2026-01-31")
	flags.StringVar(&p.until, "until", "", "only before this `AGE` or date")
}

// bounds returns the zero time for a flag that was not given.
func (p period) bounds() (from, until time.Time, err error) {
	if p.since != "" {
		from, err = pastTime("--since", p.since)
	}
	if p.until != "" && err == nil {
		until, err = pastTime("--until", p.until)
	}
	return from, until, err
}

// pastTime reads an age or a date.
func pastTime(flag, text string) (time.Time, error) {
	if age, err := time.ParseDuration(text); err == nil && age >= 0 {
		return time.Now().Add(-age), nil
	}
	for unit, days := range map[string]int{"d": 1, "w": 7} {
		if count, err := strconv.ParseUint(strings.TrimSuffix(text, unit), 10, 16); err == nil && strings.HasSuffix(text, unit) {
			return time.Now().AddDate(0, 0, -days*int(count)), nil
		}
	}
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if at, err := time.ParseInLocation(layout, text, time.Local); err == nil {
			return at, nil
		}
	}
	return time.Time{}, usagef("%s %q is neither an age, such as 30m, 12h or 7d, nor a date, such as 2026-01-31", flag, text)
}
