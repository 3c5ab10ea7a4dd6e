//go:build unix

package setup

import "syscall"

// detached puts a process beyond the reach of this terminal's Ctrl+C and hang-up.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
