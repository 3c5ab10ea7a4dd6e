package snapshot

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// handle is an open file or folder.
type handle struct{ *os.File }

func open(path string) (handle, error) {
	file, err := os.Open(path)
	return handle{file}, err
}

func (h handle) close() { h.Close() }

// names lists a folder, or stops once it has found more than most.
func (h handle) names(most int, _ []byte) ([]string, error) {
	names, err := h.Readdirnames(most + 1)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return names, err
}

func (h handle) stat() (stat, error) { return statOf(h.Stat()) }

func (h handle) statOf(name string) (stat, error) { return lstat(filepath.Join(h.Name(), name)) }

func lstat(path string) (stat, error) { return statOf(os.Lstat(path)) }

// statOf has no ctime and no inode to go by. The time of creation does much of an inode's work.
func statOf(info fs.FileInfo, err error) (stat, error) {
	if err != nil {
		return stat{}, err
	}
	s := stat{size: info.Size(), mtime: info.ModTime().UnixNano(), ctime: info.ModTime().UnixNano(), mode: info.Mode()}
	if raw, known := info.Sys().(*syscall.Win32FileAttributeData); known {
		s.inode = uint64(raw.CreationTime.Nanoseconds())
	}
	return s, nil
}

// BirthTime is when the file at a path was made; zero if that is not known.
func BirthTime(path string) time.Time {
	s, err := lstat(path)
	if err != nil {
		return time.Time{}
	}
	return time.Unix(0, int64(s.inode))
}
