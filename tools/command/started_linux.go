package command

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strconv"

	"agent/reins/tools/internal/process/reaper"
)

// Started reports whether a process descends from a command of any reins, or has gone so that no one can tell.
// A command that this very process runs under does not count, so reins works inside its own commands too.
func Started(pid int) bool {
	if !reaper.Available() {
		return false
	}
	own, _ := reapersAbove(os.Getpid())
	theirs, known := reapersAbove(pid)
	return !known || slices.ContainsFunc(theirs, func(one int) bool { return !slices.Contains(own, one) })
}

// reapersAbove stops at an ancestor that cannot be read, as another user's may be hidden.
func reapersAbove(pid int) (reapers []int, known bool) {
	for pid > 0 {
		stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:]) // the name before that may hold anything
		if err != nil || len(fields) < 2 {
			break
		}
		if name, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid)); string(name) == reaper.Name+"\x00" {
			reapers = append(reapers, pid)
		}
		pid, _ = strconv.Atoi(string(fields[1])) // the kernel writes a number
		known = true
	}
	return reapers, known
}
