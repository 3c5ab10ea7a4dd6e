package place

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/text/encoding"

	"agent/reins/tools/internal/textfile"
)

// The things that are not plain files.
var (
	ErrFolder  = errors.New("a folder")
	ErrSpecial = errors.New("a device, pipe or socket")
)

// Stat describes what is at p.
func (p Place) Stat() (fs.FileInfo, error) {
	root, name, err := p.root()
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return root.Stat(name)
}

// Read reads the text file at p.
func (p Place) Read(named encoding.Encoding) (textfile.File, error) {
	root, name, err := p.root()
	if err != nil {
		return textfile.File{}, err
	}
	defer root.Close()
	return read(root, name, named)
}

func read(root *os.Root, name string, named encoding.Encoding) (textfile.File, error) {
	info, err := root.Stat(name)
	switch {
	case err != nil:
		return textfile.File{}, err
	case info.IsDir():
		return textfile.File{}, ErrFolder
	case !info.Mode().IsRegular():
		return textfile.File{}, ErrSpecial
	case info.Size() > textfile.MaxSize:
		return textfile.File{}, textfile.ErrTooLarge
	}
	file, err := open(root, name)
	if err != nil {
		return textfile.File{}, err
	}
	defer file.Close()
	return textfile.Read(file, named)
}

// open does not wait, even if a pipe has just taken the file's place.
func open(root *os.Root, name string) (*os.File, error) {
	return root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

// Write puts data at p in one step, making folders as needed. A file that was there keeps its mode and owner.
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
	if err := root.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	draft := filepath.Join(filepath.Dir(name), ".reins-"+rand.Text())
	defer func() { _ = root.Remove(draft) }() // after a rename it is gone already
	if err := create(root, draft, data, old); err != nil {
		return err
	}
	return root.Rename(draft, name)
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
