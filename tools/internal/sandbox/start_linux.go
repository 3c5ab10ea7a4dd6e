package sandbox

import (
	"fmt"
	"os/exec"
	"runtime"

	landlock "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"
)

const (
	// oldestVersion came with Linux 5.19. The first forbids every move between folders, which breaks ordinary work.
	oldestVersion   = 2
	truncateVersion = 3

	fileRights   = landlock.AccessFSWriteFile | landlock.AccessFSTruncate
	folderRights = fileRights | landlock.AccessFSRefer |
		landlock.AccessFSRemoveDir | landlock.AccessFSRemoveFile |
		landlock.AccessFSMakeDir | landlock.AccessFSMakeReg | landlock.AccessFSMakeSym |
		landlock.AccessFSMakeSock | landlock.AccessFSMakeFifo

	// deviceRights are granted nowhere: a new device file would be a way to the whole disk.
	deviceRights = landlock.AccessFSMakeChar | landlock.AccessFSMakeBlock
)

// Available reports whether this system has a sandbox.
func Available() bool { return version() >= oldestVersion }

// start restricts one thread and starts cmd from it, which takes 2 ms. go-landlock's higher-level API restricts the whole
// process, so it would need a helper program, at 30 ms a command.
func start(cmd *exec.Cmd, writable []string) error {
	return onDisposableThread(func() error {
		if err := restrictThread(writable, version()); err != nil {
			return fmt.Errorf(`the sandbox failed: %w; to do without, set [sandbox] mode = "off"`, err)
		}
		return cmd.Start()
	})
}

// onDisposableThread runs work on an OS thread that is destroyed afterwards, so that its restrictions affect nothing else.
func onDisposableThread(work func() error) error {
	done := make(chan error)
	go func() {
		runtime.LockOSThread()
		if unix.Gettid() != unix.Getpid() {
			done <- work()
			return
		}
		defer runtime.UnlockOSThread() // the main thread never ends; holding it sends the work to another
		done <- onDisposableThread(work)
	}()
	return <-done
}

// version returns Landlock's ABI version, or 0 if the kernel has no Landlock.
func version() int {
	version, err := landlock.LandlockGetABIVersion()
	if err != nil {
		return 0
	}
	return version
}

// restrictThread lets the calling thread, and the processes that it starts, write only at and below the given paths.
func restrictThread(writable []string, version int) error {
	handled := uint64(folderRights | deviceRights)
	if version < truncateVersion {
		handled &^= landlock.AccessFSTruncate
	}
	ruleset, err := landlock.LandlockCreateRuleset(&landlock.RulesetAttr{HandledAccessFS: handled}, 0)
	if err != nil {
		return err
	}
	defer unix.Close(ruleset)
	for _, path := range writable {
		allow(ruleset, path, handled)
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	return landlock.LandlockRestrictSelf(ruleset, 0)
}

// allow adds a rule that makes path writable. A path that has gone, has become a link, or cannot take a rule stays read-only.
func allow(ruleset int, path string, handled uint64) {
	file, err := unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
	if err != nil {
		return
	}
	defer unix.Close(file)
	rule := landlock.PathBeneathAttr{AllowedAccess: handled & fileRights, ParentFd: file}
	var info unix.Stat_t
	if unix.Fstat(file, &info) == nil && info.Mode&unix.S_IFMT == unix.S_IFDIR {
		rule.AllowedAccess = handled & folderRights
	}
	_ = landlock.LandlockAddPathBeneathRule(ruleset, &rule, 0)
}
