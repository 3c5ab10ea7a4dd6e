package cli

import (
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
)

func noArguments(cmd *cobra.Command, words []string) error {
	if len(words) > 0 {
		return usagef("`%s` takes no arguments, but got %q. If this is a prompt, put it in quotes", cmd.CommandPath(), words[0])
	}
	return nil
}

// takes holds a subcommand to a number of arguments.
func takes(least, most int, what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, words []string) error {
		if len(words) < least || len(words) > most {
			return usagef("`%s` takes %s; see `%[1]s --help`", cmd.CommandPath(), what)
		}
		return nil
	}
}

func needs(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, words []string) error {
		if strings.TrimSpace(strings.Join(words, "")) == "" {
			return usagef("`%s` needs %s", cmd.CommandPath(), what)
		}
		return nil
	}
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
