package snapshot

import (
	"bytes"
	"encoding/binary"
	"io/fs"

	"agent/reins/engine/internal/workspace/pack"
)

// A listing is stored as its total and then its entries. Each entry is a name, a zero byte, these numbers as varints, and
// a hash: a folder's is that of its own listing.
const (
	sizeField = iota
	mtimeField
	ctimeField
	inodeField
	deviceField
	modeField
	gapField
	flagsField
	fieldCount
)

const (
	racyFlag = 1 << iota
	optionalFlag
)

// Save puts in the pack those of the snapshot's folders that are not there yet, and returns the hash by which Load finds it.
func (s *Snapshot) Save(copies *pack.Pack) (pack.Hash, error) {
	err := s.roots.save(copies)
	return s.roots.hash, err
}

func (l *listing) save(copies *pack.Pack) error {
	if l.hash != (pack.Hash{}) {
		return nil
	}
	data := appendNumbers(make([]byte, 0, 96*len(l.entries)), int64(l.total.entries), l.total.bytes, int64(l.total.gaps))
	for _, e := range l.entries {
		if e.listing != nil {
			if err := e.listing.save(copies); err != nil {
				return err
			}
			e.hash = e.listing.hash
		}
		fields := [fieldCount]int64{
			sizeField: e.size, mtimeField: e.mtime, ctimeField: e.ctime, inodeField: int64(e.inode), deviceField: int64(e.device),
			modeField: int64(e.mode), gapField: int64(e.gap),
			flagsField: flag(e.racy, racyFlag) | flag(e.optional, optionalFlag),
		}
		data = append(appendNumbers(append(append(data, e.name...), 0), fields[:]...), e.hash[:]...)
	}
	hash, err := copies.Put(data)
	if err == nil {
		l.hash = hash
	}
	return err
}

func flag(set bool, value int64) int64 {
	if set {
		return value
	}
	return 0
}

func appendNumbers(data []byte, numbers ...int64) []byte {
	for _, number := range numbers {
		data = binary.AppendVarint(data, number)
	}
	return data
}

// Load reads a saved snapshot. It shares with like, which may be nil, the folders that are the same in both.
func Load(copies *pack.Pack, hash pack.Hash, like *Snapshot) (*Snapshot, error) {
	roots, err := load(copies, hash, like.top())
	if err != nil {
		return nil, err
	}
	return &Snapshot{roots}, nil
}

func load(copies *pack.Pack, hash pack.Hash, like *listing) (*listing, error) {
	if like != nil && like.hash == hash {
		return like, nil
	}
	data, err := copies.Read(hash)
	if err != nil {
		return nil, err
	}
	l, valid := decode(data)
	if !valid {
		return nil, pack.ErrDamaged
	}
	l.hash = hash
	for i := range l.entries {
		if e := &l.entries[i]; e.mode.IsDir() {
			if e.listing, err = load(copies, e.hash, like.find(e.name).below()); err != nil {
				return nil, err
			}
			e.hash = pack.Hash{}
		}
	}
	return l, nil
}

// decode leaves each folder with the hash of its listing.
func decode(data []byte) (l *listing, valid bool) {
	var sum [3]int64
	data, valid = readNumbers(data, sum[:])
	l = &listing{total: total{int(sum[0]), sum[1], int(sum[2])}}
	for valid && len(data) > 0 {
		name, rest, _ := bytes.Cut(data, []byte{0})
		var f [fieldCount]int64
		if rest, valid = readNumbers(rest, f[:]); !valid || len(rest) < len(pack.Hash{}) {
			return nil, false
		}
		flags := f[flagsField]
		l.entries = append(l.entries, entry{
			name: string(name), hash: pack.Hash(rest), gap: Reason(f[gapField]), racy: flags&racyFlag != 0, optional: flags&optionalFlag != 0,
			stat: stat{
				size: f[sizeField], mtime: f[mtimeField], ctime: f[ctimeField], inode: uint64(f[inodeField]), device: uint32(f[deviceField]),
				mode: fs.FileMode(f[modeField]),
			},
		})
		data = rest[len(pack.Hash{}):]
	}
	l.entries = append([]entry(nil), l.entries...) // drop the spare capacity, as it stays in memory
	return l, valid
}

func readNumbers(data []byte, numbers []int64) (rest []byte, valid bool) {
	for i := range numbers {
		var size int
		if numbers[i], size = binary.Varint(data); size <= 0 {
			return nil, false
		}
		data = data[size:]
	}
	return data, true
}
