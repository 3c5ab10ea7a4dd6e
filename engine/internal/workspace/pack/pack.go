// Package pack keeps contents once each, by their SHA-256, in a folder that only its owner can read:
//
//	pack-N   small contents, compressed, one after another
//	index    N, and then for each content its hash, offset and length
//	files/   a file for each large content, compressed, and hard links to contents that never change
//
// One file for all the small contents costs one write and one sync, where a file for each costs a disk block and an inode.
// Any number of processes may read. The caller makes sure that only one writes at a time.
package pack

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/klauspost/compress/zstd"
)

// Hash is the SHA-256 of a content.
type Hash [sha256.Size]byte

// ParseHash returns the zero Hash, which names no content, for what is not a hash.
func ParseHash(text string) (hash Hash) {
	if raw, err := hex.DecodeString(text); err == nil && len(raw) == len(hash) {
		hash = Hash(raw)
	}
	return hash
}

func (h Hash) String() string { return hex.EncodeToString(h[:]) }

// The errors for a content that cannot be read.
var (
	ErrMissing = errors.New("its copy is gone")
	ErrDamaged = errors.New("its copy is damaged")
)

// Small is the size up to which a content goes into the pack file, in bytes.
const Small = 1 << 20

const (
	ownerOnlyFile   = 0o600
	ownerOnlyFolder = 0o700

	headerSize = 8
	recordSize = sha256.Size + 8 + 4
	writeSize  = 1 << 20 // of the data that gathers before a write
)

var (
	encoder = sync.OnceValue(func() *zstd.Encoder {
		e, _ := zstd.NewWriter(nil, fastest(workers)...) // the options are valid
		return e
	})
	decoder = sync.OnceValue(func() *zstd.Decoder {
		d, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(workers), zstd.WithDecoderLowmem(true))
		return d
	})
)

// workers bounds the memory of the shared encoder and decoder.
const workers = 4

func fastest(concurrency int) []zstd.EOption {
	return []zstd.EOption{
		zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(concurrency), zstd.WithWindowSize(Small),
		zstd.WithLowerEncoderMem(true), zstd.WithEncoderCRC(false), zstd.WithZeroFrames(true),
	}
}

// location is a content's place in the pack file.
type location struct {
	offset int64
	length uint32
}

// Pack is the contents in one folder. It is safe for concurrent use.
type Pack struct {
	dir string

	mu          sync.Mutex
	generation  uint64
	data, index *os.File // nil until the folder has an index
	known       map[Hash]location
	indexed     int64 // the bytes of the index that known holds

	start     int64  // of what has been added to the pack file since the last Sync
	end       int64  // of the pack file, including unwritten
	unwritten []byte // the end of the pack file
	unindexed []byte // records, which are written only once their data is on disk
	newFiles  bool   // files/ has changed since the last Sync
	added     int64  // bytes, likewise
}

// In returns the pack in a folder, which need not exist yet.
func In(dir string) *Pack {
	return &Pack{dir: dir}
}

// Close frees the files and memory that the pack holds, and drops what was not synced. It can be used again afterwards.
func (p *Pack) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.reset()
}

func (p *Pack) reset() {
	if p.index != nil {
		p.index.Close()
		p.data.Close()
	}
	p.data, p.index, p.known, p.indexed, p.end, p.unwritten, p.unindexed = nil, nil, nil, 0, 0, nil, nil
}

func (p *Pack) indexPath() string { return filepath.Join(p.dir, "index") }

func (p *Pack) dataPath(generation uint64) string {
	return filepath.Join(p.dir, fmt.Sprint("pack-", generation))
}

// Prepare makes the pack ready for writing. Call it each time that the writers' lock has been taken.
func (p *Pack) Prepare() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	err := p.refreshIndex()
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, io.EOF) { // there is none yet, or no more
		if err = os.MkdirAll(p.filesPath(), ownerOnlyFolder); err == nil {
			err = p.rewrite(nil)
		}
	}
	if err == nil && len(p.unindexed) == 0 {
		p.end, err = p.data.Seek(0, io.SeekEnd)
		p.start = p.end
	}
	return err
}

// refreshIndex reads the records that other processes have added to the index, or the whole index if it has been replaced.
func (p *Pack) refreshIndex() error {
	now, err := os.Stat(p.indexPath())
	if p.index != nil {
		if held, _ := p.index.Stat(); !os.SameFile(held, now) {
			p.reset()
		}
	}
	if err == nil && p.index == nil {
		err = p.open(now.Size())
	}
	if err != nil {
		return err
	}
	records := make([]byte, min(now.Size()-p.indexed, 4096*recordSize))
	for now.Size()-p.indexed >= recordSize { // a torn record at the end will be written over
		n, err := p.index.ReadAt(records, p.indexed)
		if n < recordSize {
			return err
		}
		for record := records[:n]; len(record) >= recordSize; record = record[recordSize:] {
			place := record[sha256.Size:]
			p.known[Hash(record)] = location{int64(binary.LittleEndian.Uint64(place)), binary.LittleEndian.Uint32(place[8:])}
			p.indexed += recordSize
		}
	}
	return nil
}

func (p *Pack) open(indexSize int64) error {
	index, err := os.OpenFile(p.indexPath(), os.O_RDWR, 0)
	if err != nil {
		return err
	}
	if err = binary.Read(index, binary.LittleEndian, &p.generation); err == nil {
		p.data, err = os.OpenFile(p.dataPath(p.generation), os.O_RDWR, 0)
	}
	if err != nil {
		index.Close()
		return err
	}
	p.index, p.indexed, p.known = index, headerSize, make(map[Hash]location, indexSize/recordSize)
	return nil
}

func appendRecord(records []byte, hash Hash, at location) []byte {
	return binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint64(append(records, hash[:]...), uint64(at.offset)), at.length)
}

var scratch = sync.Pool{New: func() any { return new([]byte) }}

// Put keeps a content. It is safe from a crash, and seen by other processes, only after Sync.
func (p *Pack) Put(content []byte) (Hash, error) {
	hash := Hash(sha256.Sum256(content))
	p.mu.Lock()
	_, known := p.known[hash]
	p.mu.Unlock()
	if known {
		if _, err := p.readSmall(hash); err == nil { // else the new copy takes the place of a damaged one
			return hash, nil
		}
	}
	packed := scratch.Get().(*[]byte)
	defer scratch.Put(packed)
	*packed = encoder().EncodeAll(content, (*packed)[:0])

	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.unwritten) >= writeSize {
		if err := p.flush(); err != nil {
			return hash, err
		}
	}
	at := location{p.end, uint32(len(*packed))}
	p.known[hash], p.unindexed, p.unwritten = at, appendRecord(p.unindexed, hash, at), append(p.unwritten, *packed...)
	p.end, p.added = p.end+int64(at.length), p.added+int64(at.length)
	return hash, nil
}

// flush keeps the data if it fails, for the next try.
func (p *Pack) flush() error {
	_, err := p.data.WriteAt(p.unwritten, p.end-int64(len(p.unwritten)))
	if err == nil {
		p.unwritten = p.unwritten[:0]
	}
	return err
}

// Sync puts all that has been added on disk, and says how many bytes that was. If it fails, any of that may be lost.
func (p *Pack) Sync() (added int64, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	added, p.added = p.added, 0
	if p.newFiles {
		p.newFiles = false
		syncFolder(p.filesPath())
	}
	if len(p.unindexed) == 0 {
		return added, nil
	}
	if err = cmp.Or(p.flush(), p.data.Sync()); err == nil {
		_, err = p.index.WriteAt(p.unindexed, p.indexed)
	}
	if err = cmp.Or(err, p.index.Sync()); err != nil {
		_, _ = p.index.Truncate(p.indexed), p.data.Truncate(p.start) // on a full disk, others need that room
		p.reset()
		return 0, err
	}
	p.start = p.end
	p.indexed, p.unindexed, p.unwritten = p.indexed+int64(len(p.unindexed)), nil, nil
	return added, nil
}

// syncFolder makes new names durable where the system lets a folder be synced.
func syncFolder(path string) {
	if folder, err := os.Open(path); err == nil {
		_ = folder.Sync()
		folder.Close()
	}
}

// find looks in the pack file alone. The caller holds the mutex.
func (p *Pack) find(hash Hash) (location, bool) {
	if _, known := p.known[hash]; !known {
		_ = p.refreshIndex() // what cannot be read holds nothing
	}
	at, known := p.known[hash]
	return at, known
}

// Has reports whether a content is kept.
func (p *Pack) Has(hash Hash) bool {
	p.mu.Lock()
	_, known := p.find(hash)
	p.mu.Unlock()
	return known || exists(p.linkPath(hash)) || exists(p.largePath(hash))
}

// Open returns a content. Reading it ends in ErrDamaged, and not io.EOF, if it does not have its hash.
func (p *Pack) Open(hash Hash) (io.ReadCloser, error) {
	content, err := p.readSmall(hash)
	if errors.Is(err, ErrMissing) {
		return p.openFile(hash)
	}
	return io.NopCloser(bytes.NewReader(content)), err
}

// Read returns a whole content.
func (p *Pack) Read(hash Hash) ([]byte, error) {
	content, err := p.readSmall(hash)
	if !errors.Is(err, ErrMissing) {
		return content, err
	}
	file, err := p.openFile(hash)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}

func (p *Pack) readSmall(hash Hash) ([]byte, error) {
	packed, err := p.readPacked(hash)
	if err != nil {
		return nil, err
	}
	content, err := decoder().DecodeAll(packed, []byte{})
	if err != nil || sha256.Sum256(content) != hash {
		return nil, ErrDamaged
	}
	return content, nil
}

func (p *Pack) readPacked(hash Hash) ([]byte, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	at, known := p.find(hash)
	if !known {
		return nil, ErrMissing
	}
	if start := at.offset - (p.end - int64(len(p.unwritten))); len(p.unwritten) > 0 && start >= 0 {
		return bytes.Clone(p.unwritten[start:][:at.length]), nil
	}
	packed, err := io.ReadAll(io.NewSectionReader(p.data, at.offset, int64(at.length))) // a damaged length allocates nothing
	return packed, err
}
