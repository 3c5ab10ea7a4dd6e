package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Choices is what reins remembers so as not to ask again.
type Choices struct {
	Server string            `json:"server,omitempty"` // the address chosen in the first run
	Models map[string]string `json:"models,omitempty"` // the last one used, by serverKey
	Themes map[string]string `json:"themes,omitempty"` // the one picked, by the ui.theme that it replaced: so a new setting wins

	Trusted map[string]string `json:"trusted,omitempty"` // the hash of a workspace's config, by the workspace; of its .mcp.json or a skill, by the file
}

func choicesFile() string {
	return filepath.Join(DataDir(), "choices.json")
}

// Remembered returns the choices made so far. If their file is missing or damaged there are none, and reins asks again.
func Remembered() Choices {
	var c Choices
	if data, err := os.ReadFile(choicesFile()); err != nil || json.Unmarshal(data, &c) != nil {
		return Choices{}
	}
	return c
}

// LastModel returns the model last used on the server at this address, or "".
func (c Choices) LastModel(address string) string {
	return c.Models[serverKey(address)]
}

// RememberServer makes this the address to use when nothing else names one.
func RememberServer(address string) error {
	c := Remembered()
	if c.Server == address {
		return nil
	}
	c.Server = address
	return c.save()
}

// RememberModel records the model last used on the server at this address.
func RememberModel(address, name string) error {
	c := Remembered()
	if c.LastModel(address) == name {
		return nil
	}
	if c.Models == nil {
		c.Models = map[string]string{}
	}
	c.Models[serverKey(address)] = name
	return c.save()
}

// RememberTheme records the theme that was picked in place of this setting.
func RememberTheme(setting, name string) error {
	c := Remembered()
	if c.Themes == nil {
		c.Themes = map[string]string{}
	}
	if c.Themes[setting] = name; name == setting {
		delete(c.Themes, setting)
	}
	return c.save()
}

// serverKey is the same for the ways of typing one address, and holds no password.
func serverKey(address string) string {
	u, err := parseAddress(address)
	if err != nil {
		return address
	}
	host := cmp.Or(strings.TrimSuffix(u.Host, ":11434"), "127.0.0.1") // what is left out is Ollama's default
	return host + strings.TrimSuffix(strings.TrimRight(u.Path, "/"), "/v1")
}

func (c Choices) save() error {
	data, err := json.MarshalIndent(c, "", "  ")
	if err == nil {
		err = writeAtomically(choicesFile(), data)
	}
	if err != nil {
		return fmt.Errorf("your choice will not be remembered: %w", err)
	}
	return nil
}

// writeAtomically writes a file that only its owner can read.
func writeAtomically(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Split(path))
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(data)
	if err := errors.Join(err, draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}
