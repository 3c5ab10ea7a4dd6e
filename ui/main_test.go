// These tests use the built program as a person or a script would, against a scripted model on loopback.
package ui_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/ui/internal/tui/termtest"
)

const (
	builtVersion = "v0.0.0-test"
	patience     = 30 * time.Second
)

var binary string

func TestMain(m *testing.M) {
	folder, err := os.MkdirTemp("", "reins-test")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(folder)
	binary = filepath.Join(folder, "reins.exe") // Windows needs the suffix, and the rest allow it
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags", "-s -X agent/reins/ui/internal/cli.version="+builtVersion, "-o", binary, "..")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, output))
	}
	if signal.Ignored(syscall.SIGHUP) { // as under nohup; reins would inherit that
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	termtest.RunManyAtOnce()
	m.Run()
}

// user has a home, a workspace and a model server of their own, and none of this machine's settings.
type user struct {
	t     testing.TB
	home  string // REINS_HOME
	work  string // where commands start
	env   []string
	model *fakemodel.Server // named by OPENAI_BASE_URL, so that no test falls back on a real server
}

func newUser(t testing.TB, wire fakemodel.Wire, options ...fakemodel.Option) *user {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	u := &user{t: t, home: filepath.Join(root, "reins"), work: filepath.Join(root, "work"), model: fakemodel.Start(t, wire, options...)}
	u.env = []string{
		"HOME=" + root, "REINS_HOME=" + u.home, "OPENAI_BASE_URL=" + u.model.URL,
		"PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8", "TERM=xterm-256color",
	}
	if err := os.Mkdir(u.work, 0o700); err != nil {
		t.Fatal(err)
	}
	return u
}

// command returns reins, ready to start in the workspace. It is killed if it outlives the test.
func (u *user) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(u.t.Context(), binary, args...)
	cmd.Dir, cmd.Env = u.work, u.env
	return cmd
}

func (u *user) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(u.work, name)
}

// write saves a file, named from the workspace.
func (u *user) write(name, text string) {
	u.t.Helper()
	if err := os.MkdirAll(filepath.Dir(u.path(name)), 0o700); err != nil {
		u.t.Fatal(err)
	}
	if err := os.WriteFile(u.path(name), []byte(text), 0o600); err != nil {
		u.t.Fatal(err)
	}
}

// read returns a file's text, or "" if it is not there.
func (u *user) read(name string) string {
	text, _ := os.ReadFile(u.path(name))
	return string(text)
}

func (u *user) configure(toml string) {
	u.t.Helper()
	u.write(filepath.Join(u.home, "config.toml"), toml)
}

// lastRequest returns what the model was last sent.
func (u *user) lastRequest() fakemodel.Request {
	u.t.Helper()
	requests := u.model.Requests()
	if len(requests) == 0 {
		u.t.Fatal("the model was never asked")
	}
	return requests[len(requests)-1]
}

// outcome is how a command with no terminal ended.
type outcome struct {
	t              testing.TB
	status         int
	stdout, stderr string
}

func (u *user) run(args ...string) outcome {
	u.t.Helper()
	return u.start(u.command(args...))()
}

// start returns a function that waits for the command.
func (u *user) start(cmd *exec.Cmd) (wait func() outcome) {
	u.t.Helper()
	var stdout, stderr bytes.Buffer
	if cmd.Stderr = &stderr; cmd.Stdout == nil {
		cmd.Stdout = &stdout
	}
	if err := cmd.Start(); err != nil {
		u.t.Fatal(err)
	}
	return func() outcome {
		defer time.AfterFunc(patience, func() { _ = cmd.Process.Kill() }).Stop()
		_ = cmd.Wait() // the status says it
		return outcome{u.t, cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
	}
}

// expect requires the exit status, and each of the phrases on stderr.
func (o outcome) expect(status int, phrases ...string) outcome {
	o.t.Helper()
	if o.status != status {
		o.t.Fatalf("exit status %d, want %d\nstdout: %s\nstderr: %s", o.status, status, o.stdout, o.stderr)
	}
	contains(o.t, o.stderr, phrases...)
	return o
}

func contains(t testing.TB, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("no %q in:\n%s", phrase, text)
		}
	}
}

func eventually(t testing.TB, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !condition(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// shell and writeFile are a model's calls.
func shell(command string) fakemodel.Step {
	return call("shell", map[string]string{"command": command})
}

func writeFile(path, content string) fakemodel.Step {
	return call("write_file", map[string]string{"path": path, "content": content})
}

func call(tool string, arguments map[string]string) fakemodel.Step {
	encoded, _ := json.Marshal(arguments)
	return fakemodel.Use(tool, string(encoded))
}
