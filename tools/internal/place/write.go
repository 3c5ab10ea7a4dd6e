package place

import (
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
)

// DraftMark starts the name of a file that is being written, and will take another's place.
const DraftMark = ".reins-draft-"

// draftLife is longer than any write takes.
const draftLife = time.Minute

// Write puts data at p in one step, making folders as needed. A file that was there keeps its mode and owner.
// One with hard links is written over instead, since a new file would part from its other names.
func (p Place) Write(data []byte) error {
	root, name, err := p.root()
	if err != nil {
		return err
	}
	defer root.Close()
	old, err := writable(root, name)
	if err != nil {
		return err
	}
	if old != nil && Names(old) > 1 {
		return writeOver(root, name, data, old.Size())
	}
	if err := root.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	sweep(root, name)
	draft := filepath.Join(filepath.Dir(name), draftsOf(name)+rand.Text())
	defer func() { _ = root.Remove(draft) }() // after a rename it is gone already
	if err := create(root, draft, data, old); err != nil {
		return err
	}
	return root.Rename(draft, name)
}

// Remove deletes the file at p, if there is one.
func (p Place) Remove() error {
	root, name, err := p.root()
	if err != nil {
		return err
	}
	defer root.Close()
	sweep(root, name)
	if err := root.Remove(name); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// writable describes the file to be replaced, if there is one. A rename alone would ignore its permissions.
func writable(root *os.Root, name string) (fs.FileInfo, error) {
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

// writeOver takes the space that it needs first, so that a full disk leaves the old content whole.
func writeOver(root *os.Root, name string, data []byte, had int64) error {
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

// draftsOf is how the names of one file's drafts start.
func draftsOf(name string) string {
	return fmt.Sprintf("%s%08x-", DraftMark, crc32.ChecksumIEEE([]byte(filepath.Base(name))))
}

// sweep removes what killed writers left beside a file: its own drafts, and old ones of its neighbours.
// It does what it can, since litter is no reason to fail a write.
func sweep(root *os.Root, name string) {
	dir, err := open(root, filepath.Dir(name))
	if err != nil {
		return
	}
	defer dir.Close()
	neighbours, _ := dir.Readdirnames(-1)
	for _, base := range neighbours {
		if !strings.HasPrefix(base, DraftMark) {
			continue
		}
		draft := filepath.Join(filepath.Dir(name), base)
		if info, err := root.Lstat(draft); err == nil && (strings.HasPrefix(base, draftsOf(name)) || time.Since(info.ModTime()) > draftLife) {
			_ = root.Remove(draft)
		}
	}
}
