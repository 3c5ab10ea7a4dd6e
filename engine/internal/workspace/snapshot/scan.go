package snapshot

import (
	"context"
	"io/fs"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"agent/reins/engine/internal/workspace/pack"
	"agent/reins/store/journal"
	"agent/reins/tools/gitrepo"
)

// Scanner takes snapshots of one workspace.
type Scanner struct {
	Root   string // absolute, with no links in it
	Git    string // the git folder, if it lies outside Root
	Skip   string // reins' own data folder, which is left out
	Home   string // the user's, whose hidden folders are programs' own
	Copies *pack.Pack
	Limits Limits
}

// Options says how one scan may go about its work.
type Options struct {
	Room int64 // bytes that it may add to the pack

	// Retry has it try again to cover what the last one did not, even where nothing seems to have changed.
	Retry bool

	// Watching says that what it finds will count as a call's change, so it may go a little past the limits.
	Watching bool

	// Added is further folders to cover, each absolute, with no links in it, and outside Root.
	Added []string
}

// scan is one walk through the folders.
type scan struct {
	*Scanner
	Options
	began     time.Time
	entries   atomic.Int64         // the number of entries so far
	roomLeft  atomic.Int64         // what remains of Room
	uncovered map[pack.Hash]Reason // the last snapshot's gaps, by identity, so that one that has moved stays a gap
}

// Scan takes a snapshot. It reads only the files whose stat is not as in the last one, which may be nil.
// It fails only if ctx ends: what cannot be covered is a gap.
func (sc *Scanner) Scan(ctx context.Context, last *Snapshot, options Options) (*Snapshot, error) {
	s := sc.begin(last, options)
	top := s.top(last)
	for level := top.children; len(level) > 0 && ctx.Err() == nil; level = s.nextLevel(level) {
		inParallel(ctx, len(level), func(w *worker, i int) { s.list(level[i], w) })
	}
	if ctx.Err() == nil {
		s.readAll(ctx, top, last)
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return &Snapshot{top.finish()}, nil
}

func (sc *Scanner) begin(last *Snapshot, options Options) *scan {
	s := &scan{Scanner: sc, Options: options, began: time.Now(), uncovered: map[pack.Hash]Reason{}}
	s.roomLeft.Store(options.Room)
	if last != nil {
		s.entries.Store(int64(last.roots.total.entries))
	}
	last.eachGap(func(_ string, e *entry) bool {
		s.uncovered[e.identity()] = e.gap
		return true
	})
	return s
}

// top returns a visit to an imaginary folder whose entries are the roots.
func (s *scan) top(last *Snapshot) *visit {
	top := &visit{old: &entry{listing: last.top()}, entries: last.top().all()}
	roots := map[string]string{".": s.Root}
	for _, folder := range append([]string{s.Git}, s.Added...) {
		if folder != "" {
			roots[filepath.ToSlash(folder)] = folder
		}
	}
	names := slices.Sorted(maps.Keys(roots))
	for i, name := range names {
		old := last.top().find(name)
		root := &visit{path: roots[name], index: i, old: old, self: entry{name: name}, inGit: roots[name] == s.Git}
		root.rules = sync.OnceValue(func() gitrepo.IgnoreRules {
			if root.inGit {
				return gitrepo.RulesAbove(s.Root, s.Root)
			}
			return gitrepo.RulesAbove(root.path, root.path)
		})
		var err error
		if root.self.stat, err = lstat(root.path); err != nil || !root.self.mode.IsDir() { // it counts as empty
			root.self.stat, root.gone = stat{mode: fs.ModeDir}, true
		}
		top.children = append(top.children, root)
	}
	if len(top.entries) != len(names) {
		top.entries, top.own = make([]entry, len(names)), true
	}
	return top
}

// nextLevel returns the folders to list next. An optional folder that has proved too large is listed again as closed, and
// its subfolders are dropped.
func (s *scan) nextLevel(level []*visit) (next []*visit) {
	for _, v := range level {
		switch b := v.budget; {
		case b == nil || !b.isExceeded(s.Limits):
			next = append(next, v.children...)
		case b.top.budget != nil:
			s.entries.Add(-b.counted.Load())
			b.top.restartClosed(largeOptional)
			next = append(next, b.top)
		}
	}
	return next
}

// worker holds a buffer that one goroutine reuses.
type worker struct {
	buffer []byte
}

func (w *worker) bytes(size int) []byte {
	w.buffer = slices.Grow(w.buffer[:0], size)
	return w.buffer[:size]
}

// maxWorkers is the point at which more goroutines only wait on the kernel's locks.
const maxWorkers = 8

// inParallel does jobs 0 to count-1, in about that order, unless ctx ends first.
func inParallel(ctx context.Context, count int, do func(w *worker, job int)) {
	var next atomic.Int64
	work := func() {
		var w worker
		for job := int(next.Add(1)) - 1; job < count && ctx.Err() == nil; job = int(next.Add(1)) - 1 {
			do(&w, job)
		}
	}
	var others sync.WaitGroup
	for range min(count, runtime.GOMAXPROCS(0), maxWorkers) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
}

// isRacy reports whether a path changed so recently that another change could leave its times the same.
func (s *scan) isRacy(now stat) bool {
	tick := 20 * time.Millisecond
	if now.ctime%int64(time.Second) == 0 { // the file system keeps whole seconds, or even pairs of them
		tick = 2 * time.Second
	}
	return now.ctime > s.began.Add(-tick).UnixNano()
}

// Prober looks at single paths, whether or not a snapshot would cover them. It follows no link, not even in a parent folder.
// It caches what it learns of parent folders, and is not safe for concurrent use.
type Prober struct {
	scan    *scan
	last    *Snapshot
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

// Prober returns a Prober that copies what it finds, up to room bytes. It does not read a file that is unchanged since last,
// which may be nil.
func (sc *Scanner) Prober(last *Snapshot, room int64) *Prober {
	return &Prober{scan: sc.begin(nil, Options{Room: room}), last: last, folders: map[string]bool{}}
}

// Probe returns what a path holds now. The path is given as in a journal.Change.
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
	case p.scan.isUpToDate(old, e.stat):
		e = old
	default:
		e.gap = p.scan.whyNotCopy(e.stat, old)
		p.scan.read(ctx, path, e, old, &p.worker)
	}
	return Found{p.scan.file(name, e), e.identity().String()}
}

// isFolder reports whether path is a folder that is reached through no link. A path that cannot be examined counts as one.
func (p *Prober) isFolder(path string) bool {
	is, known := p.folders[path]
	if !known {
		now, err := lstat(path)
		is = (now.mode.IsDir() || err != nil && !isAbsent(err)) && (path == p.scan.Root || path == filepath.Dir(path) || p.isFolder(filepath.Dir(path)))
		p.folders[path] = is
	}
	return is
}
