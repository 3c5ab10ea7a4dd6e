package builtin_test

import (
	"runtime"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// loseLandlock makes the kernel tell this test's thread, which ends with the test, that there is no Landlock.
func loseLandlock(w *workspace) {
	runtime.LockOSThread()
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS},
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: unix.SYS_LANDLOCK_CREATE_RULESET, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	w.must(unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&program))); errno != 0 {
		w.Fatal(errno)
	}
}

func TestASystemWithNoSandbox(t *testing.T) {
	w := newWorkspace(t)
	loseLandlock(w)
	if w.mustPrepare("shell", run("touch a")).Sandboxed {
		t.Error("it claims a sandbox")
	}
	w.succeeds("shell", run("touch a"))

	w.env.Sandbox.Mode = "require"
	w.fails("shell", run("touch b"), "no sandbox", `mode = "auto"`)
	if _, err := w.env.Runner().Run(t.Context(), "touch b"); err == nil || !strings.Contains(err.Error(), "no sandbox") {
		t.Errorf("a check got %v", err)
	}
	w.lacks("b")
}
