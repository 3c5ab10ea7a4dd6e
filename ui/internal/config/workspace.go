package config

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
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
	if f.dropBindings() {
		c.warnf("%s: [keys] is ignored: only your own config can rebind keys", f.where(bindingsTable))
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
	if err := checkOrdinary(path); err != nil {
		return nil, err
	}
	return readFile(path)
}

// checkOrdinary refuses a link to a pipe or a terminal, which would be waited on for ever.
func checkOrdinary(path string) error {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not an ordinary file; replace or remove it", path)
	}
	return err
}

// needsNoTrust allows the settings that run nothing, and leave the user's own choices of server, cost and safety standing.
// A key that is not named here needs trust, unless it changes nothing.
func (c *Config) needsNoTrust() func(key string, changed Config) bool {
	own := c.Engine
	return func(key string, changed Config) bool {
		switch next := changed.Engine; key {
		case "model.provider", "model.name", "model.context", "model.tool_calls", "model.system_prompt", "model.temperature",
			"model.think", "model.max_output_tokens", "model.keep_alive", "model.first_token_timeout", "model.idle_timeout",
			"model.retries", "model.max_concurrent", "budget.max_rounds", "budget.max_tokens", "budget.max_tool_calls",
			"budget.max_time", "checks.files", "tools.timeout", "policy.deny", "policy.protect",
			"ui.theme", "ui.mouse", "ui.notify", "ui.reasoning":
			return true
		case "budget.max_cost":
			return !costsMore(own.Budget.Cost, next.Budget.Cost)
		case "checks.schema":
			return c.schemaFile == "" || changed.schemaFile == c.schemaFile
		case "tools.enabled":
			return !offersMore(own.Tools, next.Tools)
		case "policy.approve":
			return !looser(engine.ApprovalModes(), own.Approve, next.Approve)
		case "sandbox.mode":
			return !looser(sandboxModes(), own.Sandbox.Mode, next.Sandbox.Mode)
		case "memory.enabled":
			return own.Memory.Enabled || !next.Memory.Enabled
		case "memory.extract":
			return own.Memory.Extract || !next.Memory.Extract
		default:
			return reflect.DeepEqual(changed, *c)
		}
	}
}

func costsMore(own, next float64) bool {
	return own > 0 && (next == 0 || next > own)
}

func looser[T comparable](strictestFirst []T, own, next T) bool {
	return slices.Index(strictestFirst, next) > slices.Index(strictestFirst, own)
}

func offersMore(own, next []string) bool {
	return own != nil && slices.ContainsFunc(next, func(name string) bool { return !slices.Contains(own, name) })
}
