package process

import (
	"os/exec"
	"strconv"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// processJob is a job that is never closed, so Windows ends all its processes when reins ends.
var processJob = sync.OnceValues(func() (windows.Handle, error) {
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

// startDetached keeps the command away from the console.
func startDetached(cmd *exec.Cmd, start func(*exec.Cmd) error) (processTree, error) {
	cmd.WaitDelay = gracePeriod
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
	job, err := processJob()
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

// terminate ends the whole tree at once, as Windows has no gentler way.
func (m jobMember) terminate() {
	_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(m.cmd.Process.Pid)).Run()
}

func (m jobMember) kill() { _ = m.cmd.Process.Kill() }

func (m jobMember) wait() int {
	_ = m.cmd.Wait() // ProcessState says all that matters
	return m.cmd.ProcessState.ExitCode()
}

// killRemaining finds nothing: Windows cannot trace the children of a process that has gone.
func (jobMember) killRemaining(bool) bool { return false }
