package engine

import (
	"os"
	"slices"
	"strings"

	"agent/reins/engine/internal/secret"
)

// shortestKey tells real keys from stand-ins such as "ollama" or "not-needed", which are ordinary words in a file.
const shortestKey = 16

// environWithoutKey is the environment for commands, which have no use for the server's key.
func environWithoutKey(model ModelConfig) []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		return name == model.APIKeyEnv || len(model.APIKey) >= shortestKey && strings.Contains(value, model.APIKey)
	})
}

// hideKey keeps the key from the model and the store when a tool comes across it anyway.
func hideKey(text string, model ModelConfig) string {
	if len(model.APIKey) < shortestKey {
		return text
	}
	return strings.ReplaceAll(text, model.APIKey, "[key hidden]")
}

// secretKey is the key, unless it is a stand-in.
func secretKey(model ModelConfig) string {
	if len(model.APIKey) < shortestKey {
		return ""
	}
	return model.APIKey
}

// SecretIn names the kind of secret that a message seems to hold, such as "private key", or returns "".
// A front end warns of it before it sends the message.
func SecretIn(message string) (kind string) {
	return secret.Find(message)
}
