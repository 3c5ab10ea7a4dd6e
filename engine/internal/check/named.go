package check

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"agent/reins/engine/internal/guard/command"
)

// mostNamed is how many files of one command get a baseline.
const mostNamed = 32

// Named lists the workspace's files that a command plainly names, whether or not they are there yet.
func Named(text, workspace string) []string {
	line := command.Parse(text)
	names := slices.Concat(line.Redirects, line.Operands)
	for _, target := range line.Targets {
		matches, _ := fs.Glob(os.DirFS(workspace), target) // a bad pattern matches nothing
		names = append(names, matches...)
	}
	var paths []string
	for i, name := range names {
		file := locate(workspace, name)
		if i >= len(line.Redirects) && !isFile(file) && languageOf(snapshot{path: name}) == "" {
			continue
		}
		if path, inside := relative(workspace, file); inside && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
		if len(paths) == mostNamed {
			break
		}
	}
	return paths
}

// Edited lists the workspace's files that a command edits in place, by pattern.
func Edited(text, workspace string) (paths []string) {
	for _, name := range command.Parse(text).Edited {
		file := locate(workspace, name)
		if path, inside := relative(workspace, file); inside && isFile(file) {
			paths = append(paths, path)
		}
	}
	return paths
}

func relative(workspace, file string) (path string, inside bool) {
	path, _ = filepath.Rel(workspace, resolve(file)) // empty on another drive, which is not local
	return filepath.ToSlash(path), filepath.IsLocal(path)
}

// resolve follows links, so that a file has the name that the file tools give it.
func resolve(file string) string {
	if target, err := filepath.EvalSymlinks(file); err == nil {
		return target
	}
	if folder, err := filepath.EvalSymlinks(filepath.Dir(file)); err == nil {
		return filepath.Join(folder, filepath.Base(file))
	}
	return file
}

func isFile(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.Mode().IsRegular()
}
