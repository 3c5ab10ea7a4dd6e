package process

import (
	"os/exec"
	"strconv"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// lifetime is a job that is never closed, so Windows ends all its processes when reins ends.
var lifetime = sync.OnceValues(func() (windows.Handle, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	return job, err
})

// jobMember is a program in the lifetime job.
type jobMember struct{ cmd *exec.Cmd }

// startApart keeps the command away from the console.
func startApart(cmd *exec.Cmd, start func(*exec.Cmd) error) (tree, error) {
	cmd.WaitDelay = grace
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
	job, err := lifetime()
	if err != nil {
		return nil, err
	}
	if err := start(cmd); err != nil {
		return nil, err
	}
	_ = cmd.Process.WithHandle(func(process uintptr) {
		_ = windows.AssignProcessToJobObject(job, windows.Handle(process)) // it may have ended already
	})
	return jobMember{cmd}, nil
}

// askToStop ends the whole tree at once, as Windows has no gentler way.
func (m jobMember) askToStop() {
	_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(m.cmd.Process.Pid)).Run()
}

func (m jobMember) forceToStop() { _ = m.cmd.Process.Kill() }

func (m jobMember) wait() int {
	_ = m.cmd.Wait() // ProcessState says all that matters
	return m.cmd.ProcessState.ExitCode()
}

// endAll finds nothing: Windows cannot trace the children of a process that has gone.
func (jobMember) endAll(bool) bool { return false }
