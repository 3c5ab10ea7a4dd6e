// Package sandbox limits where a command, and all that it starts, can write. Reads and the network stay open. It uses
// Landlock on Linux and sandbox-exec on macOS. Start at [Limits].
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

// Start starts cmd within the limits. Available must be true. Temp and cache folders are looked up in cmd.Env.
func (l Limits) Start(cmd *exec.Cmd) error {
	if !l.ReadOnly {
		return start(cmd, l.writable(cmd.Env))
	}
	writable := []string{"/dev/null"}
	if temp := l.readerTempDir(cmd.Env); temp != "" {
		writable = append(writable, temp)
		cmd.Env = append(slices.Clip(cmd.Env), "TMPDIR="+temp)
	}
	return start(cmd, writable)
}

// denialMessages are what programs print when a sandbox stops them. The system gives no other sign.
var denialMessages = []string{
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
	return slices.ContainsFunc(denialMessages, func(message string) bool { return strings.Contains(output, message) })
}
