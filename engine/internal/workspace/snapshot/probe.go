package snapshot

import (
	"context"
	"path/filepath"
	"sync/atomic"

	"agent/reins/store/journal"
)

// Prober looks at single paths, whether or not a snapshot would cover them. It follows no link, not even on the way to one.
// It takes each folder on that way to stay as it first found it, and is not safe for concurrent use.
type Prober struct {
	scan    *scan
	last    *Snapshot
	room    atomic.Int64
	worker  worker
	folders map[string]bool
}

// Found is what a path holds now.
type Found struct {
	journal.File
	Identity string // the Hash that it would have if it had no copy
}

// Is reports whether the path holds a file. What is in a folder is not compared.
func (f Found) Is(file journal.File) bool {
	switch {
	case file.Kind == journal.Folder:
		f.Hash = file.Hash
	case file.Uncopied != "" && file.Hash == f.Identity:
		f.Hash = f.Identity
	}
	return f.Same(file)
}

// Prober returns one that copies what it finds, up to room bytes. It does not read a file that is as in last, which may be nil.
func (sc *Scanner) Prober(last *Snapshot, room int64) *Prober {
	p := &Prober{scan: sc.begin(nil, Options{}), last: last, folders: map[string]bool{}}
	p.room.Store(room)
	return p
}

// Probe takes a path as a journal.Change has it.
func (p *Prober) Probe(ctx context.Context, name string) Found {
	path := p.scan.Abs(name)
	now, err := lstat(path)
	if !p.isFolder(filepath.Dir(path)) || isAbsent(err) {
		return Found{}
	}
	e, old := &entry{stat: now}, p.last.find(name)
	if _, rest := p.scan.InGit(name); IsObjects(rest) && isObject(filepath.Base(path), now) {
		e.stat = asObject(now)
	}
	switch {
	case err != nil:
		e.gap = unreadable
	case now.mode.IsDir():
	case p.scan.isCurrent(old, e.stat):
		e = old
	default:
		e.gap = p.scan.whyNotCopy(e.stat, old)
		p.scan.read(ctx, path, e, old, &p.room, &p.worker)
	}
	return Found{p.scan.file(name, e), e.identity().String()}
}

// isFolder is false if a link leads to it. One that cannot be examined may be one.
func (p *Prober) isFolder(path string) bool {
	is, known := p.folders[path]
	if !known {
		now, err := lstat(path)
		is = (now.mode.IsDir() || err != nil && !isAbsent(err)) && (path == p.scan.Root || path == filepath.Dir(path) || p.isFolder(filepath.Dir(path)))
		p.folders[path] = is
	}
	return is
}
