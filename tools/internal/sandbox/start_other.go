//go:build !linux && !darwin

package sandbox

import (
	"errors"
	"os/exec"
)

// Available reports whether this system has a sandbox.
func Available() bool { return false }

func start(*exec.Cmd, []string) error { return errors.ErrUnsupported }
