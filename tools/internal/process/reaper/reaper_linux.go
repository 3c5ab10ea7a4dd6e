// Package reaper is the process that stands between reins and one command on Linux. As a subreaper it adopts every
// orphan of the command, so whatever the command starts stays its descendant, and nothing else is.
//
// It is a second copy of the running program, and does its work in this package's init. Go initialises packages in the
// order of their paths once their imports are ready, so with only a few standard imports this one runs long before the
// slow ones.
//
// reins and the reaper exchange lines on a socket:
//
//	reins:  the command's path and arguments, each quoted, and then an empty line
//	reaper: the command's process id, or minus the errno that kept it from starting
//	reins:  any line, at any time, to have SIGTERM sent to all
//	reaper: the command's wait status
//	reins:  the end of input, which its death also brings, to have all ended
//	reaper: 1 if it had to end something that the command left behind, else 0; no line if something could not be ended
package reaper

import (
	"bufio"
	"bytes"
	"errors"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"
)

// Name is the name that the second copy is started under. It lacks "reins", so that pkill -f reins spares it.
const Name = "command-reaper"

// The descriptors that it is started with. Its own stdin is the command's.
const (
	socketFD = 3 + iota
	stdoutFD
	stderrFD
)

const (
	settleTime  = 50 * time.Millisecond  // for a leftover to finish by itself, as git's upkeep after a commit does
	cleanupTime = 200 * time.Millisecond // between SIGTERM and SIGKILL, in which to remove a lock file
	killTime    = time.Second            // before giving up on a process that belongs to root or is stuck in the kernel
	killPause   = 10 * time.Millisecond  // between searches, since a process may fork during one

	prSetChildSubreaper = 36
)

func init() {
	if len(os.Args) == 1 && os.Args[0] == Name {
		serve()
		syscall.Exit(0) // os.Exit sleeps for a second under the race detector
	}
}

// Available reports whether /proc is mounted and numbers processes as this one does.
func Available() bool {
	self, _ := os.Readlink("/proc/self")
	return self == strconv.Itoa(os.Getpid())
}

func serve() {
	requests := bufio.NewReader(os.NewFile(socketFD, "socket"))
	argv, err := readCommand(requests)
	if err != nil {
		return
	}
	terminated := make(chan os.Signal, 1)
	signal.Notify(terminated, syscall.SIGTERM)
	leader, err := start(argv[0], argv[1:])
	if err != nil {
		errno, _ := errors.AsType[syscall.Errno](err)
		report(-int(errno))
		return
	}
	report(leader)
	exited, empty, inputClosed := make(chan struct{}), make(chan struct{}), make(chan struct{})
	go reap(leader, exited, empty)
	go readRequests(requests, inputClosed)
	select {
	case <-empty:
	case <-inputClosed:
	case <-terminated:
	}
	killRemaining(exited, empty)
}

func readCommand(requests *bufio.Reader) ([]string, error) {
	var words []string
	for {
		line, err := requests.ReadString('\n')
		if err != nil || line == "\n" {
			return words, err
		}
		word, err := strconv.Unquote(line[:len(line)-1])
		if err != nil {
			return nil, err
		}
		words = append(words, word)
	}
}

// report ignores failure: if reins has gone, the work is the same.
func report(number int) { _, _ = syscall.Write(socketFD, []byte(strconv.Itoa(number)+"\n")) }

// start gives the command a session of its own, so that a signal to its group misses the reaper.
func start(path string, args []string) (int, error) {
	_, _, _ = syscall.RawSyscall(syscall.SYS_PRCTL, prSetChildSubreaper, 1, 0) // an emulator may refuse; the group is still ended
	syscall.CloseOnExec(socketFD)
	syscall.CloseOnExec(stdoutFD)
	syscall.CloseOnExec(stderrFD)
	files := []uintptr{0, stdoutFD, stderrFD}
	pid, err := syscall.ForkExec(path, args, &syscall.ProcAttr{Env: os.Environ(), Files: files, Sys: &syscall.SysProcAttr{Setsid: true}})
	for _, file := range files {
		_ = syscall.Close(int(file))
	}
	return pid, err
}

// reap closes exited when the leader has ended, and empty when every descendant has.
func reap(leader int, exited, empty chan<- struct{}) {
	defer close(empty)
	for {
		var status syscall.WaitStatus
		switch pid, err := syscall.Wait4(-1, &status, syscall.WALL, nil); {
		case errors.Is(err, syscall.ECHILD):
			return
		case pid == leader:
			leader = 0    // a later descendant may get the same number
			close(exited) // before reins can answer the report
			report(int(status))
		}
	}
}

func readRequests(requests *bufio.Reader, inputClosed chan<- struct{}) {
	defer close(inputClosed)
	for {
		if _, err := requests.ReadString('\n'); err != nil {
			return
		}
		signalDescendants(syscall.SIGTERM)
	}
}

// killRemaining ends all descendants. If the command has exited they first get time to finish, and then SIGTERM. If it has
// not, reins has given up on it, and they get SIGKILL at once.
func killRemaining(exited, empty <-chan struct{}) {
	select {
	case <-exited:
		if closesWithin(empty, settleTime) {
			report(0)
			return
		}
		signalDescendants(syscall.SIGTERM)
		if closesWithin(empty, cleanupTime) {
			report(1)
			return
		}
	default:
	}
	for began := time.Now(); time.Since(began) < killTime; {
		signalDescendants(syscall.SIGKILL)
		if closesWithin(empty, killPause) {
			report(1)
			return
		}
	}
}

func closesWithin(event <-chan struct{}, limit time.Duration) bool {
	select {
	case <-event:
		return true
	case <-time.After(limit):
		return false
	}
}

type process struct{ pid, group int }

// signalDescendants signals whole process groups, so that a fork cannot escape. The groups hold only descendants, since the
// command has its own session. Parents come first, so that a shell cannot start its next command.
func signalDescendants(signal syscall.Signal) {
	children := childrenByParent()
	signalled := map[int]bool{}
	for queue := children[os.Getpid()]; len(queue) > 0; queue = queue[1:] {
		p := queue[0]
		if !signalled[p.group] && p.group > 1 { // kill reads 0 and -1 as more than one group
			signalled[p.group] = true
			_ = syscall.Kill(-p.group, signal)
		}
		queue = append(queue, children[p.pid]...)
		delete(children, p.pid)
	}
}

// childrenByParent reads every process, since not all kernels have /proc/PID/task/TID/children.
func childrenByParent() map[int][]process {
	children := map[int][]process{}
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")       // empty if it has gone
		fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]) // state, parent, group
		if len(fields) < 3 {
			continue
		}
		parent, _ := strconv.Atoi(string(fields[1]))
		group, _ := strconv.Atoi(string(fields[2]))
		children[parent] = append(children[parent], process{pid, group})
	}
	return children
}
