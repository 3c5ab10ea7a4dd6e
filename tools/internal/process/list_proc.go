//go:build unix && !darwin

package process

import (
	"os"
	"strconv"
)

// listProcesses finds none where there is no /proc.
func listProcesses() (pids []int) {
	proc, _ := os.Open("/proc")
	defer proc.Close()
	names, _ := proc.Readdirnames(0)
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil {
			pids = append(pids, pid)
		}
	}
	return pids
}
