package detach

import (
	"syscall"

	"golang.org/x/sys/windows"
)

// Attributes give a process a hidden console of its own, so that it outlives this one.
func Attributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{CreationFlags: windows.CREATE_NO_WINDOW | windows.CREATE_NEW_PROCESS_GROUP}
}
