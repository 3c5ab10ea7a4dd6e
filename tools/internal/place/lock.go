package place

import (
	"context"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const lockRetry = 2 * time.Millisecond

// Lock waits until no other caller, in any process, holds the lock for p. It fails only if ctx ends first.
// The lock is on p's folder, since a write replaces the file itself. The folder must exist: see MakeFolder.
// Where the system gives no lock, as on some network drives, the caller goes on without one.
func (p Place) Lock(ctx context.Context) (unlock func(), err error) {
	folder := lockOn(filepath.Dir(p.abs))
	if err := acquire(ctx, folder); err != nil {
		return nil, err
	}
	if !p.hasHardLinks() {
		return func() { _ = folder.Close() }, nil
	}
	file := lockOn(p.abs) // its hard links may lie in other folders, and it is written in place
	if err := acquire(ctx, file); err != nil {
		_ = folder.Close()
		return nil, err
	}
	return func() { _, _ = file.Close(), folder.Close() }, nil
}

func (p Place) hasHardLinks() bool {
	info, err := p.Stat()
	return err == nil && info.Mode().IsRegular() && Names(info) > 1
}

func acquire(ctx context.Context, lock *flock.Flock) error {
	if locked, _ := lock.TryLockContext(ctx, lockRetry); locked {
		return nil
	}
	return ctx.Err()
}

// MakeFolder makes the folders above p that are missing.
func (p Place) MakeFolder() error {
	root, name, err := p.root()
	if err != nil {
		return err
	}
	defer root.Close()
	return root.MkdirAll(filepath.Dir(name), 0o777)
}
