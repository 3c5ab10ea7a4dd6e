//go:build unix

package process

import (
	_ "embed" // for the script
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// session is a program that leads a session. A process that starts another session is beyond its reach.
type session struct{ cmd *exec.Cmd }

// startDetached gives the program a session of its own, which has no terminal.
func startDetached(cmd *exec.Cmd, start func(*exec.Cmd) error) (processTree, error) {
	cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Setsid: true}, gracePeriod
	if err := watcher.ensureStarted(); err != nil {
		return nil, err
	}
	if err := start(cmd); err != nil {
		return nil, err
	}
	watcher.add(cmd.Process.Pid)
	return session{cmd}, nil
}

func (s session) terminate() { signalSession(s.cmd.Process.Pid, unix.SIGTERM) }

func (s session) kill() { signalSession(s.cmd.Process.Pid, unix.SIGKILL) }

func (s session) wait() int {
	_ = s.cmd.Wait() // ProcessState says all that matters
	status, _ := s.cmd.ProcessState.Sys().(syscall.WaitStatus)
	return shellStatus(status)
}

// killRemaining kills what is left of the session. If quick is set, it waits only for the leader's own group, since the
// search for other groups can take longer than a short command.
func (s session) killRemaining(quick bool) bool {
	leader := s.cmd.Process.Pid
	sweep := func() bool {
		defer watcher.remove(leader)
		return signalSession(leader, unix.SIGKILL)
	}
	if !quick {
		return sweep()
	}
	left := unix.Kill(-leader, unix.SIGKILL) == nil
	go sweep()
	return left
}

// signalSession signals every process group in a session. Programs such as timeout make groups of their own.
func signalSession(session int, signal syscall.Signal) (reached bool) {
	groups := map[int]bool{session: true}
	for _, pid := range listProcesses() {
		if its, _ := unix.Getsid(pid); its != session {
			continue
		}
		if group, err := unix.Getpgid(pid); err == nil && group > 1 {
			groups[group] = true
		}
	}
	for group := range groups {
		reached = unix.Kill(-group, signal) == nil || reached
	}
	return reached
}

func shellStatus(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}

//go:embed watcher.sh
var watcherScript string

// watcher is a shell script that kills the running commands when reins dies. After a SIGKILL, only another process can.
var watcher sessionWatcher

type sessionWatcher struct {
	mu       sync.Mutex
	input    io.Writer // nil until the first command
	sessions []string
}

// ensureStarted is called before a command starts, so that registering the command then takes only one write.
func (w *sessionWatcher) ensureStarted() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.send()
}

func (w *sessionWatcher) add(session int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.sessions = append(w.sessions, strconv.Itoa(session))
	_ = w.send() // it has just worked, and the next command tries again
}

func (w *sessionWatcher) remove(session int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if i := slices.Index(w.sessions, strconv.Itoa(session)); i >= 0 {
		w.sessions = slices.Delete(w.sessions, i, i+1)
	}
	_ = w.send()
}

// send sends the whole list of sessions. It starts a watcher first if there is none, or it has been killed.
func (w *sessionWatcher) send() error {
	line := strings.Join(w.sessions, " ") + "\n"
	if w.input != nil {
		if _, err := io.WriteString(w.input, line); err == nil {
			return nil
		}
	}
	cmd := exec.Command("/bin/sh", "-c", watcherScript)
	cmd.Dir, cmd.Env = "/", []string{}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // out of reach of a signal to reins' group
	input, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return fmt.Errorf("nothing could watch over it: %w", err)
	}
	go func() { _ = cmd.Wait() }()
	w.input = input
	_, err = io.WriteString(input, line)
	return err
}
