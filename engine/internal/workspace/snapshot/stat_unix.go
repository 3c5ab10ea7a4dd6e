//go:build unix

package snapshot

import (
	"io"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// handle is an open file or folder. It is a bare descriptor, as an os.File costs more system calls than a small file's content.
type handle struct{ fd int }

// open neither follows a link nor waits on a pipe, in case one has just taken the path's place.
func open(path string) (h handle, err error) {
	for err = unix.EINTR; err == unix.EINTR; {
		h.fd, err = unix.Open(path, unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC|unix.O_NOCTTY, 0)
	}
	return h, err
}

func (h handle) close() { unix.Close(h.fd) }

func (h handle) Read(buffer []byte) (n int, err error) {
	for err = unix.EINTR; err == unix.EINTR; {
		n, err = unix.Read(h.fd, buffer)
	}
	if n == 0 && len(buffer) > 0 {
		err = io.EOF
	}
	return max(n, 0), err
}

// names lists a folder, or stops soon after it has found more than most.
func (h handle) names(most int, buffer []byte) (names []string, err error) {
	for len(names) <= most {
		n, err := unix.ReadDirent(h.fd, buffer)
		if n <= 0 && err != unix.EINTR {
			return names, err
		}
		_, _, names = unix.ParseDirent(buffer[:max(n, 0)], -1, names)
	}
	return names, nil
}

func (h handle) stat() (stat, error) {
	var raw unix.Stat_t
	err := unix.Fstat(h.fd, &raw)
	return statOf(&raw), err
}

// statOf describes a name in a folder, which spares the system a walk along the whole path.
func (h handle) statOf(name string) (stat, error) {
	var raw unix.Stat_t
	err := error(unix.EINTR)
	for err == unix.EINTR { //nolint:errorlint // it is a bare errno
		err = unix.Fstatat(h.fd, name, &raw, unix.AT_SYMLINK_NOFOLLOW)
	}
	return statOf(&raw), err
}

func lstat(path string) (stat, error) {
	return handle{unix.AT_FDCWD}.statOf(path)
}

func statOf(raw *unix.Stat_t) stat {
	s := stat{size: raw.Size, mtime: raw.Mtim.Nano(), ctime: raw.Ctim.Nano(), inode: raw.Ino, device: uint32(raw.Dev), mode: fs.FileMode(raw.Mode & 0o777)}
	switch raw.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		if raw.Nlink > 1 {
			s.mode |= hardLinked
		}
	case unix.S_IFDIR:
		s.mode |= fs.ModeDir
	case unix.S_IFLNK:
		s.mode |= fs.ModeSymlink
	default:
		s.mode |= fs.ModeIrregular
	}
	for bit, mode := range [...]fs.FileMode{os.ModeSticky, os.ModeSetgid, os.ModeSetuid} {
		if raw.Mode&(unix.S_ISVTX<<bit) != 0 {
			s.mode |= mode
		}
	}
	return s
}
