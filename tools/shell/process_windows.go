package shell

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"

	"golang.org/x/sys/windows"
)

// isolate keeps the command away from the console.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
}

// askToStop ends the whole tree at once, as Windows has no gentler way. If it fails, Wait kills the shell.
func askToStop(leader *os.Process) {
	_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(leader.Pid)).Run()
}

// endAll finds nothing: Windows cannot trace the children of a process that has gone.
func endAll(*os.Process) bool { return false }

func status(state *os.ProcessState) int { return state.ExitCode() }
