package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"agent/reins/engine"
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

const maxSchemaSize = 1 << 20

func (c *Config) loadSchema(from Sources) error {
	var source *os.File
	var name string
	var err error
	switch {
	case from.Schema != "":
		name = "--schema " + from.Schema
		source, err = os.Open(from.Schema)
	case c.schemaFile != "":
		name = "checks.schema " + c.schemaFile
		source, err = openWithin(from.Workspace, c.schemaFile)
	default:
		return nil
	}
	if err == nil {
		defer source.Close()
		c.Engine.Checks.Schema, err = readSchema(source)
	}
	if unread, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s cannot be read: %w", name, unread.Err)
	} else if err != nil {
		return fmt.Errorf("%s %w", name, err)
	}
	return nil
}

// openWithin opens only an ordinary file inside the workspace. A project's config could otherwise show the model any file, or hang on a pipe.
func openWithin(workspace, name string) (*os.File, error) {
	if !filepath.IsLocal(name) {
		return nil, errors.New("must be a relative path inside the workspace; --schema takes any file")
	}
	if info, err := os.Stat(filepath.Join(workspace, name)); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("is not an ordinary file")
	}
	return os.OpenInRoot(workspace, name)
}

func readSchema(source *os.File) (json.RawMessage, error) {
	text, err := decodeText(source, maxSchemaSize)
	if errors.Is(err, errTooLarge) {
		return nil, fmt.Errorf("is over %d MB, too large for a schema", maxSchemaSize>>20)
	} else if err != nil {
		return nil, err
	}
	if err := engine.CheckSchema(text); err != nil {
		return nil, err
	}
	var compact bytes.Buffer
	err = json.Compact(&compact, text)
	return compact.Bytes(), err
}
