package fspath

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"agent/reins/tools/gitrepo"
)

// Entry is a file or folder found by Walk.
type Entry struct {
	Name string // as in Path
	Rel  string // the path from the start of the walk
	Type fs.FileMode

	folder *os.Root
	path   string
}

// Open opens an entry that is a plain file. It works only during the visit.
func (e Entry) Open() (*os.File, error) { return open(e.folder, e.path) }

// walk is the state of a breadth-first walk.
type walk struct {
	start   Path
	visit   func(Entry) bool
	ignored func(Entry) // may be nil
	waiting []folder
}

// folder is a folder that waits to be listed, with the ignore rules that it inherits.
type folder struct {
	rel   string
	rules gitrepo.IgnoreRules
}

// Walk visits what is under p, shallowest first, until visit returns false or ctx ends. If p is not a folder,
// it visits p. It follows no link, and leaves out .git, what git ignores, and the insides of unreadable folders.
func (p Path) Walk(ctx context.Context, visit func(Entry) bool) error {
	return p.WalkNotingIgnored(ctx, visit, nil)
}

// WalkNotingIgnored is Walk, and gives ignored each file and folder that it leaves out because git ignores it.
func (p Path) WalkNotingIgnored(ctx context.Context, visit func(Entry) bool, ignored func(Entry)) error {
	root, start, err := p.root()
	if err != nil {
		return err
	}
	defer root.Close()
	info, err := root.Stat(start)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		visit(Entry{p.Name, info.Name(), info.Mode().Type(), root, start})
		return nil
	}
	top := p.abs
	if p.Inside {
		top = p.workspace
	}
	w := walk{start: p, ignored: ignored, waiting: []folder{{rules: gitrepo.RulesAbove(top, p.abs)}}, visit: func(e Entry) bool { return ctx.Err() == nil && visit(e) }}
	for len(w.waiting) > 0 {
		at := w.waiting[0]
		w.waiting = w.waiting[1:]
		if err := w.enter(root, filepath.Join(start, at.rel), at); err != nil && at.rel == "" {
			return err
		}
	}
	return ctx.Err()
}

func (w *walk) enter(root *os.Root, name string, at folder) error {
	dir, err := root.OpenRoot(name)
	if err != nil {
		return err
	}
	defer dir.Close()
	abs := filepath.Join(w.start.abs, at.rel)
	children, err := list(dir, abs)
	if slices.ContainsFunc(children, func(child fs.DirEntry) bool { return child.Name() == ".gitignore" || child.Name() == ".git" }) {
		at.rules = at.rules.Enter(abs)
	}
	for _, child := range children {
		base := child.Name()
		if base == ".git" || strings.HasPrefix(base, TempFilePrefix) {
			continue
		}
		rel := path.Join(at.rel, base)
		entry := Entry{path.Join(w.start.Name, rel), rel, child.Type(), dir, base}
		if at.rules.Ignores(filepath.ToSlash(abs)+"/"+base, child.IsDir()) {
			if w.ignored != nil {
				w.ignored(entry)
			}
			continue
		}
		if !w.visit(entry) {
			w.waiting = nil
			break
		}
		if child.IsDir() {
			w.waiting = append(w.waiting, folder{rel, at.rules})
		}
	}
	return err
}

// list opens dir again by its path, since a listing through a Root costs a system call for each entry.
func list(dir *os.Root, abs string) ([]fs.DirEntry, error) {
	again, err := os.OpenFile(abs, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer again.Close()
	meant, _ := dir.Stat(".") // nil is the same as no file
	if opened, _ := again.Stat(); !os.SameFile(meant, opened) {
		return nil, errMoved
	}
	children, err := again.ReadDir(-1)
	slices.SortFunc(children, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return children, err
}
