package pages

import (
	"bytes"
	"cmp"
	"slices"
)

const (
	bucketFlag       = 0x01
	bucketHeaderSize = 16 // its root page, or 0 if its only page follows; then its sequence
)

// Entry is a key and its value, or a bucket.
type Entry struct {
	Path       []string // the buckets that hold it
	Key, Value []byte
	Bucket     bool
	Sequence   uint64 // a bucket's
	Stray      bool   // no bucket leads to its page, so Path says nothing
}

// walk is one pass over a tree of pages.
type walk struct {
	*File
	visit func(Entry)
	stray bool
	lost  [][]string
}

// Walk visits what can be read of the last commit, and returns the paths of the buckets that have lost something.
func (f *File) Walk(visit func(Entry)) (lost [][]string) {
	if len(f.heads) < 2 { // the last commit's head may be the one that is gone
		return [][]string{nil}
	}
	w := walk{File: f, visit: visit}
	w.follow(f.heads[0].root, nil)
	return w.lost
}

// Scavenge visits the pages that Walk did not reach: first what earlier commits held, newest first, and then the strays.
// A commit's root is known by the named bucket, whose sequence must count the commits.
func (f *File) Scavenge(counter string, visit func(Entry)) {
	var roots, leaves []uint64
	commits := map[uint64]uint64{}
	for id := range f.size / f.pageSize {
		if p := f.page(id); p.kind() == leafPage {
			leaves = append(leaves, id)
			if commit, isRoot := p.sequenceOf(counter); isRoot {
				roots, commits[id] = append(roots, id), commit
			}
		}
	}
	slices.SortFunc(roots, func(a, b uint64) int { return cmp.Compare(commits[b], commits[a]) })
	for _, head := range f.heads { // a large root has several pages, of which only one holds the counter
		roots = append(roots, head.root)
	}
	w := walk{File: f, visit: visit}
	for _, id := range roots {
		w.follow(id, nil)
	}
	w.stray = true
	for _, id := range leaves {
		w.follow(id, nil)
	}
}

func (w *walk) follow(id uint64, path []string) {
	var p page
	if !w.walked[id] {
		p = w.page(id)
	}
	w.walked[id] = true
	for further := range uint64(len(p)) / w.pageSize {
		w.walked[id+further] = true
	}
	w.read(p, path)
}

func (w *walk) read(p page, path []string) {
	if p.kind() != leafPage && p.kind() != branchPage || !p.holdsItsElements() {
		w.lost = append(w.lost, path)
		return
	}
	var last []byte
	for i := range p.count() {
		if p.kind() == branchPage {
			w.follow(p.child(i), path)
		} else if entry, ok := p.entry(i); ok && bytes.Compare(last, entry.Key) < 0 {
			last, entry.Path, entry.Stray = entry.Key, path, w.stray
			w.enter(entry)
		} else {
			w.lost = append(w.lost, path)
		}
	}
}

func (w *walk) enter(entry Entry) {
	w.visit(entry)
	if !entry.Bucket {
		return
	}
	inside := append(slices.Clip(entry.Path), string(entry.Key))
	if root := order.Uint64(entry.Value); root != 0 {
		w.follow(root, inside)
	} else {
		w.read(entry.Value[bucketHeaderSize:], inside)
	}
}

// entry reads an element of a leaf: its flags, the distance to its key, and the sizes of the key and the value.
func (p page) entry(i uint64) (entry Entry, ok bool) {
	start := headerSize + i*elementSize
	if start+elementSize > uint64(len(p)) {
		return entry, false
	}
	field := func(n uint64) uint64 { return uint64(order.Uint32(p[start+4*n:])) }
	key := start + field(1)
	value := key + field(2)
	end := value + field(3)
	if entry.Bucket = field(0) == bucketFlag; end > uint64(len(p)) || entry.Bucket && field(3) < bucketHeaderSize {
		return entry, false
	}
	if entry.Key, entry.Value = p[key:value], p[value:end]; entry.Bucket {
		entry.Sequence = order.Uint64(entry.Value[8:])
	}
	return entry, true
}

func (p page) sequenceOf(bucket string) (sequence uint64, found bool) {
	for i := range p.count() {
		if entry, ok := p.entry(i); ok && entry.Bucket && string(entry.Key) == bucket {
			return entry.Sequence, true
		}
	}
	return 0, false
}
