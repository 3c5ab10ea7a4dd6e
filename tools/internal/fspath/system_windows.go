package fspath

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// keepOwner copies a file's owner and group as far as the system allows. On Windows a file inherits them from its folder.
func keepOwner(*os.File, fs.FileInfo) {}

// LinkCount returns the number of a file's hard links. On Windows it is always 1.
func LinkCount(fs.FileInfo) int { return 1 }

// lockOn uses a file in the temporary folder, since Windows cannot lock a folder.
func lockOn(path string) *flock.Flock {
	name := fmt.Sprintf("reins-%x.lock", sha256.Sum256([]byte(strings.ToLower(path))))
	return flock.New(filepath.Join(os.TempDir(), name))
}
