package place

import (
	"io/fs"
	"os"
)

// keepOwner has nothing to do where a file takes its rights from its folder.
func keepOwner(*os.File, fs.FileInfo) {}

// Names is always one, since a file's description here does not count its hard links.
func Names(fs.FileInfo) int { return 1 }
