package workspace

import (
	"io/fs"
	"math"

	"golang.org/x/sys/windows"
)

// freeSpace is in bytes. Where it cannot be told, a write finds out.
func freeSpace(dir string) int64 {
	var free uint64
	name, err := windows.UTF16PtrFromString(dir)
	if err != nil || windows.GetDiskFreeSpaceEx(name, &free, nil, nil) != nil {
		return math.MaxInt64
	}
	return int64(free)
}

// inheritOwner has nothing to do where a file takes its rights from its folder.
func (rootedPath) inheritOwner(string) {}

// hasHardLinks cannot tell, since a file's description here does not count its hard links.
func hasHardLinks(fs.FileInfo) bool { return false }
