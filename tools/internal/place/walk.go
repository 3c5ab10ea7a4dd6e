package place

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"agent/reins/tools/ignore"
)

// Entry is something met on a walk.
type Entry struct {
	Name  string // like a Place's
	Below string // the path from the start of the walk
	Type  fs.FileMode

	folder *os.Root
	path   string
}

// Open opens an entry that is a plain file. It works only during the visit.
func (e Entry) Open() (*os.File, error) { return open(e.folder, e.path) }

// walk is the folders that wait to be listed.
type walk struct {
	start   Place
	visit   func(Entry) bool
	waiting []folder
}

// folder has the ignore rules from above it.
type folder struct {
	below string
	rules ignore.Rules
}

// Walk visits what is under p, shallowest first, until visit returns false or ctx ends. If p is not a folder,
// it visits p. It follows no link, and leaves out .git, what git ignores, and the insides of unreadable folders.
func (p Place) Walk(ctx context.Context, visit func(Entry) bool) error {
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
	w := walk{start: p, waiting: []folder{{rules: ignore.Above(top, p.abs)}}, visit: func(e Entry) bool { return ctx.Err() == nil && visit(e) }}
	for len(w.waiting) > 0 {
		at := w.waiting[0]
		w.waiting = w.waiting[1:]
		if err := w.enter(root, filepath.Join(start, at.below), at); err != nil && at.below == "" {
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
	abs := filepath.Join(w.start.abs, at.below)
	children, err := list(dir, abs)
	if slices.ContainsFunc(children, func(child fs.DirEntry) bool { return child.Name() == ".gitignore" }) {
		at.rules = at.rules.Within(abs)
	}
	for _, child := range children {
		base := child.Name()
		if base == ".git" || strings.HasPrefix(base, DraftMark) || at.rules.Ignore(filepath.ToSlash(abs)+"/"+base, child.IsDir()) {
			continue
		}
		below := path.Join(at.below, base)
		if !w.visit(Entry{path.Join(w.start.Name, below), below, child.Type(), dir, base}) {
			w.waiting = nil
			break
		}
		if child.IsDir() {
			w.waiting = append(w.waiting, folder{below, at.rules})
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
