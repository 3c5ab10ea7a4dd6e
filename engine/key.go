package engine

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"agent/reins/engine/internal/secret"
)

// shortestKey tells real keys from stand-ins such as "ollama" or "not-needed", which are ordinary words in a file.
const shortestKey = 16

// serverKeys is every profile's key, whichever is in use, and the collector's: no server may hear another's.
type serverKeys struct {
	variables []string
	values    []string // longest first, and no stand-ins
}

func keysOf(config Config) (k serverKeys) {
	for _, profile := range config.Profiles {
		if profile.APIKeyEnv != "" {
			k.variables = append(k.variables, profile.APIKeyEnv)
		}
		if len(profile.APIKey) >= shortestKey {
			k.values = append(k.values, profile.APIKey)
		}
		for name, value := range profile.Headers {
			if namesASecret(name) {
				k.addHeader(value)
			}
		}
	}
	if config.Trace.Endpoint != "" {
		k.variables = append(k.variables, "OTEL_EXPORTER_OTLP_HEADERS", "OTEL_EXPORTER_OTLP_TRACES_HEADERS")
		for _, header := range config.Trace.Headers {
			k.addHeader(header)
		}
	}
	slices.SortFunc(k.values, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return k
}

func namesASecret(header string) bool {
	marks := []string{"key", "token", "secret", "pass", "auth", "cookie", "credential"}
	return slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(strings.ToLower(header), mark) })
}

func (k *serverKeys) addHeader(value string) {
	for word := range strings.FieldsSeq(value) {
		if len(word) >= shortestKey { // which leaves out "Bearer"
			k.values = append(k.values, word)
		}
	}
}

// environ is the environment for commands, which have no use for a server's key.
func (k serverKeys) environ() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		return slices.Contains(k.variables, name) || k.hide(value) != value
	})
}

// hide keeps the keys from the model and the store when a tool comes across one anyway.
func (k serverKeys) hide(text string) string {
	for _, key := range k.values {
		text = strings.ReplaceAll(text, key, "[key hidden]")
	}
	return text
}

// SecretIn names the kind of secret that a message seems to hold, such as "private key", or returns "".
// A front end warns of it before it sends the message.
func SecretIn(message string) (kind string) {
	return secret.Find(message)
}
