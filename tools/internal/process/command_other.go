//go:build !linux

package process

import "os/exec"

func startCommand(cmd *exec.Cmd, start func(*exec.Cmd) error) (tree, error) {
	return startApart(cmd, start)
}
