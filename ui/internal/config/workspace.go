package config

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"agent/reins/engine"
)

// WorkspaceFile is where a project keeps its settings.
func WorkspaceFile(workspace string) string {
	return filepath.Join(workspace, ".reins", fileName)
}

// applyWorkspaceFile reads a file that came with the project, and so may be anyone's.
func (c *Config) applyWorkspaceFile(workspace string) error {
	f, err := readWorkspaceFile(workspace)
	if absent(err) {
		return nil
	} else if err != nil {
		return err
	}
	allowed, why := c.needsNoTrust(), "you have not trusted this file"
	if hash := Remembered().Trusted[workspace]; hash == f.hash() {
		allowed = anything
	} else if hash != "" {
		why = "this file has changed since you trusted it"
	}
	withheld, err := f.apply(c, allowed)
	for _, s := range withheld {
		c.warnf("%s: %s.%s is ignored: %s; read it, then run `reins trust` in the workspace", f.where(s.table, s.name), s.table, s.name, why)
	}
	return err
}

func readWorkspaceFile(workspace string) (*file, error) {
	path := WorkspaceFile(workspace)
	if info, err := os.Stat(path); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() { // a link to a pipe or a terminal would be waited on for ever
		return nil, fmt.Errorf("%s is not an ordinary file; replace or remove it", path)
	}
	return readFile(path)
}

// needsNoTrust allows the settings that run nothing, and leave the user's own choices of server, cost and safety standing.
func (c *Config) needsNoTrust() func(Config) bool {
	own, ownSchema := c.Engine, c.schemaFile
	return func(changed Config) bool {
		next := changed.Engine
		return sameServer(own.Model, next.Model) && sameTiers(own, next) && !costsMore(own.Budget.Cost, next.Budget.Cost) &&
			!asksLess(own.Approve, next.Approve) && !offersMore(own.Tools, next.Tools) && next.Guards == own.Guards &&
			slices.Equal(next.Checks.Commands, own.Checks.Commands) && slices.Equal(next.Checks.Outputs, own.Checks.Outputs) &&
			(ownSchema == "" || changed.schemaFile == ownSchema)
	}
}

func sameTiers(own, next engine.Config) bool {
	return next.Small == own.Small && next.Large == own.Large && maps.Equal(next.Prices, own.Prices)
}

func costsMore(own, next float64) bool {
	return own > 0 && (next == 0 || next > own)
}

func sameServer(own, next engine.ModelConfig) bool {
	return next.BaseURL == own.BaseURL && next.APIKeyEnv == own.APIKeyEnv && maps.Equal(next.Headers, own.Headers)
}

func asksLess(own, next engine.ApprovalMode) bool {
	strictestFirst := engine.ApprovalModes()
	return slices.Index(strictestFirst, next) > slices.Index(strictestFirst, own)
}

func offersMore(own, next []string) bool {
	return own != nil && slices.ContainsFunc(next, func(name string) bool { return !slices.Contains(own, name) })
}
