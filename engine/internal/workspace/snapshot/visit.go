package snapshot

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"agent/reins/engine/internal/workspace/pack"
	"agent/reins/tools"
	"agent/reins/tools/gitrepo"
)

// visit is the state of one folder during a scan.
type visit struct {
	path  string
	index int                        // of its entry in the parent's
	self  entry                      // with no listing yet
	old   *entry                     // in the last snapshot; nil unless it was a folder there
	rules func() gitrepo.IgnoreRules // the rules that it inherits

	gone      bool
	closed    bool // only the names that the last snapshot had are looked at
	inGit     bool
	inObjects bool
	budget    *budget // of the optional folder that it is, or lies in

	entries  []entry // the last snapshot's own slice, until one differs
	own      bool
	unread   []int // the entries whose content is yet to be read
	children []*visit
}

// budget counts what an optional folder holds, against the limits for such folders.
type budget struct {
	top              *visit
	entries, counted atomic.Int64
	bytes            atomic.Int64 // of the files that have a copy
}

func (b *budget) isExceeded(limits Limits) bool {
	return b.entries.Load() > int64(limits.OptionalEntries)
}

func (v *visit) restartClosed(why Reason) {
	v.self.gap, v.closed, v.budget = why, true, nil
	v.entries, v.own, v.unread, v.children = nil, false, nil, nil
}

// list finds a folder's entries, and the visits to its own folders.
func (s *scan) list(v *visit, w *worker) {
	known := v.old.below().all()
	unchanged := v.old != nil && v.old.stat == v.self.stat && !v.old.racy && v.old.gap == covered
	v.entries, v.self.racy = known, s.isRacy(v.self.stat) || v.closed && v.self.gap == covered
	switch {
	case v.gone:
		v.entries, v.own = nil, true
		return
	case v.budget != nil && v.budget.isExceeded(s.Limits), v.closed && len(known) == 0:
		return
	case unchanged && v.inObjects && len(v.self.name) == 2 && v.old.listing.total.gaps == 0: // an object is never written to
		return
	}
	folder, err := open(v.path)
	if err != nil {
		v.failed(err)
		return
	}
	defer folder.close()
	var names []string
	if relist := !unchanged && !v.closed; relist {
		if names, err = s.namesIn(v, folder, w); err != nil {
			v.failed(err)
			return
		}
	}
	if names == nil {
		names = make([]string, len(known))
		for i := range known {
			names[i] = known[i].name
		}
	}
	if err := s.describe(v, folder, names); err != nil {
		v.failed(err)
	}
	s.count(v, len(v.entries)-len(known))
}

// failed handles a folder that cannot be read, by assuming that it holds what it did in the last snapshot.
func (v *visit) failed(err error) {
	v.entries, v.own, v.unread, v.children, v.self.racy = v.old.below().all(), false, nil, nil, true
	if isAbsent(err) { // it has gone since its parent was listed
		v.entries, v.own = nil, true
	} else {
		v.self.gap = unreadable
	}
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ELOOP)
}

// namesIn returns a folder's names, sorted. If there are too many, it returns nil and the folder is not covered.
func (s *scan) namesIn(v *visit, folder handle, w *worker) ([]string, error) {
	most := s.Limits.Entries
	if v.budget != nil {
		most = s.Limits.OptionalEntries
	}
	names, err := folder.names(most, w.bytes(32<<10))
	switch {
	case err != nil:
		return nil, err
	case len(names) > most && v.budget != nil:
		v.budget.entries.Add(int64(len(names)))
		return nil, nil
	case len(names) > most, s.isFull() && !v.inObjects && v.path != s.Root && (v.old == nil || v.old.gap != covered):
		v.self.gap, v.closed = tooManyEntries, true
		return nil, nil
	}
	var skipped []string
	for _, path := range []string{s.Skip, s.Root, s.Git} { // an added folder may hold the other roots
		if filepath.Dir(path) == v.path {
			skipped = append(skipped, filepath.Base(path))
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		return slices.Contains(skipped, name) || strings.HasPrefix(name, tools.TempFilePrefix) || v.inGit && isTransient(name)
	})
	slices.Sort(names)
	return append([]string{}, names...), nil
}

func (s *scan) isFull() bool {
	most := s.Limits.Entries
	if s.Watching {
		most += most / 5
	}
	return s.entries.Load() >= int64(most)
}

// describe stats each name, and keeps the last snapshot's entry for each that is as it was.
func (s *scan) describe(v *visit, folder handle, names []string) error {
	known, count := v.old.below().all(), 0
	var rules func() gitrepo.IgnoreRules
	for _, name := range names {
		now, err := folder.statOf(name)
		if isAbsent(err) {
			continue
		} else if err != nil {
			return err
		}
		for len(known) > 0 && known[0].name < name {
			known = known[1:]
		}
		var old *entry
		if len(known) > 0 && known[0].name == name {
			old = &known[0]
		}
		if v.inObjects && isObject(name, now) {
			now = asObject(now)
		}
		switch {
		case now.mode.IsDir():
			if rules == nil {
				rules = sync.OnceValue(func() gitrepo.IgnoreRules { return v.rules().Enter(v.path) })
			}
			child := s.enter(v, entry{name: name, stat: now}, old, rules)
			child.index, v.children = count, append(v.children, child)
			if child.old == nil {
				old = &child.self
			}
			v.put(count, old, len(names))
		case s.isUpToDate(old, now):
			v.put(count, old, len(names))
		default:
			v.put(count, &entry{name: name, stat: now, racy: true}, len(names))
			v.unread = append(v.unread, count)
		}
		count++
	}
	if count != len(v.entries) {
		v.ownEntries(count, count)
	}
	return nil
}

func (s *scan) isUpToDate(old *entry, now stat) bool {
	return old != nil && old.stat == now && !old.racy && (old.gap == covered || !s.Retry)
}

// put sets entry i. The last snapshot's slice is shared until an entry differs.
func (v *visit) put(i int, e *entry, room int) {
	if v.own || i >= len(v.entries) || &v.entries[i] != e {
		v.ownEntries(i, room)
		v.entries = append(v.entries, *e)
	}
}

// ownEntries copies the first count entries, so that they can be changed without altering the last snapshot.
func (v *visit) ownEntries(count, room int) {
	if !v.own {
		v.entries, v.own = append(make([]entry, 0, room), v.entries[:count]...), true
	}
}

// enter returns the visit to a subfolder, and decides how far it is covered. It reuses the last snapshot's decision unless
// the folder is new or has changed.
func (s *scan) enter(parent *visit, self entry, old *entry, rules func() gitrepo.IgnoreRules) *visit {
	v := &visit{
		path: parent.path + string(filepath.Separator) + self.name, self: self, rules: rules, closed: parent.closed, budget: parent.budget,
		inGit: parent.inGit || self.name == ".git", inObjects: parent.inObjects || parent.inGit && self.name == "objects",
	}
	if filepath.Dir(parent.path) == parent.path {
		v.path = parent.path + self.name
	}
	if old.below() != nil {
		v.old = old
	}
	unchangedFolder := v.old != nil && !s.Retry && v.old.stat == self.stat
	switch {
	case v.closed:
	case unchangedFolder && (old.gap == largeOptional || old.gap == tooManyEntries):
		v.self.gap, v.closed = old.gap, true
	case v.old == nil && len(s.uncovered) > 0 && s.uncovered[self.identity()] != covered:
		v.self.gap, v.closed = s.uncovered[self.identity()], true
	case v.budget != nil:
	case unchangedFolder && old.optional, !unchangedFolder && s.isOptional(parent, v):
		v.self.optional, v.budget = true, &budget{top: v}
	}
	return v
}

// isOptional reports whether a folder can probably be made again, or is not what the user is working on.
func (s *scan) isOptional(parent, v *visit) bool {
	name := v.self.name
	if v.inGit {
		return false
	}
	return isCache(name) || name == "node_modules" || v.self.device != parent.self.device ||
		parent.path == s.Home && (strings.HasPrefix(name, ".") || name == "Library" || name == "AppData") ||
		v.rules().Ignores(filepath.ToSlash(v.path), true)
}

func (s *scan) count(v *visit, counted int) {
	if v.inObjects {
		return
	}
	s.entries.Add(int64(counted))
	if b := v.budget; b != nil {
		b.counted.Add(int64(counted))
		b.entries.Add(int64(len(v.entries)))
		for i := range v.entries {
			if e := &v.entries[i]; e.hash != (pack.Hash{}) {
				b.bytes.Add(e.size)
			}
		}
	}
}

// finish returns the folder's listing: the last snapshot's own, if nothing below it differs.
func (v *visit) finish() *listing {
	for _, child := range v.children {
		if child.self.listing = child.finish(); child.self != v.entries[child.index] {
			v.ownEntries(len(v.entries), len(v.entries))
			v.entries[child.index] = child.self
		}
	}
	old := v.old.below()
	if !v.own && old != nil {
		return old
	}
	l := &listing{entries: v.entries, total: totalOf(v.entries, v.inObjects)}
	if old != nil && slices.EqualFunc(old.entries, l.entries, sameExceptRacy) { // it need not be saved again
		l.hash = old.hash
	}
	return l
}

// sameExceptRacy reports whether an entry differs, if at all, only in being racy no more.
func sameExceptRacy(old, now entry) bool {
	if old.listing != nil && now.listing != nil && old.listing.hash == now.listing.hash && old.listing.hash != (pack.Hash{}) {
		now.listing = old.listing
	}
	now.racy = now.racy || old.racy
	return old == now
}
