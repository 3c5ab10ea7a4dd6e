package config

import (
	"encoding/json"
	"path/filepath"
)

// ReadSchema reads a JSON schema that the user has named, from the workspace unless its path is absolute.
func ReadSchema(workspace, file string) (json.RawMessage, error) {
	if !filepath.IsAbs(file) {
		file = filepath.Join(workspace, file)
	}
	var c Config
	err := c.loadSchema(Sources{Schema: file})
	return c.Engine.Checks.Schema, err
}
