package secret

import (
	"context"
	"encoding/json"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding"

	"agent/reins/tools/internal/textfile"
)

// This file tells a mask of the values that are secret whatever they look like.

const (
	maxFileSize = 1 << 20 // of a secret file that is read ahead
	maxListed   = 50_000  // files and folders, in the search for those
)

// homeFiles are where common programs keep a login.
var homeFiles = []string{
	".aws/credentials", ".netrc", ".pgpass", ".npmrc", ".pypirc", ".git-credentials", ".vault-token",
	".docker/config.json", ".config/gh/hosts.yml",
}

// AddKey makes a secret of a server's key.
func (m *Mask) AddKey(value string) {
	m.addValue("a server's key", value, FromConfig, rankOf(value))
}

// AddEnviron makes secrets of the values of secret-looking variables, and of any token or password that others hold.
func (m *Mask) AddEnviron(environ []string) { m.addPairs(environ, FromEnvironment) }

// AddSettings is AddEnviron for variables and headers that commands do not get, such as a plugin's.
func (m *Mask) AddSettings(settings []string) { m.addPairs(settings, FromText) }

func (m *Mask) addPairs(pairs []string, origin Origin) {
	for _, entry := range pairs {
		name, value, _ := strings.Cut(entry, "=")
		for line := range strings.Lines(value) {
			if line = strings.TrimSpace(line); isSecretUnder(name, line) {
				line = strings.TrimPrefix(line, "Bearer ")
				m.addValue(name, line, origin, rankUnder(name, line))
			}
		}
		for _, s := range new(state).scan(value, noValues()) {
			m.addValue(name, value[s.start:s.end], origin, rankOf(value[s.start:s.end]))
		}
	}
}

// addValue also adds the value as it would stand in JSON and in an address.
func (m *Mask) addValue(name, value string, origin Origin, r rank) {
	quoted, _ := json.Marshal(value) // a string always encodes
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, form := range []string{value, string(quoted[1 : len(quoted)-1]), url.QueryEscape(value)} {
		m.add(name, form, origin, r)
	}
}

// stamp tells whether a file may have changed.
type stamp struct {
	size     int64
	modified time.Time
}

// FindFiles reads the secret files in a workspace, the nearest first, and the logins in a home folder.
func (m *Mask) FindFiles(ctx context.Context, workspace, home string) {
	for _, name := range homeFiles {
		m.ReadFile(filepath.Join(home, name))
	}
	listed := 0
	for folders := []string{workspace}; len(folders) > 0 && listed < maxListed && ctx.Err() == nil; folders = folders[1:] {
		entries, _ := os.ReadDir(folders[0]) // what cannot be listed cannot be shown either
		listed += len(entries)
		for _, entry := range entries {
			if path := filepath.Join(folders[0], entry.Name()); !entry.IsDir() {
				m.ReadFile(path)
			} else if !holdsOthersCode(entry) {
				folders = append(folders, path)
			}
		}
	}
}

func holdsOthersCode(folder fs.DirEntry) bool {
	return slices.Contains([]string{".git", "node_modules", "site-packages", "vendor", ".cache"}, folder.Name())
}

// RereadFiles reads the secret files that have changed since they were read.
func (m *Mask) RereadFiles() {
	for _, path := range m.paths() {
		m.ReadFile(path)
	}
}

func (m *Mask) paths() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Collect(maps.Keys(m.files))
}

// noteFile records that a file holds a secret.
func (m *Mask) noteFile(path string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if _, isKnown := m.files[path]; !isKnown && filepath.IsAbs(path) {
		m.files[path] = stamp{}
	}
}

// ReadFile learns the values in a file, if it is a secret one that is new or has changed.
func (m *Mask) ReadFile(path string) {
	if !hasSecretValues(path) {
		return
	}
	info, err := os.Stat(path)
	if err != nil {
		return
	}
	now := stamp{info.Size(), info.ModTime()}
	m.mu.Lock()
	unchanged := m.files[path] == now
	m.files[path] = now
	m.mu.Unlock()
	if !unchanged {
		text := textOf(path)
		m.remember(text, (&state{secretFile: true}).scan(text, noValues()), FromText)
	}
}

// textOf is empty for a file that is large, is not text, or cannot be read.
func textOf(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxFileSize {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	content, _ := textfile.Read(file, encoding.Nop)
	return content.Text
}
