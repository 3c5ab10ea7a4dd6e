package sandbox

import (
	"os"
	"os/exec"
)

const launcher = "/usr/bin/sandbox-exec" // never one from the PATH

// Available reports whether this system has a sandbox.
func Available() bool {
	_, err := os.Stat(launcher)
	return err == nil
}

func start(cmd *exec.Cmd, writable []string) error {
	cmd.Args = append([]string{launcher, "-p", profile(writable), cmd.Path}, cmd.Args[1:]...)
	cmd.Path = launcher
	return cmd.Start()
}
