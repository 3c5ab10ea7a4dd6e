// Package fspath resolves a path through its links, and reads, writes and walks there safely: a link that is swapped in
// afterwards cannot redirect the operation. Start at [Resolve].
package fspath

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/text/encoding"

	"agent/reins/tools/internal/textfile"
)

const (
	maxLinks = 40
	maxPath  = 1000 // past this length, the system may follow a link that Readlink cannot see
)

var errMoved = errors.New("a link now leads it somewhere else")

// Path is a path with every link in it resolved. It need not exist.
type Path struct {
	Name   string // relative to the workspace, with slashes, if Inside; else absolute
	Inside bool

	abs, workspace string
}

// Resolve resolves a path as the system would from the workspace, which is absolute and has no links in it. A path that
// cannot be resolved to its end is not Inside.
func Resolve(workspace, path string) Path {
	abs, resolved := followLinks(workspace, path)
	if name, err := filepath.Rel(workspace, abs); resolved && err == nil && filepath.IsLocal(name) {
		return Path{Name: filepath.ToSlash(name), Inside: true, abs: abs, workspace: workspace}
	}
	return Path{Name: abs, abs: abs, workspace: workspace}
}

// IsWithin reports whether the path lies in the workspace, or in one of some further folders that are absolute and have no links in them.
func (p Path) IsWithin(added []string) bool {
	return p.Inside || slices.ContainsFunc(added, func(folder string) bool { return Resolve(folder, p.abs).Inside })
}

// Abs is the absolute path.
func (p Path) Abs() string { return p.abs }

// followLinks is like filepath.EvalSymlinks, but continues past parts that do not exist.
func followLinks(at, path string) (abs string, resolved bool) {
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

// root opens a folder above p as an os.Root, which no later step can escape, and returns p's name within it.
func (p Path) root() (*os.Root, string, error) {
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

// The errors for paths that are not regular files.
var (
	ErrFolder  = errors.New("a folder")
	ErrSpecial = errors.New("a device, pipe or socket")
)

// Stat describes what is at p.
func (p Path) Stat() (fs.FileInfo, error) {
	root, name, err := p.root()
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return root.Stat(name)
}

// Read reads the text file at p.
func (p Path) Read(charset encoding.Encoding) (textfile.File, error) {
	file, err := p.Open()
	if err != nil {
		return textfile.File{}, err
	}
	defer file.Close()
	return textfile.Read(file, charset)
}

// Open opens the regular file at p for reading. It checks the type first, since merely opening a device can have side effects.
func (p Path) Open() (*os.File, error) {
	root, name, err := p.root()
	if err != nil {
		return nil, err
	}
	defer root.Close()
	info, err := root.Stat(name)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, ErrFolder
	case !info.Mode().IsRegular():
		return nil, ErrSpecial
	}
	return open(root, name)
}

// open opens without blocking, in case a pipe has just replaced the file.
func open(root *os.Root, name string) (*os.File, error) {
	return root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}
