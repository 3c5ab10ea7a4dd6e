package config

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"agent/reins/engine"
)

func rule(entry string) (string, error) {
	if err := engine.CheckRule(entry); err != nil {
		return "", partError{entry, "which " + err.Error()}
	}
	return entry, nil
}

func protectedPath(entry string) (string, error) {
	if err := engine.CheckProtected(entry); err != nil {
		return "", partError{entry, "which " + err.Error()}
	}
	return entry, nil
}

func folder(entry string) (string, error) {
	path := entry
	if entry == "~" || strings.HasPrefix(filepath.ToSlash(entry), "~/") {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", partError{entry, "but " + err.Error() + "; write the whole path"}
		}
		path = home + entry[1:]
	}
	if !filepath.IsAbs(path) {
		return "", partError{entry, "which must be a whole path, or start with ~/"}
	}
	return filepath.Clean(path), nil
}

func nonBlank(entry string) (string, error) {
	if strings.TrimSpace(entry) == "" { // an empty command always passes
		return "", errors.New("cannot be given blank text")
	}
	return entry, nil
}

// sandboxModes lists them strictest first.
func sandboxModes() []string {
	return []string{"require", "auto", "off"}
}

// ownFolders hold the user's rules and trust, which no command should rewrite.
func ownFolders() (folders []string) {
	for _, folder := range []string{DataDir(), filepath.Dir(UserFile())} {
		if folder, err := filepath.Abs(folder); err == nil {
			folders = append(folders, folder)
		}
	}
	return folders
}
