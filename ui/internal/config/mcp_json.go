package config

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"agent/reins/tools/plugin"
)

const maxMCPJSON = 1 << 20

func mcpJSON(workspace string) string {
	return filepath.Join(workspace, ".mcp.json")
}

// addMCPJSON leaves standing a plugin of the same name from a config.
func (c *Config) addMCPJSON(workspace string) {
	f, err := readMCPJSON(workspace)
	if absent(err) {
		return
	} else if err != nil {
		c.pluginFault("%v", err)
		return
	}
	if hash := Remembered().Trusted[f.path]; hash == "" {
		c.pluginFault("%s is ignored: you have not trusted this file; read it, then run `reins trust` in the workspace", f.path)
		return
	} else if hash != f.hash() {
		c.pluginFault("%s is ignored: this file has changed since you trusted it; read it, then run `reins trust` in the workspace", f.path)
		return
	}
	plugins, faults := plugin.ParseMCPJSON(f.text, c.variableForPlugin)
	for _, fault := range faults {
		c.pluginFault("%s: %v", f.path, fault)
	}
	for _, p := range plugins {
		if !slices.ContainsFunc(c.Engine.Plugins, func(other plugin.Config) bool { return other.Name == p.Name }) {
			c.Engine.Plugins = append(c.Engine.Plugins, p)
		}
	}
}

// variableForPlugin keeps the model servers' keys from a file that other programs share.
func (c *Config) variableForPlugin(name string) (string, bool) {
	isKey := name == c.Engine.Model.APIKeyEnv
	for _, profile := range c.Profiles {
		isKey = isKey || name == profile.APIKeyEnv
	}
	if isKey {
		return "", false
	}
	return os.LookupEnv(name)
}

func readMCPJSON(workspace string) (*file, error) {
	path := mcpJSON(workspace)
	if err := checkOrdinary(path); err != nil {
		return nil, err
	}
	source, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	text, err := readText(source, maxMCPJSON)
	if len(text) > maxMCPJSON {
		return nil, fmt.Errorf("%s is over %d MB, too large for a list of plugins", path, maxMCPJSON>>20)
	}
	return &file{path: path, text: bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))}, err
}
