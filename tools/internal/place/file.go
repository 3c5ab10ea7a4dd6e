package place

import (
	"errors"
	"io/fs"
	"os"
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

// Open opens the plain file at p for reading.
func (p Place) Open() (*os.File, error) {
	root, name, err := p.root()
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return openPlain(root, name)
}

// openPlain looks first, since merely opening a device can set it going.
func openPlain(root *os.Root, name string) (*os.File, error) {
	info, err := root.Stat(name)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, ErrFolder
	case !info.Mode().IsRegular():
		return nil, ErrSpecial
	}
	return open(root, name)
}

func read(root *os.Root, name string, named encoding.Encoding) (textfile.File, error) {
	file, err := openPlain(root, name)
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
