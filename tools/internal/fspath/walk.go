package fspath

import (
	"context"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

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

	parent *place
}

// folder is a folder that waits to be listed, with the ignore rules that it inherits.
type folder struct {
	Entry
	place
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
	info, err := p.Stat()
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
	waiting := []folder{{Entry: Entry{Name: p.Name}, place: place{p.abs, info}, rules: gitrepo.RulesAbove(top, p.abs)}}
	for size := 1; len(waiting) > 0 && ctx.Err() == nil; size = min(2*size, mostAtOnce) {
		batch := waiting[:min(size, len(waiting))]
		waiting = waiting[len(batch):]
		for i, found := range parallel.Map(batch, list) {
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

func list(at folder) (found listing) {
	children, err := at.read()
	has := func(name string) bool {
		return slices.ContainsFunc(children, func(child fs.DirEntry) bool { return child.Name() == name })
	}
	if isRepository := has(".git"); isRepository || has(".gitignore") {
		at.rules, at.onlyTracked = at.rules.Enter(at.abs), at.onlyTracked && !isRepository
	}
	found = listing{entries: make([]Entry, 0, len(children)), err: err}
	absPrefix, namePrefix, relPrefix := asPrefix(filepath.ToSlash(at.abs)), asPrefix(at.Name), asPrefix(at.Rel)
	for _, child := range children {
		base := child.Name()
		if base == ".git" || strings.HasPrefix(base, TempFilePrefix) {
			continue
		}
		path, name := absPrefix+base, namePrefix+base
		fits := at.onlyTracked || at.rules.Ignores(path, child.IsDir())
		entry := Entry{Name: name, Rel: name[len(namePrefix)-len(relPrefix):], Type: child.Type(), Ignored: fits && !at.rules.Tracks(path), parent: &at.place}
		if found.entries = append(found.entries, entry); child.IsDir() && !entry.Ignored {
			found.folders = append(found.folders, folder{entry, place{abs: filepath.FromSlash(path)}, at.rules, fits})
		}
	}
	identify(found.folders, at.place)
	return found
}

// identify learns which folders the names in a parent stand for. One that it cannot learn will count as unreadable.
func identify(folders []folder, parent place) {
	if len(folders) == 0 {
		return
	}
	dir, err := parent.openRoot()
	if err != nil {
		return
	}
	defer dir.Close()
	for i := range folders {
		folders[i].info, _ = dir.Lstat(filepath.Base(folders[i].abs))
	}
}

// asPrefix returns what goes before the names in a folder.
func asPrefix(folder string) string {
	if folder == "" || folder == "." {
		return ""
	}
	return strings.TrimSuffix(folder, "/") + "/"
}
