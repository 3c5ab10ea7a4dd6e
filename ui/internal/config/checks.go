package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"agent/reins/engine"
)

const maxSchemaSize = 1 << 20

// onto adds to a list, so that no layer takes another's entries away.
func onto(list *[]string, parse func(string) (string, error)) setter {
	return func(value any) error {
		entries, ok := texts(value)
		if !ok {
			return errors.New(`must be a list of texts in quotes, such as ["one", "two"]`)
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

func texts(value any) ([]string, bool) {
	list, isList := value.([]any)
	entries, ok := value.([]string)
	for _, entry := range list {
		s, isText := entry.(string)
		if !isText {
			return nil, false
		}
		entries = append(entries, s)
	}
	return entries, ok || isList
}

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

// openWithin keeps a project's config from showing the model a file from elsewhere, or waiting on a pipe.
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
	text, err := readText(source, maxSchemaSize)
	if err != nil {
		return nil, err
	}
	if len(text) > maxSchemaSize {
		return nil, fmt.Errorf("is over %d MB, too large for a schema", maxSchemaSize>>20)
	}
	if err := engine.CheckSchema(text); err != nil {
		return nil, err
	}
	var compact bytes.Buffer
	err = json.Compact(&compact, text)
	return compact.Bytes(), err
}
