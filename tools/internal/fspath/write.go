package fspath

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

// TempFilePrefix starts the name of a file that is being written, and will take another's place.
const TempFilePrefix = ".reins-draft-"

// tempFileMaxAge is longer than any write takes.
const tempFileMaxAge = time.Minute

// Write replaces the file at p atomically, making folders as needed, and keeps its mode and owner. A file with hard links is
// overwritten in place instead, so that the links stay joined.
func (p Path) Write(data []byte) error {
	root, name, err := p.root()
	if err != nil {
		return err
	}
	defer root.Close()
	old, err := statWritable(root, name)
	if err != nil {
		return err
	}
	if old != nil && LinkCount(old) > 1 {
		return overwrite(root, name, data, old.Size())
	}
	if err := root.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	removeStaleTemps(root, name)
	temp := filepath.Join(filepath.Dir(name), tempPrefixFor(name)+rand.Text())
	defer func() { _ = root.Remove(temp) }() // after a rename it is gone already
	if err := create(root, temp, data, old); err != nil {
		return err
	}
	if err = root.Rename(temp, name); errors.Is(err, syscall.EBUSY) && old != nil { // it is mounted on its own, as in a container
		return overwrite(root, name, data, old.Size())
	}
	return err
}

// statWritable describes the file to be replaced, or returns nil if there is none. It fails if the file may not be written,
// which a rename would not check.
func statWritable(root *os.Root, name string) (fs.FileInfo, error) {
	file, err := root.OpenFile(name, os.O_WRONLY|syscall.O_NONBLOCK, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return file.Stat()
}

// overwrite writes the part that extends the file first, so that a full disk leaves the old content intact.
func overwrite(root *os.Root, name string, data []byte, had int64) error {
	file, err := root.OpenFile(name, os.O_WRONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	shared := min(had, int64(len(data)))
	if _, err := file.WriteAt(data[shared:], shared); err != nil {
		return errors.Join(err, file.Truncate(had), file.Close())
	}
	_, err = file.WriteAt(data[:shared], 0)
	return errors.Join(err, file.Truncate(int64(len(data))), file.Sync(), file.Close())
}

func create(root *os.Root, name string, data []byte, like fs.FileInfo) error {
	mode := fs.FileMode(0o666)
	if like != nil {
		mode = like.Mode().Perm()
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err == nil && like != nil {
		keepOwner(file, like)
		err = file.Chmod(like.Mode()) // the umask may have narrowed it
	}
	return errors.Join(err, file.Sync(), file.Close())
}

// tempPrefixFor returns the prefix of one file's temporary files.
func tempPrefixFor(name string) string {
	return fmt.Sprintf("%s%08x-", TempFilePrefix, crc32.ChecksumIEEE([]byte(filepath.Base(name))))
}

// removeStaleTemps removes the temporary files that killed writers left beside a file: all of its own, and old ones of other
// files. Errors are ignored, since they are no reason to fail a write.
func removeStaleTemps(root *os.Root, name string) {
	dir, err := open(root, filepath.Dir(name))
	if err != nil {
		return
	}
	defer dir.Close()
	siblings, _ := dir.Readdirnames(-1)
	for _, base := range siblings {
		if !strings.HasPrefix(base, TempFilePrefix) {
			continue
		}
		temp := filepath.Join(filepath.Dir(name), base)
		if info, err := root.Lstat(temp); err == nil && (strings.HasPrefix(base, tempPrefixFor(name)) || time.Since(info.ModTime()) > tempFileMaxAge) {
			_ = root.Remove(temp)
		}
	}
}

const lockRetry = 2 * time.Millisecond

// Lock waits until no other caller, in any process, holds the lock for p. It fails only if ctx ends first.
// The lock is on p's folder, since a write replaces the file itself. The folder must exist: see MakeFolder.
// Where the system gives no lock, as on some network drives, the caller goes on without one.
func (p Path) Lock(ctx context.Context) (unlock func(), err error) {
	folder := lockOn(filepath.Dir(p.abs))
	if err := acquire(ctx, folder); err != nil {
		return nil, err
	}
	if !p.hasHardLinks() {
		return func() { _ = folder.Close() }, nil
	}
	file := lockOn(p.abs) // its hard links may lie in other folders, and it is written in place
	if err := acquire(ctx, file); err != nil {
		_ = folder.Close()
		return nil, err
	}
	return func() { _, _ = file.Close(), folder.Close() }, nil
}

func (p Path) hasHardLinks() bool {
	info, err := p.Stat()
	return err == nil && info.Mode().IsRegular() && LinkCount(info) > 1
}

func acquire(ctx context.Context, lock *flock.Flock) error {
	if locked, _ := lock.TryLockContext(ctx, lockRetry); locked {
		return nil
	}
	return ctx.Err()
}

// MakeFolder makes the folders above p that are missing.
func (p Path) MakeFolder() error {
	root, name, err := p.root()
	if err != nil {
		return err
	}
	defer root.Close()
	return root.MkdirAll(filepath.Dir(name), 0o777)
}
