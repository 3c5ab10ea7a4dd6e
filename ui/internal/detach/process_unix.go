//go:build unix

package detach

import "syscall"

// Attributes put a process beyond the reach of this terminal's Ctrl+C and hang-up.
func Attributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
