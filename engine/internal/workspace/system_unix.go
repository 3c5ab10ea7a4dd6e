//go:build unix

package workspace

import (
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
)

// freeSpace is in bytes. Where it cannot be told, a write finds out.
func freeSpace(dir string) int64 {
	var disk unix.Statfs_t
	if unix.Statfs(dir, &disk) != nil || disk.Blocks == 0 {
		return math.MaxInt64
	}
	return int64(disk.Bavail) * int64(disk.Bsize) //nolint:unconvert // the types differ between systems
}

// inheritOwner gives what root has made for this place the owner of what is there now, or else of its folder.
func (at rootedPath) inheritOwner(made string) {
	if os.Geteuid() != 0 {
		return
	}
	like, err := at.root.Lstat(at.name)
	if err != nil || made == at.name {
		like, err = at.root.Lstat(filepath.Dir(at.name))
	}
	if err == nil {
		owner := like.Sys().(*syscall.Stat_t)
		_ = at.root.Lchown(made, int(owner.Uid), int(owner.Gid)) // not every file system has owners
	}
}

func hasHardLinks(info fs.FileInfo) bool {
	return info.Sys().(*syscall.Stat_t).Nlink > 1
}
