package process

import "golang.org/x/sys/unix"

func listProcesses() (pids []int) {
	processes, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for _, process := range processes {
		pids = append(pids, int(process.Proc.P_pid))
	}
	return pids
}
