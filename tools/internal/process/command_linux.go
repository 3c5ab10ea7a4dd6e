package process

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"agent/reins/tools/internal/process/reaper"
)

// reaped is a command that runs under a reaper. That package's comment gives the lines that pass on the socket.
type reaped struct {
	reaper  *exec.Cmd
	socket  *os.File
	reports *bufio.Reader
	output  *output
	leader  int
}

func startCommand(cmd *exec.Cmd, start func(*exec.Cmd) error) (tree, error) {
	if !reaper.Available() {
		return startApart(cmd, start)
	}
	if err := cmp.Or(cmd.Err, watcher.ready()); err != nil {
		return nil, err
	}
	r := &reaped{}
	if err := r.startReaper(cmd, start); err != nil {
		return nil, err
	}
	if err := r.startLeader(cmd); err != nil {
		r.release()
		return nil, err
	}
	watcher.add(r.leader) // in case one SIGKILL takes both reins and the reaper
	return r, nil
}

// startReaper leaves the reaper within whatever sandbox start applies, for the command to inherit.
func (r *reaped) startReaper(cmd *exec.Cmd, start func(*exec.Cmd) error) error {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	_ = unix.SetNonblock(ends[0], true) // so that waiting for a report takes no thread
	r.socket = os.NewFile(uintptr(ends[0]), "reaper")
	r.reports = bufio.NewReader(r.socket)
	theirs := os.NewFile(uintptr(ends[1]), "reins")
	defer theirs.Close()
	if r.output, err = newOutput(cmd.Stdout, cmd.Stderr); err != nil {
		r.socket.Close()
		return err
	}
	r.reaper = &exec.Cmd{
		Path: "/proc/self/exe", // valid even after an upgrade has replaced the file
		Args: []string{reaper.Name}, Dir: cmd.Dir, Env: cmd.Env, Stdin: cmd.Stdin, WaitDelay: grace,
		ExtraFiles:  []*os.File{theirs, r.output.stdout, r.output.stderr},
		SysProcAttr: &syscall.SysProcAttr{Setsid: true}, // out of reach of a signal to reins' group
	}
	err = start(r.reaper)
	r.output.closeWriteEnds()
	if err != nil {
		r.release()
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok && failed.Path == r.reaper.Path {
		failed.Path = cmd.Path // the cause is the command's folder or environment
	}
	return err
}

// startLeader sends the arguments on the socket, where a command's pgrep -f cannot match them.
func (r *reaped) startLeader(cmd *exec.Cmd) error {
	var order strings.Builder
	for _, word := range append([]string{cmd.Path}, cmd.Args...) {
		order.WriteString(strconv.Quote(word) + "\n")
	}
	_, _ = r.socket.WriteString(order.String() + "\n") // if it fails, so does the read
	var err error
	switch r.leader, err = r.readReport(); {
	case err != nil:
		return fmt.Errorf("nothing could watch over it: %w", err)
	case r.leader <= 0:
		return &fs.PathError{Op: "fork/exec", Path: cmd.Path, Err: syscall.Errno(-r.leader)}
	}
	return nil
}

func (r *reaped) readReport() (int, error) {
	line, err := r.reports.ReadString('\n')
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(strings.TrimSpace(line))
}

func (r *reaped) askToStop() { _, _ = r.socket.WriteString("stop\n") }

func (r *reaped) forceToStop() {
	_ = r.reaper.Process.Signal(unix.SIGCONT) // a command can stop its parent
	if socket, err := r.socket.SyscallConn(); err == nil {
		_ = socket.Control(func(fd uintptr) { _ = unix.Shutdown(int(fd), unix.SHUT_WR) })
	}
}

func (r *reaped) wait() int {
	status, err := r.readReport()
	if err != nil { // the reaper has gone, and the command is not to run unwatched
		signalSession(r.leader, unix.SIGKILL)
		status = int(unix.SIGKILL)
	}
	r.output.wait(grace)
	return shellStatus(syscall.WaitStatus(status))
}

func (r *reaped) endAll(bool) bool {
	defer r.release()
	defer watcher.remove(r.leader)
	r.forceToStop()
	ended, err := r.readReport()
	if err != nil {
		return signalSession(r.leader, unix.SIGKILL)
	}
	return ended > 0
}

// release returns once nothing uses the command's reader and writers.
func (r *reaped) release() {
	r.socket.Close()
	r.output.wait(0)
	if r.reaper.Stdin == nil {
		go func() { _ = r.reaper.Wait() }()
		return
	}
	_ = r.reaper.Wait()
}
