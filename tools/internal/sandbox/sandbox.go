// Package sandbox limits where a command, and all that it starts, can write. Reads and the network stay open.
package sandbox

import (
	"os/exec"
	"slices"
	"strings"
)

// Limits says what a command may change. Its paths are absolute.
type Limits struct {
	Workspace string   // with no links in it
	ReadOnly  bool     // it gets one temp folder and nothing else
	Writable  []string // beyond the workspace, its git folders, temp folders and build caches
	Private   []string // left out of the folders that hold them
}

// Start starts cmd within the limits, which needs Available. The folders that it may use come from cmd.Env.
func (l Limits) Start(cmd *exec.Cmd) error {
	if !l.ReadOnly {
		return start(cmd, l.writable(cmd.Env))
	}
	writable := []string{"/dev/null"}
	if scratch := l.scratch(cmd.Env); scratch != "" {
		writable = append(writable, scratch)
		cmd.Env = append(slices.Clip(cmd.Env), "TMPDIR="+scratch)
	}
	return start(cmd, writable)
}

// refusals are how programs report what a sandbox does to them. The system itself tells no one.
var refusals = []string{
	"permission denied", "operation not permitted", "eacces", "eperm:", "权限不够", "不允许的操作",
	"readonly database", "unable to open database file", "no new privileges", "snap-confine",
}

// MayExplain reports whether a sandbox could be why a command ended with this status and output.
func MayExplain(status int, output string) bool {
	const notExecutable = 126
	if status == 0 || status == notExecutable {
		return false
	}
	output = strings.ReplaceAll(strings.ToLower(output), "permission denied (publickey", "") // a server said that
	return slices.ContainsFunc(refusals, func(refusal string) bool { return strings.Contains(output, refusal) })
}
