package fspath

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// place is a folder by its path and its identity. Opening the path and checking the identity is as safe as going down from
// a Root, and takes no system call for each level.
type place struct {
	abs  string
	info fs.FileInfo // nil is the same as no file
}

func (p place) openRoot() (*os.Root, error) {
	dir, err := os.OpenRoot(p.abs + string(filepath.Separator) + ".") // which fails for a pipe, where opening would wait
	if err != nil {
		return nil, err
	}
	if opened, _ := dir.Stat("."); !os.SameFile(p.info, opened) {
		_ = dir.Close()
		return nil, errMoved
	}
	return dir, nil
}

// read does not use a Root, through which a listing costs a system call for each entry.
func (p place) read() ([]fs.DirEntry, error) {
	dir, err := os.OpenFile(p.abs, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	if opened, _ := dir.Stat(); !os.SameFile(p.info, opened) {
		return nil, errMoved
	}
	children, err := dir.ReadDir(-1)
	slices.SortFunc(children, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return children, err
}

// IsBeside reports whether two entries of a folder's walk lie in the same folder.
func (e Entry) IsBeside(other Entry) bool { return e.parent == other.parent }

// OpenEach opens plain files that lie beside each other in turn, and closes each after use. file is nil if one cannot be
// opened.
func OpenEach(entries []Entry, use func(entry Entry, file *os.File)) {
	dir, err := entries[0].parent.openRoot()
	if err == nil {
		defer dir.Close()
	}
	for _, entry := range entries {
		var file *os.File
		if err == nil {
			file, _ = open(dir, filepath.Base(entry.Rel))
		}
		if use(entry, file); file != nil {
			_ = file.Close() // it was only read
		}
	}
}
