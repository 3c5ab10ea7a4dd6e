package snapshot

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"agent/reins/engine/internal/workspace/pack"
	"agent/reins/store/journal"
	"agent/reins/tools/gitrepo"
)

// Difference is a path that two snapshots do not agree on.
type Difference struct {
	journal.Change
	At      time.Time // when it last changed or moved; zero if that is not known, as for what was removed
	Arrived bool      // it is another file than the path had, and was nowhere else in the first snapshot
}

// Diff compares two snapshots. Each folder comes before what is in it.
func (sc *Scanner) Diff(before, after *Snapshot) []Difference {
	d := differ{Scanner: sc, left: map[uint64]*entry{}}
	for i := range after.roots.entries {
		now := &after.roots.entries[i]
		if old := before.top().find(now.name); old != nil { // a root that has come or gone tells of no change
			d.entry(now.name, old.nilIfGone(), now.nilIfGone(), false)
		}
	}
	d.followMoves()
	return d.found
}

func (e *entry) nilIfGone() *entry {
	if e.ctime == 0 {
		return nil
	}
	return e
}

type differ struct {
	*Scanner
	found []Difference
	sides [][2]*entry       // of each, before and after
	left  map[uint64]*entry // what has left its path, by inode
}

// entry compares one path. old or now is nil if the path is missing on that side. onlyKnown is set below a gap, where a name
// that is new to the snapshot may not be new to its folder.
func (d *differ) entry(name string, old, now *entry, onlyKnown bool) {
	if old != nil && (now == nil || old.inode != now.inode) {
		d.left[old.inode] = old
	}
	if change, differs := d.compare(name, old, now); differs {
		d.found, d.sides = append(d.found, Difference{Change: change}), append(d.sides, [2]*entry{old, now})
	}
	before, after := old.below(), now.below()
	if before == after || before != nil && after != nil && before.hash == after.hash && before.hash != (pack.Hash{}) {
		return
	}
	d.listing(name, before.all(), after.all(), before != nil && (onlyKnown || old.gap != covered))
}

// followMoves sets the time of each difference. Both ends of a move get the same time, and a file in a moved folder gets the
// folder's.
func (d *differ) followMoves() {
	movedAt, folders := map[*entry]time.Time{}, map[string]time.Time{}
	for i := range d.found {
		found, old, now := &d.found[i], d.sides[i][0], d.sides[i][1]
		if now == nil || now.isObject() {
			continue
		}
		source := d.left[now.inode]
		found.At, found.Arrived = time.Unix(0, now.ctime), source == nil && (old == nil || old.inode != now.inode)
		if source != nil && source.identity() == now.identity() {
			if at := folders[path.Dir(found.Path)]; at.After(found.At) {
				found.At = at
			}
			movedAt[source], folders[found.Path] = found.At, found.At
		}
	}
	for i, sides := range d.sides {
		if sides[1] == nil {
			d.found[i].At = movedAt[sides[0]]
		}
	}
}

func (d *differ) listing(folder string, olds, nows []entry, onlyKnown bool) {
	for len(olds)+len(nows) > 0 {
		switch {
		case len(nows) == 0 || len(olds) > 0 && olds[0].name < nows[0].name:
			d.entry(join(folder, olds[0].name), &olds[0], nil, false)
			olds = olds[1:]
		case len(olds) == 0 || nows[0].name < olds[0].name:
			if !onlyKnown {
				d.entry(join(folder, nows[0].name), nil, &nows[0], false)
			}
			nows = nows[1:]
		default:
			if olds[0] != nows[0] {
				d.entry(join(folder, olds[0].name), &olds[0], &nows[0], onlyKnown)
			}
			olds, nows = olds[1:], nows[1:]
		}
	}
}

// compare describes the change to a path itself, and not to what lies below it.
func (sc *Scanner) compare(name string, old, now *entry) (change journal.Change, differs bool) {
	if old != nil && now != nil && old.mode == now.mode {
		if old.gap == covered && now.gap == covered && old.hash == now.hash || (old.gap != covered || now.gap != covered) && old.identity() == now.identity() {
			return change, false
		}
	}
	change = sc.Change(name, sc.file(name, old), sc.file(name, now))
	return change, !change.Before.Same(change.After)
}

// Change describes a change to a path, with whether it is a by-product.
func (sc *Scanner) Change(name string, before, after journal.File) journal.Change {
	gitFolder, _ := sc.InGit(name)
	change := journal.Change{Path: name, Before: before, After: after, Git: gitFolder != ""}
	change.ByProduct = change.Git || InCache(name)
	if after.Staged != "" {
		change.Reflog = sc.Reflog(name)
	}
	return change
}

// InCache reports whether a path is, or lies in, something that tools make for themselves.
func InCache(name string) bool { return slices.ContainsFunc(strings.Split(name, "/"), isCache) }

// isCache reports whether a name is that of a file or folder that tools make for themselves as they run.
func isCache(name string) bool {
	switch name {
	case "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".tox", ".nox", ".ipynb_checkpoints", ".coverage",
		".cache", ".eslintcache", ".stylelintcache", ".parcel-cache", ".turbo", ".nyc_output", ".sass-cache", ".gradle", ".DS_Store":
		return true
	}
	return strings.HasSuffix(name, ".pyc") || strings.HasSuffix(name, ".tsbuildinfo")
}

// file converts an entry, which is nil for a missing path.
func (sc *Scanner) file(name string, e *entry) (file journal.File) {
	if e == nil {
		return file
	}
	file = journal.File{Kind: journal.Special, Mode: e.mode & permissions, Size: e.size, Hash: e.hash.String(), Uncopied: e.gap.String()}
	switch e.mode.Type() {
	case 0:
		file.Kind = journal.Regular
	case fs.ModeSymlink:
		file.Kind, file.Mode = journal.Link, 0
	case fs.ModeDir:
		file.Kind, file.Size, file.Hash = journal.Folder, 0, ""
	}
	if e.gap != covered {
		file.Hash = e.identity().String()
	}
	if e.mode&hardLinked != 0 {
		file.Inode = e.inode
	}
	if _, rest := sc.InGit(name); path.Base(rest) == "index" && file.Kind == journal.Regular && e.gap == covered {
		index, _ := sc.Copies.Read(e.hash) // with no copy, its bytes are compared
		file.Staged = gitrepo.HashStaged(index)
	}
	return file
}

// Abs is where the system finds a path that a journal.Change names.
func (sc *Scanner) Abs(name string) string {
	if filepath.IsAbs(name) {
		return filepath.FromSlash(name)
	}
	return filepath.Join(sc.Root, name)
}
