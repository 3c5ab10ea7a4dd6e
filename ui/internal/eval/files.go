package eval

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// The most that one task may hold.
const (
	maxFiles = 10_000
	maxBytes = 64 << 20
)

// files holds a tree, by its paths.
type files map[string]file

type file struct {
	data       []byte
	executable bool
	isFolder   bool // an empty one; the others follow from their files
}

func readFiles(folder fs.FS) (files, error) {
	all, size := files{}, int64(0)
	return all, fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		delete(all, path.Dir(name)) // it is not empty
		if entry.IsDir() {
			all[name] = file{isFolder: true}
			return nil
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if !info.Mode().IsRegular() {
			return fmt.Errorf("%s is a link or a device; put an ordinary file in its place", name)
		}
		if size += info.Size(); size > maxBytes || len(all) >= maxFiles {
			return fmt.Errorf("it holds more than %d files or %d MB; leave some out", maxFiles, maxBytes>>20)
		}
		data, err := fs.ReadFile(folder, name)
		all[name] = file{data: data, executable: info.Mode()&0o100 != 0}
		return err
	})
}

func (f files) under(folder string) files {
	inside := files{}
	for name, content := range f {
		if name, is := strings.CutPrefix(name, folder+"/"); is {
			inside[name] = content
		}
	}
	return inside
}

// writeTo writes the files, in place of whatever has their names.
func (f files) writeTo(root *os.Root) error {
	for name, content := range f {
		if content.isFolder {
			if err := root.MkdirAll(name, 0o755); err != nil {
				return err
			}
			continue
		}
		mode := fs.FileMode(0o644)
		if content.executable {
			mode = 0o755
		}
		if err := root.RemoveAll(name); err != nil {
			return err
		}
		if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
			return err
		}
		if err := root.WriteFile(name, content.data, mode); err != nil {
			return err
		}
	}
	return nil
}

// removeAll also removes what a model has made read-only.
func removeAll(folder string) error {
	_ = filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error { // what is left over, RemoveAll names
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(folder)
}

// readRegular reads only a regular file, since the model may have left a pipe, which would never end.
func readRegular(root *os.Root, name string) ([]byte, bool) {
	if info, err := root.Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() > maxBytes {
		return nil, false
	}
	data, err := root.ReadFile(name)
	return data, err == nil
}
