package place

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// lockOn uses a file in the temporary folder, since Windows cannot lock a folder.
func lockOn(path string) *flock.Flock {
	name := fmt.Sprintf("reins-%x.lock", sha256.Sum256([]byte(strings.ToLower(path))))
	return flock.New(filepath.Join(os.TempDir(), name))
}
