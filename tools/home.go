package tools

import (
	"os"
	"strings"
)

// ExpandHome puts the user's home folder in place of a path's leading ~. Without a home, the path stays as it is.
func ExpandHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		return home + path[1:]
	}
	return path
}
