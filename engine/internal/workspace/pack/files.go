package pack

import (
	"crypto/sha256"
	"errors"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/zstd"
)

// This file handles the contents that have a file of their own: large ones, and hard links.

const largeSuffix = ".zst"

func (p *Pack) filesPath() string { return filepath.Join(p.dir, "files") }

func (p *Pack) linkPath(hash Hash) string { return filepath.Join(p.filesPath(), hash.String()) }

func (p *Pack) largePath(hash Hash) string { return p.linkPath(hash) + largeSuffix }

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// PutLarge keeps a content of any size without holding it in memory.
func (p *Pack) PutLarge(content io.Reader) (Hash, error) {
	temp, err := os.CreateTemp(p.filesPath(), "draft-")
	if err != nil {
		return Hash{}, err
	}
	defer os.Remove(temp.Name())
	defer temp.Close()
	sum := sha256.New()
	compressor, _ := zstd.NewWriter(temp, fastest(1)...) // the options are valid
	_, err = io.Copy(compressor, io.TeeReader(content, sum))
	hash := Hash(sum.Sum(nil))
	if err = errors.Join(err, compressor.Close()); err != nil {
		return hash, err
	}
	size, _ := temp.Seek(0, io.SeekCurrent) // 0 matches no copy
	if kept, err := os.Lstat(p.largePath(hash)); err == nil && kept.Size() == size {
		return hash, nil
	}
	if err := errors.Join(temp.Sync(), temp.Close()); err != nil {
		return hash, err
	}
	p.addedFile(size)
	return hash, os.Rename(temp.Name(), p.largePath(hash))
}

// Link keeps a file that is never written to again, and has this hash, by a hard link. It fails across file systems.
func (p *Pack) Link(path string, hash Hash) error {
	err := os.Link(path, p.linkPath(hash))
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	p.addedFile(0)
	return err
}

func (p *Pack) addedFile(size int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.newFiles, p.added = true, p.added+size
}

func (p *Pack) openFile(hash Hash) (io.ReadCloser, error) {
	if file, err := os.Open(p.largePath(hash)); err == nil {
		decompressor, _ := zstd.NewReader(file, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true)) // with one worker, it needs no Close
		return &verifier{file, decompressor, sha256.New(), hash}, nil
	}
	file, err := os.Open(p.linkPath(hash))
	if errors.Is(err, fs.ErrNotExist) {
		err = ErrMissing
	}
	if err != nil {
		return nil, err
	}
	return &verifier{file, file, sha256.New(), hash}, nil
}

// verifier reads a content, and checks its hash at the end.
type verifier struct {
	io.Closer
	content io.Reader
	sum     hash.Hash
	want    Hash
}

func (v *verifier) Read(buffer []byte) (int, error) {
	n, err := v.content.Read(buffer)
	v.sum.Write(buffer[:n])
	if err != nil && (err != io.EOF || Hash(v.sum.Sum(nil)) != v.want) {
		err = ErrDamaged
	}
	return n, err
}
