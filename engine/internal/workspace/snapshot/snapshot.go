// Package snapshot records what some folders hold, with a copy of each file in a pack, and compares two such records. Start
// at [Scanner.Scan] and [Scanner.Diff].
//
// A snapshot is an immutable tree. It shares each unchanged folder with the snapshot before it, so comparing the two, or
// saving the new one, costs only what has changed.
package snapshot

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"agent/reins/engine/internal/workspace/pack"
)

// Snapshot is some folders at one moment. A nil Snapshot is empty.
type Snapshot struct {
	roots *listing // each is named "." if it is the workspace, and else by its absolute path
}

// listing is what one folder holds.
type listing struct {
	entries []entry   // by name
	hash    pack.Hash // of its encoding; zero until it is saved
	total   total
}

// total is the size of all that lies below a folder, less git's objects.
type total struct {
	entries int
	bytes   int64 // of the files that have a copy
	gaps    int
}

// entry is one name in a folder.
type entry struct {
	name string
	stat
	hash     pack.Hash // of a file's content or a link's target, unless gap is set
	listing  *listing  // a folder's
	gap      Reason
	racy     bool // it may change again with no change to its stat, so the next scan reads it again
	optional bool // it is a folder that is covered only while it is small
}

// stat is what the system says of a path without opening it.
type stat struct {
	size         int64
	mtime, ctime int64 // in nanoseconds
	inode        uint64
	device       uint32
	mode         fs.FileMode
}

// hardLinked is set in the mode of a file that has several hard links. It reuses a bit that no scan sets.
const hardLinked = fs.ModeTemporary

const permissions = fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky

// identity is used in place of the content's hash for a file with no copy. A rename or a chmod does not change it.
func (s stat) identity() pack.Hash {
	fields, _ := binary.Append(nil, binary.LittleEndian, []int64{s.size, s.mtime, int64(s.inode), int64(s.mode.Type())}) // the type is fixed in size
	return sha256.Sum256(fields)
}

func (l *listing) all() []entry {
	if l == nil {
		return nil
	}
	return l.entries
}

func (l *listing) find(name string) *entry {
	if i, found := slices.BinarySearchFunc(l.all(), name, func(e entry, name string) int { return strings.Compare(e.name, name) }); found {
		return &l.entries[i]
	}
	return nil
}

// below is nil unless the entry is a folder.
func (e *entry) below() *listing {
	if e == nil {
		return nil
	}
	return e.listing
}

func (s *Snapshot) top() *listing {
	if s == nil {
		return nil
	}
	return s.roots
}

// find returns the entry for a path, given as in a journal.Change, or nil.
func (s *Snapshot) find(name string) *entry {
	found := s.top().find(".")
	if filepath.IsAbs(name) {
		found = nil
		for i, root := range s.top().all() {
			if rest, holds := strings.CutPrefix(name+"/", root.name+"/"); holds {
				found, name = &s.roots.entries[i], path.Clean(rest)
			}
		}
	}
	if name != "." {
		for part := range strings.SplitSeq(name, "/") {
			found = found.below().find(part)
		}
	}
	return found
}

// join is path.Join for a clean folder and one name.
func join(folder, name string) string {
	if folder == "." || folder == "" {
		return name
	}
	return folder + "/" + name
}

func totalOf(entries []entry, objects bool) (sum total) {
	for i := range entries {
		e := &entries[i]
		switch {
		case e.gap != covered:
			sum.gaps++
		case e.listing == nil:
			sum.bytes += e.size
		}
		if sum.entries++; e.listing != nil {
			sum = total{sum.entries + e.listing.total.entries, sum.bytes + e.listing.total.bytes, sum.gaps + e.listing.total.gaps}
		}
	}
	if objects {
		return total{gaps: sum.gaps}
	}
	return sum
}

// Contents calls visit with the hash of everything in the pack that a saved snapshot needs.
func (s *Snapshot) Contents(visit func(pack.Hash)) {
	var walk func(*listing)
	walk = func(l *listing) {
		visit(l.hash)
		for i := range l.entries {
			if e := &l.entries[i]; e.listing != nil {
				walk(e.listing)
			} else {
				visit(e.hash)
			}
		}
	}
	if s != nil {
		walk(s.roots)
	}
}

// Limits bounds what a snapshot covers.
type Limits struct {
	File    int64 // bytes of one file
	Bytes   int64 // of all files; the smallest are copied first
	Entries int   // files and folders; the shallowest are listed first

	// A folder that can probably be made again, such as one that git ignores, is covered only in part.
	OptionalEntries int   // past these, it is not listed
	OptionalBytes   int64 // past these, its largest files are not copied
}

// DefaultLimits are the ones that docs/recovery.md states.
var DefaultLimits = Limits{File: 512 << 20, Bytes: 4 << 30, Entries: 250_000, OptionalEntries: 1000, OptionalBytes: 256 << 20}

// Reason is why a file has no copy, or why a folder's new names are not listed. Its values are stored.
type Reason uint8

const (
	covered Reason = iota
	tooLarge
	tooManyBytes
	tooManyEntries
	largeOptional
	unreadable
	special
	changing
	noRoom
)

func (r Reason) String() string {
	return [...]string{
		covered:        "",
		tooLarge:       fmt.Sprintf("over %d MB", DefaultLimits.File>>20),
		tooManyBytes:   fmt.Sprintf("past the limit of %d GB", DefaultLimits.Bytes>>30),
		tooManyEntries: fmt.Sprintf("past the limit of %d,000 files", DefaultLimits.Entries/1000),
		largeOptional:  "large, and ignored, hidden or mounted",
		unreadable:     "cannot be read",
		special:        "a socket, pipe or device",
		changing:       "it changed while it was copied",
		noRoom:         "no room for a copy",
	}[min(r, noRoom)]
}

// Gap is a file or a folder that a snapshot does not cover.
type Gap struct {
	Path string // a folder's ends in a slash
	Why  string
}

// Gaps returns the first few gaps, the shallowest first, and the number of them all.
func (s *Snapshot) Gaps(most int) (gaps []Gap, count int) {
	s.eachGap(func(path string, e *entry) bool {
		if e.listing != nil {
			path += "/"
		}
		gaps = append(gaps, Gap{path, e.gap.String()})
		return len(gaps) < most
	})
	if s != nil {
		count = s.roots.total.gaps
	}
	return gaps, count
}

func (s *Snapshot) eachGap(visit func(path string, e *entry) (more bool)) {
	type folder struct {
		path string
		*listing
	}
	for waiting := []folder{{"", s.top()}}; len(waiting) > 0; waiting = waiting[1:] {
		at := waiting[0]
		for i := range at.all() {
			e := &at.entries[i]
			if e.gap != covered && !visit(join(at.path, e.name), e) {
				return
			}
			if e.listing != nil && e.listing.total.gaps > 0 {
				waiting = append(waiting, folder{join(at.path, e.name), e.listing})
			}
		}
	}
}

// FolderIdentity names a folder in a way that renaming does not change. It is "" where the system does not say when it was made.
func FolderIdentity(path string) string {
	now, err := lstat(path)
	if born := BirthTime(path); err == nil && !born.IsZero() {
		return fmt.Sprintf("%x-%x", now.inode, born.UnixNano())
	}
	return ""
}
