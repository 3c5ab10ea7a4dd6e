//go:build unix

package fspath

import (
	"io/fs"
	"os"
	"syscall"

	"github.com/gofrs/flock"
)

// keepOwner copies a file's owner and group as far as the system allows. On Windows a file inherits them from its folder.
func keepOwner(file *os.File, like fs.FileInfo) {
	if owner, ok := like.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(-1, int(owner.Gid))
		_ = file.Chown(int(owner.Uid), -1)
	}
}

// LinkCount returns the number of a file's hard links. On Windows it is always 1.
func LinkCount(info fs.FileInfo) int {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return int(stat.Nlink)
	}
	return 1
}

// lockOn locks what is at path, so that no lock file is made.
func lockOn(path string) *flock.Flock {
	return flock.New(path, flock.SetFlag(os.O_RDONLY|syscall.O_NONBLOCK))
}
