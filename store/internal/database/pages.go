package database

import (
	"encoding/binary"
	"errors"
	"hash/fnv"
	"os"
	"slices"
)

// bbolt trusts its pages. This file reads them directly, only to find the damage that no recover could catch:
//
//   - a bad meta page, after which bbolt silently drops the last commit;
//   - a bad list of free pages, with which it overwrites data or allocates without limit;
//   - a bad branch page, which sends a cursor in a circle.

// bbolt's layout.
const (
	headerSize  = 16 // a page's ID, type, count of elements and count of overflow pages
	elementSize = 16
	metaPages   = 2
	metaSize    = 64 // after the header; its last 8 bytes are a checksum

	branchPage   = 0x01
	leafPage     = 0x02
	freelistPage = 0x10

	longFreelist = 0xFFFF // as a count, it says that the real count is the list's first item
)

var order = binary.NativeEndian

// pageFile reads the pages of a database that no one is writing to.
type pageFile struct {
	*os.File
	pageSize uint64
	size     uint64
	metas    []meta // the valid ones, newest first
}

// meta describes one commit.
type meta struct {
	freelist, pages, txID uint64
}

// openPages fails only if the file cannot be read at all.
func openPages(path string) (*pageFile, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f := &pageFile{File: file, pageSize: uint64(os.Getpagesize())}
	if err := f.readMetas(); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return f, nil
}

func (f *pageFile) readMetas() error {
	info, err := f.Stat()
	if err != nil {
		return err
	}
	f.size = uint64(info.Size())
	for id := uint64(0); id < metaPages && id*f.pageSize+headerSize+metaSize <= f.size; id++ {
		data, sum := make([]byte, metaSize), fnv.New64a()
		if _, err := f.ReadAt(data, int64(id*f.pageSize+headerSize)); err != nil {
			return err
		}
		if sum.Write(data[:56]); sum.Sum64() == order.Uint64(data[56:]) {
			f.pageSize = uint64(order.Uint32(data[8:]))
			f.metas = append(f.metas, meta{freelist: order.Uint64(data[32:]), pages: order.Uint64(data[40:]), txID: order.Uint64(data[48:])})
		}
	}
	if len(f.metas) == metaPages && f.metas[1].txID > f.metas[0].txID {
		slices.Reverse(f.metas)
	}
	return nil
}

// canOpen reports whether bbolt will find a commit in the file.
func (f *pageFile) canOpen() bool {
	return len(f.metas) > 0 && f.size >= metaPages*f.pageSize
}

// freePages checks all that bbolt reads as it opens the file, and returns the list of free pages.
func (d *DB) freePages() ([]uint64, error) {
	f, err := openPages(d.Path())
	if err != nil {
		return nil, d.Explain(err)
	}
	defer f.Close()
	switch {
	case len(f.metas) < metaPages:
		return nil, Damaged(errors.New("its start is unreadable"))
	case f.size < f.metas[0].pages*f.pageSize:
		return nil, Damaged(errors.New("its end is missing"))
	}
	ids, ok := f.freelist(f.metas[0])
	if !ok {
		return nil, Damaged(errors.New("its list of free pages is unreadable"))
	}
	return ids, nil
}

func (f *pageFile) freelist(commit meta) (ids []uint64, ok bool) {
	list := f.page(commit.freelist, 1)
	if list.kind() != freelistPage || commit.freelist+list.overflow() >= commit.pages {
		return nil, false
	}
	if list.overflow() > 0 {
		if list = f.page(commit.freelist, 1+list.overflow()); list == nil {
			return nil, false
		}
	}
	count, data := list.count(), list[headerSize:]
	if count == longFreelist {
		count, data = order.Uint64(data), data[8:]
	}
	if count > uint64(len(data)/8) {
		return nil, false
	}
	ids = make([]uint64, count)
	previous := uint64(metaPages - 1)
	for i := range ids {
		if ids[i] = order.Uint64(data[8*i:]); ids[i] <= previous || ids[i] >= commit.pages {
			return nil, false
		}
		previous = ids[i]
	}
	return ids, true
}

// tree returns the pages under a bucket's root, and fails if a way down has no end. An unreadable page is an end,
// because bbolt panics there. To stay quick it reads only the branches, one leaf, and any page that should be in no tree.
func (f *pageFile) tree(root uint64) ([]uint64, error) {
	pages, branches := []uint64{root}, map[uint64]bool{}
	isSpare, atLeaves := f.sparePages(), false
	for next := 0; next < len(pages); next++ {
		if atLeaves && !isSpare(pages[next]) {
			continue
		}
		p := f.page(pages[next], 1)
		if p == nil || p.kind() == leafPage {
			atLeaves = atLeaves || p != nil // the search is breadth first, and all leaves are equally deep
			continue
		}
		if p.kind() != branchPage || branches[pages[next]] || p.count() == 0 || headerSize+p.count()*elementSize > f.pageSize {
			return nil, errBadTree
		}
		branches[pages[next]] = true
		for i := range p.count() {
			if p.child(i) < metaPages || branches[p.child(i)] {
				return nil, errBadTree
			}
			pages = append(pages, p.child(i))
		}
	}
	return pages, nil
}

// sparePages returns a test for the free pages and their list. If the list is unreadable, any page may be one.
func (f *pageFile) sparePages() func(id uint64) bool {
	if len(f.metas) == 0 {
		return func(uint64) bool { return true }
	}
	free, ok := f.freelist(f.metas[0])
	return func(id uint64) bool {
		_, isFree := slices.BinarySearch(free, id)
		return !ok || isFree || id == f.metas[0].freelist
	}
}

var errBadTree = errors.New("its pages lead in a circle, or nowhere")

// page is a header and what follows it, or nil if that could not be read.
type page []byte

func (f *pageFile) page(id, length uint64) page {
	data := make([]byte, length*f.pageSize)
	if _, err := f.ReadAt(data, int64(id*f.pageSize)); err != nil || order.Uint64(data) != id {
		return nil
	}
	return data
}

func (p page) kind() uint16 {
	if p == nil {
		return 0
	}
	return order.Uint16(p[8:])
}

func (p page) count() uint64    { return uint64(order.Uint16(p[10:])) }
func (p page) overflow() uint64 { return uint64(order.Uint32(p[12:])) }

// child returns the page that a branch's element leads to.
func (p page) child(i uint64) uint64 { return order.Uint64(p[headerSize+i*elementSize+8:]) }
