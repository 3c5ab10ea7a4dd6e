//go:build unix

package termtest

import (
	"os"
	"syscall"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// launch starts the program as the leader of a session on a new pty.
func (t *Terminal) launch(width, height int) {
	t.t.Helper()
	blocking, tty, err := pty.Open()
	t.check(err)
	defer blocking.Close()
	defer tty.Close()

	// Only a non-blocking file has deadlines, and can be closed during a read.
	fd, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	t.check(err)
	t.check(unix.SetNonblock(fd, true))
	t.pty = os.NewFile(uintptr(fd), blocking.Name())
	t.Resize(width, height)
	t.initial = t.settings()

	t.cmd.Stdin, t.cmd.Stdout, t.cmd.Stderr = tty, tty, tty
	t.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	t.check(t.cmd.Start())
}
