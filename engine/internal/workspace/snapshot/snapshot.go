// Package snapshot lists what some folders hold, with a copy of each file in a pack, and compares two such lists.
//
// A snapshot is a tree that never changes. A scan shares with the last one each folder in which nothing differs, so
// comparing them, or saving the new one, costs only what has changed.
package snapshot

import (
	"crypto/sha256"
	"encoding/binary"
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

// linked is in the mode of a file that has several names. It takes the place of a bit that no scan sets.
const linked = fs.ModeTemporary

const permissions = fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky

// identity stands for the content of what has no copy. It stays the same through a rename or a change of mode.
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

// find takes a path as a journal.Change has it.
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
