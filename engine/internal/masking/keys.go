// Package masking sets up each session's secret.Mask from the config (keys.go), and tells the user and the model of
// what it hides (announcer.go).
package masking

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"agent/reins/engine"
	"agent/reins/tools/secret"
)

// shortestKey tells real keys from stand-ins such as "ollama" or "not-needed", which are ordinary words in a file.
const shortestKey = 16

// Keys is the secrets that every session's mask starts from.
type Keys struct {
	variables []string // that hold a server's key
	keys      []string // every profile's, whichever is in use, and the collector's: no server may hear another's
	plugins   []string // their variables and headers, as NAME=value
	revealed  []string
	salt      func() []byte
}

// KeysOf gathers them from the config.
func KeysOf(config *engine.Config) Keys {
	s := Keys{revealed: config.Reveal, salt: sync.OnceValue(func() []byte { return loadSalt(config.DataDir) })}
	for _, profile := range config.Profiles {
		values, variables := profile.Secrets()
		s.variables = append(s.variables, variables...)
		for _, value := range values {
			s.addKey(value)
		}
	}
	if config.Trace.Endpoint != "" {
		s.variables = append(s.variables, "OTEL_EXPORTER_OTLP_HEADERS", "OTEL_EXPORTER_OTLP_TRACES_HEADERS")
		for _, header := range config.Trace.Headers {
			s.addKey(header)
		}
	}
	for _, plugin := range config.Plugins {
		s.plugins = append(s.plugins, plugin.Settings()...)
	}
	return s
}

func (s *Keys) addKey(value string) {
	for word := range strings.FieldsSeq(value) {
		if len(word) >= shortestKey { // which leaves out "Bearer"
			s.keys = append(s.keys, word)
		}
	}
}

// Values returns the servers' keys.
func (s Keys) Values() []string { return s.keys }

// loadSalt keeps placeholders the same from one process to the next. If it cannot be stored, they only differ.
func loadSalt(dataDir string) []byte {
	path, fresh := filepath.Join(dataDir, "salt"), []byte(rand.Text())
	if file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		_, _ = file.Write(fresh)
		file.Close()
	}
	if stored, _ := os.ReadFile(path); len(stored) > 0 {
		return stored
	}
	return fresh
}

// NewMask returns a mask that knows the keys and the environment.
func (s Keys) NewMask() *secret.Mask {
	mask := secret.NewMask(s.salt)
	for _, key := range s.keys {
		mask.AddKey(key)
	}
	mask.AddSettings(s.plugins)
	mask.AddEnviron(os.Environ())
	for _, name := range s.revealed {
		mask.Reveal(name)
	}
	return mask
}

// Environ is the environment for commands, which have no use for a server's key.
func (s Keys) Environ() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		return name != "" && slices.Contains(s.variables, name) || slices.ContainsFunc(s.keys, func(key string) bool { return strings.Contains(value, key) })
	})
}
