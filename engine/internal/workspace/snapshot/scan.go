package snapshot

import (
	"context"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"agent/reins/engine/internal/workspace/pack"
	"agent/reins/tools/ignore"
)

// Scanner takes snapshots of one workspace.
type Scanner struct {
	Root   string // absolute, with no links in it
	Git    string // the git folder, if it lies outside Root
	Skip   string // a folder that is not the user's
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
}

// scan is one walk through the folders.
type scan struct {
	*Scanner
	Options
	began     time.Time
	entries   atomic.Int64         // as it now stands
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
	if last != nil {
		s.entries.Store(int64(last.roots.total.entries))
	}
	last.eachGap(func(_ string, e *entry) bool {
		s.uncovered[e.identity()] = e.gap
		return true
	})
	return s
}

// top is the visit to a folder that holds the roots.
func (s *scan) top(last *Snapshot) *visit {
	top := &visit{old: &entry{listing: last.top()}, entries: last.top().all()}
	roots := map[string]string{".": s.Root}
	names := []string{"."}
	if name := filepath.ToSlash(s.Git); name != "" {
		names, roots[name] = append(names, name), s.Git
	}
	for i, name := range names {
		old := last.top().find(name)
		root := &visit{path: roots[name], index: i, old: old, self: entry{name: name}, inGit: name != "."}
		root.rules = sync.OnceValue(func() ignore.Rules { return ignore.Above(s.Root, s.Root) })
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

// nextLevel starts again on each optional folder that has proved too large, and goes no deeper in it.
func (s *scan) nextLevel(level []*visit) (next []*visit) {
	for _, v := range level {
		switch a := v.allowance; {
		case a == nil || !a.isSpent(s.Limits):
			next = append(next, v.children...)
		case a.top.allowance != nil:
			s.entries.Add(-a.admitted.Load())
			a.top.restartClosed(largeOptional)
			next = append(next, a.top)
		}
	}
	return next
}

// worker is the memory that one goroutine uses again and again.
type worker struct {
	buffer []byte
}

func (w *worker) room(size int) []byte {
	w.buffer = slices.Grow(w.buffer[:0], size)
	return w.buffer[:size]
}

// mostWorkers is where more stop helping: they wait on the kernel's locks.
const mostWorkers = 8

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
	for range min(count, runtime.GOMAXPROCS(0), mostWorkers) - 1 {
		others.Go(work)
	}
	work()
	others.Wait()
}

// isRacy reports whether a path changed so lately that the next change could leave it with the same times.
func (s *scan) isRacy(now stat) bool {
	tick := 20 * time.Millisecond
	if now.ctime%int64(time.Second) == 0 { // the file system keeps whole seconds, or even pairs of them
		tick = 2 * time.Second
	}
	return now.ctime > s.began.Add(-tick).UnixNano()
}
