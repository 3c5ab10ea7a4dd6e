//go:build unix

package place

import (
	"os"
	"syscall"

	"github.com/gofrs/flock"
)

// lockOn locks what is at path, so that no lock file is made.
func lockOn(path string) *flock.Flock {
	return flock.New(path, flock.SetFlag(os.O_RDONLY|syscall.O_NONBLOCK))
}
