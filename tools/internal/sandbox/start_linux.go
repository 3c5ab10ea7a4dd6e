package sandbox

import (
	"fmt"
	"os/exec"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	// oldestVersion came with Linux 5.19. The first forbids every move between folders, which breaks ordinary work.
	oldestVersion   = 2
	truncateVersion = 3

	fileRights   = unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	folderRights = fileRights | unix.LANDLOCK_ACCESS_FS_REFER |
		unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE |
		unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SYM |
		unix.LANDLOCK_ACCESS_FS_MAKE_SOCK | unix.LANDLOCK_ACCESS_FS_MAKE_FIFO

	// deviceRights are granted nowhere: a new device file would be a way to the whole disk.
	deviceRights = unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK
)

// Available reports whether this system has a sandbox.
func Available() bool { return version() >= oldestVersion }

// version is Landlock's, or 0 if there is none.
func version() int {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0
	}
	return int(version)
}

// start uses the fact that Landlock binds one thread and its children, which spares running a program in between.
func start(cmd *exec.Cmd, writable []string) error {
	return onSpareThread(func() error {
		if err := restrictThread(writable, version()); err != nil {
			return fmt.Errorf(`the sandbox failed: %w; to do without, set [sandbox] mode = "off"`, err)
		}
		return cmd.Start()
	})
}

// onSpareThread runs work on a thread that ends with it.
func onSpareThread(work func() error) error {
	done := make(chan error)
	go func() {
		runtime.LockOSThread()
		if unix.Gettid() != unix.Getpid() {
			done <- work()
			return
		}
		defer runtime.UnlockOSThread() // the main thread never ends; holding it sends the work to another
		done <- onSpareThread(work)
	}()
	return <-done
}

func restrictThread(writable []string, version int) error {
	limited := unix.LandlockRulesetAttr{Handled_access_fs: folderRights | deviceRights}
	if version < truncateVersion {
		limited.Handled_access_fs &^= unix.LANDLOCK_ACCESS_FS_TRUNCATE
	}
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&limited)), unsafe.Sizeof(limited), 0)
	if errno != 0 {
		return errno
	}
	defer unix.Close(int(ruleset))
	for _, path := range writable {
		allow(ruleset, path, limited.Handled_access_fs)
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

// allow leaves a path read-only if it has gone, has become a link, or cannot take a rule.
func allow(ruleset uintptr, path string, limited uint64) {
	file, err := unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
	if err != nil {
		return
	}
	defer unix.Close(file)
	rule := unix.LandlockPathBeneathAttr{Allowed_access: limited & fileRights, Parent_fd: int32(file)}
	var info unix.Stat_t
	if unix.Fstat(file, &info) == nil && info.Mode&unix.S_IFMT == unix.S_IFDIR {
		rule.Allowed_access = limited & folderRights
	}
	_, _, _ = unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
}
