//go:build unix

package process

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// startApart gives the command a session of its own, which has no terminal.
func startApart(cmd *exec.Cmd, start func(*exec.Cmd) error) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := watcher.ready(); err != nil {
		return err
	}
	if err := start(cmd); err != nil {
		return err
	}
	watcher.add(cmd.Process.Pid)
	return nil
}

func askToStop(leader *os.Process) { signalSession(leader.Pid, unix.SIGTERM) }

func forceToStop(leader *os.Process) { signalSession(leader.Pid, unix.SIGKILL) }

// endAll reports whether there was anything left to end. In a hurry it waits only for the leader's own group,
// since the search for others can take longer than a quick command.
func endAll(leader *os.Process, hurry bool) bool {
	sweep := func() bool {
		defer watcher.remove(leader.Pid)
		return signalSession(leader.Pid, unix.SIGKILL)
	}
	if !hurry {
		return sweep()
	}
	left := unix.Kill(-leader.Pid, unix.SIGKILL) == nil
	go sweep()
	return left
}

// signalSession reaches the session's first group and, where /proc lists them, the groups that programs
// such as timeout make for themselves.
func signalSession(session int, signal syscall.Signal) (reached bool) {
	groups := map[int]bool{session: true}
	proc, _ := os.Open("/proc")
	defer proc.Close()
	processes, _ := proc.Readdirnames(0) // none, where there is no /proc
	for _, process := range processes {
		pid, err := strconv.Atoi(process)
		if err != nil {
			continue
		}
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

func status(state *os.ProcessState) int {
	if wait, ok := state.Sys().(syscall.WaitStatus); ok && wait.Signaled() {
		return 128 + int(wait.Signal())
	}
	return state.ExitCode()
}
