package reaper

import (
	"bytes"
	"os"
	"strconv"
	"syscall"
)

type process struct{ pid, group int }

// signalDescendants signals whole groups, which a fork cannot outrun. They hold only descendants, since a group lies
// within a session and the command began its own. Parents come first, so that a shell cannot go on to its next command.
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
