package fspath

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"agent/reins/tools/gitrepo"
	"agent/reins/tools/internal/parallel"
)

// Entry is a file or folder found by Walk.
type Entry struct {
	Name string // as in Path
	Rel  string // the path from the start of the walk
	Type fs.FileMode

	// Only WalkAll visits these.
	Ignored    bool // git ignores it, so it is not entered
	Unreadable bool // it is a folder that has been visited before, and now could not be listed
}

// folder is a folder that waits to be listed, with the ignore rules that it inherits.
type folder struct {
	Entry
	rules       gitrepo.IgnoreRules
	onlyTracked bool // it fits a rule, and is entered for what git tracks in it
}

// listing is what a folder holds.
type listing struct {
	entries []Entry
	folders []folder
	err     error
}

// Walk visits what is under p, shallowest first, until visit returns false or ctx ends. If p is not a folder,
// it visits p. It follows no link, and leaves out .git, what git ignores, and the insides of unreadable folders.
func (p Path) Walk(ctx context.Context, visit func(Entry) bool) error {
	return p.WalkAll(ctx, func(e Entry) bool { return e.Ignored || e.Unreadable || visit(e) })
}

// WalkAll is Walk, and also visits an entry for each thing that it leaves out, other than .git.
func (p Path) WalkAll(ctx context.Context, visit func(Entry) bool) error {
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
		visit(Entry{Name: p.Name, Rel: info.Name(), Type: info.Mode().Type()})
		return nil
	}
	top := p.abs
	if p.Inside {
		top = p.workspace
	}
	const mostAtOnce = 256 // folders; the number grows to this, so that a short walk lists few in vain
	waiting := []folder{{Entry: Entry{Name: p.Name}, rules: gitrepo.RulesAbove(top, p.abs)}}
	for size := 1; len(waiting) > 0 && ctx.Err() == nil; size = min(2*size, mostAtOnce) {
		batch := waiting[:min(size, len(waiting))]
		waiting = waiting[len(batch):]
		for i, found := range parallel.Map(batch, func(at folder) listing { return p.list(root, start, at) }) {
			if at := batch[i].Entry; found.err != nil && at.Rel == "" {
				return found.err
			} else if found.err != nil {
				at.Unreadable = true
				found.entries = append(found.entries, at)
			}
			for _, entry := range found.entries {
				if ctx.Err() != nil || !visit(entry) {
					return ctx.Err()
				}
			}
			waiting = append(waiting, found.folders...)
		}
	}
	return ctx.Err()
}

// list lists a folder below p, which is start in root.
func (p Path) list(root *os.Root, start string, at folder) (found listing) {
	abs := filepath.Join(p.abs, at.Rel)
	children, err := readFolder(root, filepath.Join(start, at.Rel), abs)
	has := func(name string) bool {
		return slices.ContainsFunc(children, func(child fs.DirEntry) bool { return child.Name() == name })
	}
	if isRepository := has(".git"); isRepository || has(".gitignore") {
		at.rules, at.onlyTracked = at.rules.Enter(abs), at.onlyTracked && !isRepository
	}
	found = listing{entries: make([]Entry, 0, len(children)), err: err}
	absPrefix, namePrefix, relPrefix := asPrefix(filepath.ToSlash(abs)), asPrefix(at.Name), asPrefix(at.Rel)
	for _, child := range children {
		base := child.Name()
		if base == ".git" || strings.HasPrefix(base, TempFilePrefix) {
			continue
		}
		path, name := absPrefix+base, namePrefix+base
		fits := at.onlyTracked || at.rules.Ignores(path, child.IsDir())
		entry := Entry{Name: name, Rel: name[len(namePrefix)-len(relPrefix):], Type: child.Type(), Ignored: fits && !at.rules.Tracks(path)}
		if found.entries = append(found.entries, entry); child.IsDir() && !entry.Ignored {
			found.folders = append(found.folders, folder{entry, at.rules, fits})
		}
	}
	return found
}

// asPrefix returns what goes before the names in a folder.
func asPrefix(folder string) string {
	if folder == "" || folder == "." {
		return ""
	}
	return strings.TrimSuffix(folder, "/") + "/"
}

// readFolder opens a folder by its absolute path and checks it against root, since a listing through a Root costs a system
// call for each entry.
func readFolder(root *os.Root, name, abs string) ([]fs.DirEntry, error) {
	meant, err := root.Stat(name)
	if err != nil {
		return nil, err
	} else if !meant.IsDir() {
		return nil, errMoved
	}
	dir, err := os.OpenFile(abs, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	if opened, _ := dir.Stat(); !os.SameFile(meant, opened) { // nil is the same as no file
		return nil, errMoved
	}
	children, err := dir.ReadDir(-1)
	slices.SortFunc(children, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return children, err
}

// Opener opens the plain files that a walk of a folder has found. It is safe for concurrent use.
type Opener struct {
	root  *os.Root
	start string
}

// Opener returns an opener for the entries of p's walk. The caller closes it.
func (p Path) Opener() (Opener, error) {
	root, start, err := p.root()
	return Opener{root, start}, err
}

// Close releases the folder.
func (o Opener) Close() error { return o.root.Close() }

// Each opens entries that lie in one folder in turn, and closes each after use. file is nil if one cannot be opened.
func (o Opener) Each(entries []Entry, use func(entry Entry, file *os.File)) {
	dir, err := o.root.OpenRoot(filepath.Join(o.start, filepath.Dir(entries[0].Rel)))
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
