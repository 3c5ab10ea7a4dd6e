package engine

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"agent/reins/store/journal"
	"agent/reins/tools"
	"agent/reins/tools/secret"
)

// This file says what a session's mask knows, and tells the user and the model of what it hides.

// shortestKey tells real keys from stand-ins such as "ollama" or "not-needed", which are ordinary words in a file.
const shortestKey = 16

// secrets is what every session's mask starts from.
type secrets struct {
	variables []string // that hold a server's key
	keys      []string // every profile's, whichever is in use, and the collector's: no server may hear another's
	plugins   []string // their variables and headers, as NAME=value
	revealed  []string
	salt      func() []byte
}

func secretsOf(config Config) secrets {
	s := secrets{revealed: config.Reveal, salt: sync.OnceValue(func() []byte { return loadSalt(config.DataDir) })}
	for _, profile := range config.Profiles {
		s.variables = append(s.variables, profile.APIKeyEnv)
		s.addKey(profile.APIKey)
		for name, value := range profile.Headers {
			if secret.IsName(name) {
				s.addKey(value)
			}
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

func (s *secrets) addKey(value string) {
	for word := range strings.FieldsSeq(value) {
		if len(word) >= shortestKey { // which leaves out "Bearer"
			s.keys = append(s.keys, word)
		}
	}
}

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

func (s secrets) newMask() *secret.Mask {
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

// environ is the environment for commands, which have no use for a server's key.
func (s secrets) environ() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		return name != "" && slices.Contains(s.variables, name) || slices.ContainsFunc(s.keys, func(key string) bool { return strings.Contains(value, key) })
	})
}

// findSecretFiles comes before each message, which may itself quote one.
func (s *Session) findSecretFiles() {
	home, _ := os.UserHomeDir() // without one, there are no logins to find
	s.log.mask.FindFiles(context.Background(), s.log.task().Workspace, home)
}

// strayPlaceholder refuses a call that would run or send a placeholder. A file tool puts back its own file's.
func (t *task) strayPlaceholder(action tools.Action) error {
	if !action.Command && action.Host == "" && action.Source.Name == "" {
		return nil
	}
	for _, s := range t.log.mask.Secrets(action.Subject) {
		return fmt.Errorf("Not run: %s only stands for a secret, and the real value is never put into a command or sent away. "+
			"To change a file that holds it, use edit_file. %s", s.Placeholder, s.Advice())
	}
	return nil
}

// Reveal lets the model see one secret, by its placeholder or its name, for as long as this Session is open.
func (s *Session) Reveal(name string) error {
	hidden := s.log.mask.Secrets(textOf(s.log.past()))
	var names []string
	for _, one := range hidden {
		if one.Origin == secret.FromConfig {
			continue
		}
		if one.Placeholder == name || one.Name == name {
			s.log.mask.Reveal(one.Placeholder)
			s.queue.Lock()
			defer s.queue.Unlock()
			s.revealed = append(s.revealed, one.Placeholder)
			return nil
		}
		names = append(names, labelOf(one))
	}
	if names == nil {
		return errors.New("nothing in this session can be revealed")
	}
	return fmt.Errorf("%.60q is not hidden here; name one of %s", name, firstFew(names, mostListed))
}

// announceSecrets comes before each round. It says what has been hidden since the last, and what the user has revealed.
func (t *task) announceSecrets() {
	s, conversation := t.session, t.log.session().Conversation
	since := len(conversation)
	for ; since > 0; since-- {
		if reply, isReply := conversation[since-1].Body.(journal.Reply); isReply && !reply.Staged {
			break
		}
	}
	first := len(s.announced) == 0
	var names []string
	for _, one := range t.log.mask.Secrets(textOf(conversation[since:])) {
		if one.Name != "" && !s.announced[one.Placeholder] {
			s.announced[one.Placeholder], names = true, append(names, labelOf(one))
		}
	}
	if names != nil {
		how := "/reveal NAME shows it one."
		if t.config.Unattended {
			how = "--reveal NAME shows it one."
		}
		t.log.record(journal.Notice{Text: "Hidden from the model: " + firstFew(names, 3) + ". " + how})
	}
	if names != nil && first {
		t.log.record(journal.Hint{Text: "Each HIDDEN_SECRET_ word stands for a real secret. Copy it exactly, and the file gets the real value."})
	}
	s.queue.Lock()
	defer s.queue.Unlock()
	for _, placeholder := range s.revealed {
		if value := t.log.mask.Restore(placeholder); value != placeholder { // else it has not been met since a restart
			t.log.record(journal.Hint{Text: fmt.Sprintf("The user lets you see that %s is %s", placeholder, value)})
		}
	}
	s.revealed = nil
}

func labelOf(s secret.Secret) string {
	return fmt.Sprintf("%s (%s)", cmp.Or(s.Name, "a secret"), s.Placeholder)
}

// textOf is what the user and the tools have said in some events.
func textOf(events []journal.Event) string {
	var text strings.Builder
	for _, event := range events {
		switch body := event.Body.(type) {
		case journal.Message:
			text.WriteString(body.Text)
		case journal.Result:
			text.WriteString(body.Output)
		case journal.Hint:
			text.WriteString(body.Text)
		}
	}
	return text.String()
}
