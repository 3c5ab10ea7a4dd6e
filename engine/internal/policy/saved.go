package policy

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Saved is the allow rules that the user has kept for one workspace. Each is a file named by its own hash,
// so that processes share them with no lock, and one that is half written counts for nothing.
type Saved struct{ folder string }

// SavedFor finds a workspace's rules in the user's data.
func SavedFor(dataDir, workspace string) Saved {
	return Saved{filepath.Join(dataDir, "allowed", nameOf(workspace))}
}

func nameOf(text string) string {
	return fmt.Sprintf("%.16x", sha256.Sum256([]byte(text)))
}

// List returns the rules, sorted.
func (s Saved) List() (rules []string, err error) {
	entries, err := os.ReadDir(s.folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if rule, err := os.ReadFile(filepath.Join(s.folder, entry.Name())); err == nil && nameOf(string(rule)) == entry.Name() {
			rules = append(rules, string(rule))
		}
	}
	slices.Sort(rules)
	return rules, err
}

// Add keeps a rule.
func (s Saved) Add(rule string) error {
	if err := os.MkdirAll(s.folder, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(s.folder, nameOf(rule)), []byte(rule), 0o600)
}

// Remove forgets a rule. Its error is fs.ErrNotExist if there is no such rule.
func (s Saved) Remove(rule string) error {
	return os.Remove(filepath.Join(s.folder, nameOf(rule)))
}

// MoveTo hands the rules on to another workspace's.
func (s Saved) MoveTo(other Saved) error {
	rules, err := s.List()
	for _, rule := range rules {
		err = errors.Join(err, other.Add(rule))
	}
	if err != nil {
		return err
	}
	return os.RemoveAll(s.folder)
}
