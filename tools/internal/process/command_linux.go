package process

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"agent/reins/tools/internal/process/reaper"
)

// reapedCommand is a command that runs under a reaper. That package's comment gives the lines that pass on the socket.
type reapedCommand struct {
	reaper  *exec.Cmd
	socket  *os.File
	reports *bufio.Reader
	output  *output
	leader  int
}

func startCommand(cmd *exec.Cmd, start func(*exec.Cmd) error) (processTree, error) {
	if !reaper.Available() {
		return startDetached(cmd, start)
	}
	if err := cmp.Or(cmd.Err, watcher.ensureStarted()); err != nil {
		return nil, err
	}
	r := &reapedCommand{}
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

// startReaper starts the reaper through start, so that the command inherits whatever sandbox that applies.
func (r *reapedCommand) startReaper(cmd *exec.Cmd, start func(*exec.Cmd) error) error {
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
		Args: []string{reaper.Name}, Dir: cmd.Dir, Env: cmd.Env, Stdin: cmd.Stdin, WaitDelay: gracePeriod,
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

// startLeader has the reaper start the command. The arguments go over the socket, so that pgrep -f does not match the
// reaper.
func (r *reapedCommand) startLeader(cmd *exec.Cmd) error {
	var request strings.Builder
	for _, word := range append([]string{cmd.Path}, cmd.Args...) {
		request.WriteString(strconv.Quote(word) + "\n")
	}
	_, _ = r.socket.WriteString(request.String() + "\n") // if it fails, so does the read
	var err error
	switch r.leader, err = r.readReport(); {
	case err != nil:
		return fmt.Errorf("nothing could watch over it: %w", err)
	case r.leader <= 0:
		return &fs.PathError{Op: "fork/exec", Path: cmd.Path, Err: syscall.Errno(-r.leader)}
	}
	return nil
}

func (r *reapedCommand) readReport() (int, error) {
	line, err := r.reports.ReadString('\n')
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(strings.TrimSpace(line))
}

func (r *reapedCommand) terminate() { _, _ = r.socket.WriteString("stop\n") }

func (r *reapedCommand) kill() {
	_ = r.reaper.Process.Signal(unix.SIGCONT) // a command can stop its parent
	if socket, err := r.socket.SyscallConn(); err == nil {
		_ = socket.Control(func(fd uintptr) { _ = unix.Shutdown(int(fd), unix.SHUT_WR) })
	}
}

func (r *reapedCommand) wait() int {
	status, err := r.readReport()
	if err != nil { // the reaper has gone, and the command is not to run unwatched
		signalSession(r.leader, unix.SIGKILL)
		status = int(unix.SIGKILL)
	}
	r.output.wait(gracePeriod)
	return shellStatus(syscall.WaitStatus(status))
}

func (r *reapedCommand) killRemaining(bool) bool {
	defer r.release()
	defer watcher.remove(r.leader)
	r.kill()
	ended, err := r.readReport()
	if err != nil {
		return signalSession(r.leader, unix.SIGKILL)
	}
	return ended > 0
}

// release returns once nothing uses the command's reader and writers.
func (r *reapedCommand) release() {
	r.socket.Close()
	r.output.wait(0)
	if r.reaper.Stdin == nil {
		go func() { _ = r.reaper.Wait() }()
		return
	}
	_ = r.reaper.Wait()
}

// output copies what a command prints. exec.Cmd would do so, but shows the end of output only once its own process has
// exited, and a reaper outlasts its command.
type output struct {
	stdout, stderr *os.File // the ends that the command writes to
	readEnds       []*os.File
	copying        sync.WaitGroup
}

// newOutput uses one pipe if the writers are the same, which keeps the order of what is printed.
func newOutput(stdout, stderr io.Writer) (o *output, err error) {
	o = &output{}
	if o.stdout, err = o.pipeTo(stdout); err != nil {
		return nil, err
	}
	if stderr == stdout {
		o.stderr = o.stdout
	} else if o.stderr, err = o.pipeTo(stderr); err != nil {
		o.stdout.Close()
		return nil, err
	}
	return o, nil
}

func (o *output) pipeTo(w io.Writer) (*os.File, error) {
	readEnd, writeEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	if w == nil {
		w = io.Discard
	}
	o.readEnds = append(o.readEnds, readEnd)
	o.copying.Go(func() {
		defer readEnd.Close()
		_, _ = io.Copy(w, readEnd)
	})
	return writeEnd, nil
}

func (o *output) closeWriteEnds() {
	o.stdout.Close()
	o.stderr.Close()
}

// wait returns once no process holds the pipes, or the limit has passed. Nothing is copied after it.
func (o *output) wait(limit time.Duration) {
	for _, readEnd := range o.readEnds {
		_ = readEnd.SetReadDeadline(time.Now().Add(limit)) // it may be closed already
	}
	o.copying.Wait()
}
