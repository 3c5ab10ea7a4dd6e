// Package place finds where a path really leads, and reads, writes and walks there without leaving it.
package place

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
)

const (
	maxLinks = 40
	maxPath  = 1000 // past this the system may follow a link that it will not let us examine
)

var errMoved = errors.New("a link now leads it somewhere else")

// Place is a path with every link in it followed. Nothing need exist there.
type Place struct {
	Name   string // relative to the workspace, with slashes, if Inside; else absolute
	Inside bool

	abs, workspace string
}

// Resolve finds a path as the system would from the workspace, which is absolute and has no links in it.
// A path that cannot be followed to its end is not Inside.
func Resolve(workspace, path string) Place {
	abs, sure := follow(workspace, path)
	if name, err := filepath.Rel(workspace, abs); sure && err == nil && filepath.IsLocal(name) {
		return Place{Name: filepath.ToSlash(name), Inside: true, abs: abs, workspace: workspace}
	}
	return Place{Name: abs, abs: abs, workspace: workspace}
}

// Abs is the absolute path.
func (p Place) Abs() string { return p.abs }

// follow differs from filepath.EvalSymlinks in going on past what does not exist.
func follow(at, path string) (abs string, sure bool) {
	at, path = startOf(at, path)
	for links := 0; path != ""; {
		var part string
		part, path, _ = strings.Cut(path, "/")
		next := filepath.Join(at, part)
		target, err := os.Readlink(next)
		isLink := err == nil
		// The links in /proc lead somewhere else for each process.
		if len(next) > maxPath || isLink && (links == maxLinks || strings.HasPrefix(next, "/proc/")) {
			return filepath.Join(next, path), false
		}
		if isLink {
			links++
			next, path = startOf(at, target+"/"+path)
		}
		at = next
	}
	return at, true
}

// startOf gives the folder that a path starts from, and the rest of it with slashes.
func startOf(dir, path string) (start, rest string) {
	volume := filepath.VolumeName(path)
	rest = filepath.ToSlash(path[len(volume):])
	switch {
	case volume != "":
		return volume + string(filepath.Separator), rest
	case strings.HasPrefix(rest, "/"):
		return filepath.VolumeName(dir) + string(filepath.Separator), rest
	}
	return dir, rest
}

// root opens a folder that holds p and that no later step can leave, and gives p's path within it.
func (p Place) root() (*os.Root, string, error) {
	if Resolve(p.workspace, p.abs).abs != p.abs {
		return nil, "", errMoved
	}
	dir := p.workspace
	if !p.Inside {
		dir = nearestFolder(p.abs)
	}
	name, err := filepath.Rel(dir, p.abs)
	if err != nil {
		return nil, "", err
	}
	root, err := os.OpenRoot(dir)
	return root, name, err
}

func nearestFolder(path string) string {
	for {
		if info, err := os.Stat(path); err == nil && info.IsDir() || path == filepath.Dir(path) {
			return path
		}
		path = filepath.Dir(path)
	}
}
