//go:build !linux

package process

import "os/exec"

func startCommand(cmd *exec.Cmd, start func(*exec.Cmd) error) (processTree, error) {
	return startDetached(cmd, start)
}
