package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agent/reins/tools/internal/place"
)

var (
	tempFolders = []string{"/tmp", "/var/tmp", "/dev/shm"}
	devices     = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/tty", "/dev/ptmx", "/dev/pts"}
)

// writable lists the paths at and below which a command may write. They exist, and have no links in them.
func (l Limits) writable(environ []string) []string {
	wanted := slices.Concat([]string{l.Workspace, GitFolder(l.Workspace), lookup(environ, "TMPDIR")},
		tempFolders, devices, caches(environ), l.Writable)
	private := slices.Clone(l.Private)
	for _, path := range l.Private {
		private = append(private, place.Resolve(l.Workspace, path).Abs())
	}
	home := resolve(lookup(environ, "HOME"))
	isTemp := func(path string) bool {
		return slices.ContainsFunc(tempFolders, func(temp string) bool { return path == temp || path == "/private"+temp }) // as macOS resolves it
	}
	var writable []string
	for _, path := range withoutLinks(wanted) {
		// Work goes on at the top of these, which a folder with a part left out cannot allow.
		if isTemp(path) || path == l.Workspace && !holds(path, home) {
			writable = append(writable, path)
		} else {
			writable = append(writable, around(path, private)...)
		}
	}
	return writable
}

// withoutLinks resolves the paths that exist. It drops one that leaves another by a link, which a command could have made.
func withoutLinks(paths []string) []string {
	resolved := make([]string, len(paths))
	for i, path := range paths {
		resolved[i] = resolve(path)
	}
	folders := slices.Concat(paths, resolved)
	var kept []string
	for i, path := range paths {
		path = filepath.Clean(path)
		planted := resolved[i] != path && slices.ContainsFunc(folders, func(folder string) bool {
			return holds(folder, filepath.Dir(path)) && !holds(resolve(folder), resolved[i])
		})
		if resolved[i] != "" && !planted && !slices.Contains(kept, resolved[i]) {
			kept = append(kept, resolved[i])
		}
	}
	return kept
}

// around lists all that lies in a folder but the private paths and the folders that lead to them.
// Landlock has no rule that takes a right away.
func around(folder string, private []string) []string {
	if slices.Contains(private, folder) {
		return nil
	}
	if !slices.ContainsFunc(private, func(path string) bool { return holds(folder, path) }) {
		return []string{folder}
	}
	entries, _ := os.ReadDir(folder) // what cannot be listed stays read-only
	var paths []string
	for _, entry := range entries {
		if entry.Type()&os.ModeSymlink == 0 {
			paths = append(paths, around(filepath.Join(folder, entry.Name()), private)...)
		}
	}
	return paths
}

// scratch finds a temp folder that gives a reader no way into the workspace or a private folder.
func (l Limits) scratch(environ []string) string {
	guarded := append([]string{l.Workspace}, l.Private...)
	for _, folder := range append([]string{lookup(environ, "TMPDIR")}, tempFolders...) {
		folder = resolve(folder)
		if folder != "" && !slices.ContainsFunc(guarded, func(path string) bool { return holds(folder, path) || holds(path, folder) }) {
			return folder
		}
	}
	return ""
}

// resolve is empty for a path that is relative or does not exist.
func resolve(path string) string {
	if !filepath.IsAbs(path) {
		return ""
	}
	resolved, _ := filepath.EvalSymlinks(path)
	return resolved
}

// holds reports whether a clean path is the folder or lies below it.
func holds(folder, path string) bool {
	rest, found := strings.CutPrefix(path, strings.TrimSuffix(folder, "/"))
	return folder != "" && path != "" && found && (rest == "" || rest[0] == '/')
}

func lookup(environ []string, name string) string {
	for _, variable := range slices.Backward(environ) {
		if key, value, _ := strings.Cut(variable, "="); key == name {
			return value
		}
	}
	return ""
}
