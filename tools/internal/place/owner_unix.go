//go:build unix

package place

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner does what it may: only root can give a file away.
func keepOwner(file *os.File, like fs.FileInfo) {
	if owner, ok := like.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(-1, int(owner.Gid))
		_ = file.Chown(int(owner.Uid), -1)
	}
}

// Names counts a file's hard links.
func Names(info fs.FileInfo) int {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return int(stat.Nlink)
	}
	return 1
}
