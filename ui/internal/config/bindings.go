package config

import (
	"fmt"
	"slices"
	"strings"

	binding "agent/reins/ui/internal/tui/keys"
)

const bindingsTable = "keys"

// setBinding notes a change for the console, which knows the actions. A name written without quotes is a table in TOML.
func (f *file) setBinding(c *Config, path []string, value any) error {
	if inner, isTable := value.(map[string]any); isTable && len(path) < len(place{}) {
		for _, name := range f.inOrder(inner, path...) {
			if err := f.setBinding(c, append(slices.Clip(path), name), inner[name]); err != nil {
				return err
			}
		}
		return nil
	}
	change := binding.Change{Action: strings.Join(path[1:], "."), Where: f.where(path...)}
	if one, isText := value.(string); isText {
		value = []string{one}
	}
	if change.Keys, _ = texts(value); len(change.Keys) == 0 {
		return fmt.Errorf(`%s: %.60q must be a key in quotes, such as "ctrl+f", or a list of one or more`, change.Where, change.Action)
	}
	c.Keys = append(slices.Clip(c.Keys), change)
	return nil
}

// dropBindings keeps a workspace from making, say, Enter approve. It reports whether the file had any.
func (f *file) dropBindings() bool {
	changes, _ := f.tables[bindingsTable].(map[string]any)
	delete(f.tables, bindingsTable)
	return len(changes) > 0
}
