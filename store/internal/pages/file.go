// Package pages reads a bbolt file that may be damaged.
//
// bbolt maps its file and trusts every page, so it cannot say whether a file is sound, nor step over a bad page.
// This package maps nothing and checks every length.
package pages

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/fnv"
	"os"
)

// ErrDamaged means that the file is not as it was written.
var ErrDamaged = errors.New("it is damaged")

// The layout of a page.
const (
	headerSize  = 16 // its number, kind, count of elements and count of further pages
	elementSize = 16
	headPages   = 2
	headSize    = 64 // what follows the header in each of those; it ends in a checksum

	branchPage = 0x01
	leafPage   = 0x02
	freePage   = 0x10

	manyFree = 0xFFFF // as a count, says that the real one comes first in the list
)

var order = binary.NativeEndian

// File is a database that no one is writing to.
type File struct {
	file     *os.File
	size     uint64
	pageSize uint64
	heads    []head          // the sound ones of the two, newest first
	walked   map[uint64]bool // pages
}

// head is where a commit's pages are found.
type head struct {
	root, freelist, pages, commit uint64
}

// Open fails only if the file cannot be read at all.
func Open(path string) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f := &File{file: file, pageSize: uint64(os.Getpagesize()), walked: map[uint64]bool{}}
	if err := f.readHeads(); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return f, nil
}

// Close lets the file go.
func (f *File) Close() error {
	return f.file.Close()
}

func (f *File) readHeads() error {
	info, err := f.file.Stat()
	if err != nil {
		return err
	}
	f.size = uint64(info.Size())
	for id := uint64(0); id < headPages && id*f.pageSize+headerSize+headSize <= f.size; id++ {
		data, sum := make([]byte, headSize), fnv.New64a()
		if _, err := f.file.ReadAt(data, int64(id*f.pageSize+headerSize)); err != nil {
			return err
		}
		if sum.Write(data[:56]); sum.Sum64() == order.Uint64(data[56:]) {
			f.pageSize = uint64(order.Uint32(data[8:]))
			f.heads = append(f.heads, head{order.Uint64(data[16:]), order.Uint64(data[32:]), order.Uint64(data[40:]), order.Uint64(data[48:])})
		}
	}
	if len(f.heads) == 2 && f.heads[1].commit > f.heads[0].commit {
		f.heads[0], f.heads[1] = f.heads[1], f.heads[0]
	}
	return nil
}

// CheckHead quickly looks for the damage that bbolt would write over, or die of while it opens the file.
func (f *File) CheckHead() error {
	_, err := f.freePages()
	return err
}

// Check looks for damage in every page that is in use.
func (f *File) Check() error {
	free, err := f.freePages()
	if err != nil {
		return err
	}
	sound := len(f.Walk(func(Entry) {})) == 0
	for _, id := range free {
		sound = sound && !f.walked[id]
	}
	if !sound {
		return fmt.Errorf("%w: some pages are unreadable", ErrDamaged)
	}
	return nil
}

func (f *File) freePages() (ids []uint64, err error) {
	switch {
	case f.size == 0:
		return nil, nil
	case len(f.heads) < 2:
		return nil, fmt.Errorf("%w: its start is unreadable", ErrDamaged)
	case f.size < f.heads[0].pages*f.pageSize:
		return nil, fmt.Errorf("%w: its end is missing", ErrDamaged)
	}
	bad := fmt.Errorf("%w: its list of free pages is unreadable", ErrDamaged)
	list := f.page(f.heads[0].freelist)
	if list.kind() != freePage {
		return nil, bad
	}
	count, data := list.count(), list[headerSize:]
	if count == manyFree {
		count, data = order.Uint64(data), data[8:]
	}
	if count > uint64(len(data)/8) {
		return nil, bad
	}
	ids = make([]uint64, count)
	last := uint64(1)
	for i := range ids {
		if ids[i] = order.Uint64(data[8*i:]); ids[i] <= last || ids[i] >= f.heads[0].pages {
			return nil, bad
		}
		last = ids[i]
	}
	return ids, nil
}

// page is a header and what follows it. One that could not be read is empty.
type page []byte

// page returns as much of a page, and of those that it runs on into, as the file still has.
func (f *File) page(id uint64) page {
	if id >= f.size/f.pageSize {
		return nil
	}
	start, data := id*f.pageSize, make([]byte, f.pageSize)
	if _, err := f.file.ReadAt(data, int64(start)); err != nil || order.Uint64(data) != id {
		return nil
	}
	if further := uint64(order.Uint32(data[12:])); further > 0 {
		data = make([]byte, min((1+further)*f.pageSize, f.size-start))
		n, _ := f.file.ReadAt(data, int64(start)) // what is missing is found out by whoever needs it
		data = data[:max(n, int(f.pageSize))]
	}
	return data
}

func (p page) kind() uint16 {
	if len(p) < headerSize {
		return 0
	}
	return order.Uint16(p[8:])
}

func (p page) count() uint64 {
	return uint64(order.Uint16(p[10:]))
}
