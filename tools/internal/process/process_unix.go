//go:build unix

package process

import (
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
)

// session is a program that leads a session. A process that starts another session is beyond its reach.
type session struct{ cmd *exec.Cmd }

// startApart gives the program a session of its own, which has no terminal.
func startApart(cmd *exec.Cmd, start func(*exec.Cmd) error) (tree, error) {
	cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Setsid: true}, grace
	if err := watcher.ready(); err != nil {
		return nil, err
	}
	if err := start(cmd); err != nil {
		return nil, err
	}
	watcher.add(cmd.Process.Pid)
	return session{cmd}, nil
}

func (s session) askToStop() { signalSession(s.cmd.Process.Pid, unix.SIGTERM) }

func (s session) forceToStop() { signalSession(s.cmd.Process.Pid, unix.SIGKILL) }

func (s session) wait() int {
	_ = s.cmd.Wait() // ProcessState says all that matters
	status, _ := s.cmd.ProcessState.Sys().(syscall.WaitStatus)
	return shellStatus(status)
}

// endAll in a hurry waits only for the leader's own group, since the search for others can take longer than a quick command.
func (s session) endAll(hurry bool) bool {
	leader := s.cmd.Process.Pid
	sweep := func() bool {
		defer watcher.remove(leader)
		return signalSession(leader, unix.SIGKILL)
	}
	if !hurry {
		return sweep()
	}
	left := unix.Kill(-leader, unix.SIGKILL) == nil
	go sweep()
	return left
}

// signalSession reaches the session's first group and the groups that programs such as timeout make for themselves.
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
