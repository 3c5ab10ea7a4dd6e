//go:build unix

package check_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agent/reins/tools"
)

func requireSandbox(k *task) {
	k.env.Sandbox.Mode = "require"
	if _, err := k.env.Runner().Run(k.Context(), "true"); err != nil {
		k.Skip(err)
	}
}

func TestACheckIsSandboxedAndSaysSo(t *testing.T) {
	k := newTask(t)
	requireSandbox(k)
	cache, err := os.UserCacheDir()
	k.must(err)
	k.must(os.MkdirAll(cache, 0o700))
	outside, err := os.MkdirTemp(cache, "reins-test-")
	k.must(err)
	defer os.RemoveAll(outside)
	if strings.Contains(outside, "/tmp/") {
		t.Skip("it needs a home outside the temp folders")
	}
	k.env.Environ = []string{"PATH=" + os.Getenv("PATH"), "OUTSIDE=" + outside}
	k.session.Required.Commands = []string{`touch "$OUTSIDE/new"`}
	if got := k.run("")[0]; got.Passed || !strings.Contains(got.Detail, "[sandbox] writable") {
		t.Errorf("got %+v", got)
	}
	k.env.Sandbox = tools.Sandbox{Writable: []string{outside}}
	k.expect(k.run(""), passed("command", `touch "$OUTSIDE/new"`))
}

func TestAnInterpreterCannotWriteToTheWorkspace(t *testing.T) {
	k := newTask(t)
	requireSandbox(k)
	programs := t.TempDir()
	script := "#!/bin/sh\necho > \"$TARGET\"\necho '{\"a.py\": \"line 1: asked\"}'\n"
	k.must(os.WriteFile(filepath.Join(programs, "python3"), []byte(script), 0o755))
	k.env.Environ = []string{"PATH=" + programs, "TARGET=" + k.path("new")}
	k.write("a.py", "x = 1\n")
	k.expect(k.run(""), failed("syntax", "a.py", "line 1: asked"))
	if _, err := os.Stat(k.path("new")); err == nil {
		t.Error("it wrote to the workspace")
	}
}
