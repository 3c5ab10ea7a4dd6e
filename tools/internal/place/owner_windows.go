package place

import (
	"io/fs"
	"os"
)

// keepOwner has nothing to do where a file takes its rights from its folder.
func keepOwner(*os.File, fs.FileInfo) {}
