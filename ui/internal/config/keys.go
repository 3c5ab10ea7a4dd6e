package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"agent/reins/engine"
	"agent/reins/themes"
	"agent/reins/ui/internal/spelling"
)

const maxNumber = 1_000_000_000

// A setter checks a value and stores it. Its error is printed after the key's name: "must be true or false".
// It must not write into a slice or a map in place, since file.apply tries each key on a shallow copy of the Config.
type setter func(value any) error

// keys holds a setter for each key, by its dotted name.
type keys map[string]setter

func (c *Config) keys() keys {
	budget, checks := &c.Engine.Budget, &c.Engine.Checks
	guards, usual := &c.Engine.Guards, engine.DefaultGuards()
	all := keys{
		"model.system_prompt":   into(&c.Engine.SystemPrompt, text),
		"model.small":           into(&c.Engine.Small, text),
		"model.large":           into(&c.Engine.Large, text),
		"model.embed":           into(&c.Engine.Memory.Embed, text),
		"model.prices":          into(&c.Engine.Prices, prices),
		"budget.max_rounds":     into(&budget.Rounds, integer(1, maxNumber)),
		"budget.max_tokens":     into(&budget.Tokens, integer(1, maxNumber)),
		"budget.max_tool_calls": into(&budget.Calls, integer(1, maxNumber)),
		"budget.max_time":       into(&budget.Time, duration),
		"budget.max_cost":       into(&budget.Cost, number(maxNumber)),
		"budget.attempts":       into(&c.Engine.Attempts, integer(0, maxNumber)),
		"guards.repeat":         into(&guards.Repeat, threshold(2, usual.Repeat)),
		"guards.repeat_pause":   into(&guards.RepeatPause, threshold(2, usual.RepeatPause)),
		"guards.stall":          into(&guards.Stall, threshold(1, usual.Stall)),
		"guards.stall_pause":    into(&guards.StallPause, threshold(1, usual.StallPause)),
		"guards.breaker":        into(&guards.Breaker, threshold(1, usual.Breaker)),
		"guards.corrections":    into(&guards.Corrections, threshold(1, usual.Corrections)),
		"guards.babble":         into(&guards.Babble, toggle),
		"guards.early_stop":     into(&guards.EarlyStop, threshold(1, usual.EarlyStop)),
		"guards.damage":         into(&guards.Damage, autoToggle),
		"guards.completion":     into(&guards.Completion, threshold(1, usual.Completion)),
		"guards.syntax":         into(&guards.Syntax, toggle),
		"guards.project_check":  into(&guards.ProjectCheck, toggle),
		"guards.review":         into(&guards.Review, toggle),
		"guards.steps":          into(&guards.Steps, toggle),
		"guards.judge":          into(&guards.Judge, toggle),
		"checks.commands":       appendTo(&checks.Commands, nonBlank),
		"checks.outputs":        appendTo(&checks.Outputs, nonBlank),
		"checks.files":          appendTo(&checks.Files, nonBlank),
		"checks.schema":         into(&c.schemaFile, text),
		"tools.timeout":         into(&c.Engine.ToolTimeout, duration),
		"tools.enabled":         into(&c.Engine.Tools, toolNames),
		"tools.effects":         mergeInto(&c.Engine.Effects, toolEffects),
		"policy.approve":        into(&c.Engine.Approve, oneOf(engine.ApprovalModes()...)),
		"policy.allow":          appendTo(&c.Engine.Allow, checkedBy(engine.CheckRule)),
		"policy.deny":           appendTo(&c.Engine.Deny, checkedBy(engine.CheckRule)),
		"policy.protect":        appendTo(&c.Engine.Protect, checkedBy(engine.CheckProtected)),
		"policy.reveal":         appendTo(&c.Engine.Reveal, nonBlank),
		"hooks.after_change":    c.addHooks,
		"sandbox.mode":          into(&c.Engine.Sandbox.Mode, oneOf(sandboxModes()...)),
		"sandbox.writable":      appendTo(&c.Engine.Sandbox.Writable, folder),
		"memory.enabled":        into(&c.Engine.Memory.Enabled, boolean),
		"memory.extract":        into(&c.Engine.Memory.Extract, boolean),
		"memory.limit":          into(&c.Engine.Memory.Limit, integer(1, 1_000_000)),
		"ui.theme":              into(&c.Theme, c.themeName),
		"ui.mouse":              into(&c.Mouse, boolean),
		"ui.notify":             into(&c.Notify, oneOf("auto", "bell", "desktop", "off")),
		"ui.reasoning":          into(&c.Reasoning, boolean),
	}
	maps.Copy(all, c.traceKeys())
	for name, set := range modelKeys(&c.Engine.Model) {
		all["model."+name] = set
	}
	return all
}

// modelKeys are those of [model] that a profile has too.
func modelKeys(model *engine.ModelConfig) keys {
	return keys{
		"base_url":            into(&model.BaseURL, address),
		"provider":            into(&model.Provider, oneOf("auto", "ollama", "openai")),
		"name":                into(&model.Name, text),
		"api_key_env":         namedKey(model),
		"headers":             into(&model.Headers, headers),
		"ca_file":             into(&model.CAFile, orUnset(wholePath)),
		"extra_body":          into(&model.ExtraBody, extraBody),
		"context":             into(&model.Context, integer(0, maxNumber)),
		"tool_calls":          into(&model.ToolCalls, oneOf("auto", "native", "prompt", "guided")),
		"temperature":         into(&model.Temperature, temperature),
		"think":               into(&model.Think, thinking),
		"max_output_tokens":   into(&model.MaxOutputTokens, integer(0, maxNumber)),
		"keep_alive":          into(&model.KeepAlive, orUnset(signedDuration)),
		"first_token_timeout": into(&model.FirstTokenTimeout, duration),
		"idle_timeout":        into(&model.IdleTimeout, orUnset(duration)),
		"retries":             into(&model.Retries, integer(0, 100)),
		"max_concurrent":      into(&model.MaxConcurrent, integer(0, 1000)),
	}
}

// namedKey sets api_key_env. A key that the config names is meant for its server, and so is sent at once.
func namedKey(model *engine.ModelConfig) setter {
	return func(value any) error {
		model.KeyOnDemand = false
		return into(&model.APIKeyEnv, variableName)(value)
	}
}

func (c *Config) themeName(value any) (string, error) {
	name, err := oneOf(append([]string{AutoTheme}, themes.Catalog{Folder: c.Themes}.Names()...)...)(value)
	if err != nil {
		return "", fmt.Errorf("%w, or the name of a file of yours in %s", err, c.Themes)
	}
	return name, nil
}

func into[T any](field *T, parse func(any) (T, error)) setter {
	return func(value any) (err error) {
		*field, err = parse(value)
		return err
	}
}

// byTable returns the keys' own names, sorted, under the name of each table.
func (k keys) byTable() map[string][]string {
	tables := map[string][]string{}
	for _, dotted := range slices.Sorted(maps.Keys(k)) {
		table, name, _ := strings.Cut(dotted, ".")
		tables[table] = append(tables[table], name)
	}
	return tables
}

// advise suggests what an unknown key may have meant. table is "" for a name at the top of a file.
func (k keys) advise(table, name string) string {
	byTable := k.byTable()
	tables := append(slices.Sorted(maps.Keys(byTable)), bindingsTable, profilesTable, pluginsTable)
	if near := spelling.Nearest(name, byTable[table]); near != "" {
		return fmt.Sprintf("did you mean %s?", near)
	}
	if near := spelling.Nearest(name, tables); near != "" && table == "" {
		return fmt.Sprintf("did you mean [%s]?", near)
	}
	for _, other := range tables {
		if near := spelling.Nearest(name, byTable[other]); near != "" {
			return fmt.Sprintf("did you mean %s, under [%s]?", near, other)
		}
	}
	if table == "" {
		return "the tables are " + strings.Join(tables, ", ")
	}
	return fmt.Sprintf("[%s] has %s", table, strings.Join(byTable[table], ", "))
}

// appendTo adds to a list, so that one source cannot remove another's entries.
func appendTo(list *[]string, parse func(string) (string, error)) setter {
	return func(value any) error {
		entries, err := textList(value)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			entry, err := parse(entry)
			if err != nil {
				return err
			}
			if !slices.Contains(*list, entry) {
				*list = append(slices.Clip(*list), entry)
			}
		}
		return nil
	}
}

// mergeInto adds to a table, and replaces only the entries that it names.
func mergeInto[T any](table *map[string]T, parse func(any) (map[string]T, error)) setter {
	return func(value any) error {
		more, err := parse(value)
		if len(more) > 0 {
			merged := map[string]T{}
			maps.Copy(merged, *table)
			maps.Copy(merged, more)
			*table = merged
		}
		return err
	}
}
