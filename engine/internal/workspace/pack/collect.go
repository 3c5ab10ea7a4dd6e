package pack

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Collect deletes every content that is not wanted, and counts them. The caller has called Prepare.
func (p *Pack) Collect(wanted map[Hash]bool) (dropped int, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	files, err := os.ReadDir(p.filesPath()) // these go first, since on a full disk the rest needs the room
	for _, file := range files {
		if !wanted[ParseHash(strings.TrimSuffix(file.Name(), largeSuffix))] {
			err = errors.Join(err, os.Remove(filepath.Join(p.filesPath(), file.Name())))
			dropped++
		}
	}
	kept := slices.DeleteFunc(slices.Collect(maps.Keys(p.known)), func(hash Hash) bool { return !wanted[hash] })
	var used int64
	for _, hash := range kept {
		used += int64(p.known[hash].length)
	}
	if len(kept) == len(p.known) && used >= p.end { // else a killed writer has left data that no record names
		return dropped, err
	}
	slices.SortFunc(kept, func(a, b Hash) int { return cmp.Compare(p.known[a].offset, p.known[b].offset) })
	dropped += len(p.known) - len(kept)
	return dropped, errors.Join(err, p.rewrite(kept))
}

// rewrite copies the kept contents into a new pack file. Renaming the new index into place commits it.
func (p *Pack) rewrite(kept []Hash) error {
	next, temp := p.dataPath(p.generation+1), p.indexPath()+".draft"
	records := binary.LittleEndian.AppendUint64(nil, p.generation+1)
	err := writeDurably(next, func(out io.Writer) error {
		var offset int64
		for _, hash := range kept {
			at := p.known[hash]
			length, err := io.Copy(out, io.NewSectionReader(p.data, at.offset, int64(at.length)))
			if err != nil {
				return err
			}
			records, offset = appendRecord(records, hash, location{offset, uint32(length)}), offset+length
		}
		return nil
	})
	if err == nil {
		err = writeDurably(temp, func(out io.Writer) error { _, err := out.Write(records); return err })
	}
	p.reset()
	if err == nil {
		err = os.Rename(temp, p.indexPath())
	}
	if err != nil {
		return errors.Join(err, os.RemoveAll(next), os.RemoveAll(temp))
	}
	syncFolder(p.dir)
	names, _ := os.ReadDir(p.dir) // what is missed now goes next time
	for _, name := range names {
		if old := filepath.Join(p.dir, name.Name()); strings.HasPrefix(name.Name(), "pack-") && old != next {
			_ = os.Remove(old)
		}
	}
	return p.refreshIndex()
}

func writeDurably(path string, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, ownerOnlyFile)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(file, writeSize)
	return errors.Join(write(out), out.Flush(), file.Sync(), file.Close())
}
