package config

import (
	"errors"
	"slices"

	"agent/reins/engine"
)

var errNotHooks = errors.New(`must be a list of commands, such as ["prettier --write", { files = "*.go", run = "gofmt -w" }]`)

// addHooks adds to the list, so that one source cannot remove another's.
func (c *Config) addHooks(value any) error {
	entries, isList := value.([]any)
	if !isList {
		return errNotHooks
	}
	for _, entry := range entries {
		hook, err := hookOf(entry)
		if err != nil {
			return err
		}
		if err := engine.CheckHook(hook); err != nil {
			return entryError{hook.Command, "which " + err.Error()}
		}
		if !slices.Contains(c.Engine.AfterChange, hook) {
			c.Engine.AfterChange = append(slices.Clip(c.Engine.AfterChange), hook)
		}
	}
	return nil
}

func hookOf(entry any) (engine.Hook, error) {
	if command, isText := entry.(string); isText {
		return engine.Hook{Command: command}, nil
	}
	table, _ := entry.(map[string]any)
	command, hasCommand := table["run"].(string)
	files, hasFiles := table["files"].(string)
	if !hasCommand || !hasFiles || len(table) != 2 {
		return engine.Hook{}, errNotHooks
	}
	return engine.Hook{Command: command, Files: files}, nil
}
