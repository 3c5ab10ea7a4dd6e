//go:build unix

package term

import (
	"os"
	"syscall"
)

// A detached task rings in the terminal that it came from, and so would a dashboard there. The dashboard therefore
// holds a record lock on the terminal, which ends with its process. Where a terminal takes no lock, both ring.

// ClaimNotices says whether this process gives the notices of every task in its terminal.
func ClaimNotices(claim bool) {
	lock := syscall.Flock_t{Type: syscall.F_UNLCK}
	if claim {
		lock.Type = syscall.F_WRLCK
	}
	_ = syscall.FcntlFlock(os.Stdout.Fd(), syscall.F_SETLK, &lock)
}

// NoticesClaimed reports whether another process gives them in the terminal that errors go to.
func NoticesClaimed() bool {
	lock := syscall.Flock_t{Type: syscall.F_WRLCK}
	return ErrorsGoToTerminal() && syscall.FcntlFlock(os.Stderr.Fd(), syscall.F_GETLK, &lock) == nil && lock.Type != syscall.F_UNLCK
}
