//go:build unix

package builtin_test

import (
	"context"
	"io"
	"os"
	"syscall"
	"testing"
	"time"

	"agent/reins/tools"
)

func run(command string) args { return args{"command": command} }

func TestACommandsEffect(t *testing.T) {
	w := newWorkspace(t)
	if a := w.mustPrepare("shell", run("ls | wc -l")); a.Effect != tools.Read || a.Why != "" || !a.Command || a.Subject != "ls | wc -l" {
		t.Errorf("got %+v", a)
	}
	if a := w.mustPrepare("shell", run("ls && touch x")); a.Effect != tools.Risky || a.Why != "runs touch" {
		t.Errorf("got %+v", a)
	}
	w.lacks("x")
	w.fails("shell", run(" "), "empty")
	w.fails("shell", run(numbered(20_000)), "write_file")
	w.fails("shell", args{"command": "ls", "timeout": -1}, "negative")
}

func TestACommandsOutcome(t *testing.T) {
	w := newWorkspace(t)
	t.Setenv("KEPT_BACK", "key")
	w.gives("shell", run("pwd; echo two >&2; echo three"), w.env.Workspace+"\ntwo\nthree\n")
	w.gives("shell", run(`cat; echo "[$KEPT_BACK] $PAGER $GIT_EDITOR"; test -t 1 || echo piped`), "[] cat true\npiped\n")
	w.gives("shell", run(`printf 'a\377b'`), "a\uFFFDb")
	w.succeeds("shell", args{"command": "true", "timeout": 1 << 62}, "no output")
	w.succeeds("shell", run("seq 1 900000; echo LAST"), "1\n2\n3\n", "bytes cut", "900000\nLAST\n")
	w.fails("shell", run("kill -KILL $$"), "Exit status 137")
	w.fails("shell", run("--version"), "not found")
	if result := w.call("shell", run("printf oops; exit 3")); result.Output != "oops\n[Exit status 3.]" || result.Note != "exit 3" || !result.Failed {
		t.Errorf("got %+v", result)
	}
	w.must(os.Remove(w.env.Workspace))
	w.fails("shell", run("true"), "did not start")
}

// lifeline makes a pipe named "alive". Once a command has it open, started returns; once no process has, ended does.
func lifeline(w *workspace) (started, ended func()) {
	w.must(syscall.Mkfifo(w.path("alive"), 0o644))
	opened, closed := make(chan struct{}), make(chan struct{})
	go func() {
		pipe, _ := os.Open(w.path("alive"))
		defer pipe.Close()
		_, _ = pipe.Read(make([]byte, 1))
		close(opened)
		_, _ = io.Copy(io.Discard, pipe)
		close(closed)
	}()
	await := func(event <-chan struct{}, what string) func() {
		return func() {
			select {
			case <-event:
			case <-time.After(30 * time.Second):
				w.Errorf("the command never %s", what)
			}
		}
	}
	return await(opened, "started"), await(closed, "ended whole")
}

func TestAnInterruptEndsEverythingACommandStarted(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	started, ended := lifeline(w)
	ctx, cancel := context.WithCancel(t.Context())
	go func() { started(); cancel() }()
	command := `exec 3>alive; trap "" TERM; sleep 100 & echo partial; echo >&3; wait`
	if _, err := os.Stat("/proc/self"); err == nil {
		command = "set -m; " + command // each job gets a process group of its own
	}
	w.expect(w.mustPrepare("shell", run(command)).Run(ctx), true, "partial\n", "Interrupted")
	ended()
}

func TestABackgroundChildDoesNotHoldTheCall(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	_, ended := lifeline(w)
	w.succeeds("shell", run("exec 3>alive; (sleep 100; touch late) & echo OK"), "OK\n", "background was stopped")
	ended()
	w.lacks("late")
}

func TestTimeouts(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.env.Timeout = 50 * time.Millisecond
	w.fails("shell", run("sleep 100"), "Timed out after 50ms")
	w.fails("shell", args{"command": "sleep 100", "timeout": 1}, "Timed out after 1s")
	w.gives("shell", args{"command": "sleep 0.1; echo done", "timeout": 60}, "done\n")
}

func TestAMissingProgramPointsToItsVersionedName(t *testing.T) {
	w := newWorkspace(t)
	w.put("bin/plum3", "")
	w.must(os.Chmod(w.path("bin/plum3"), 0o755))
	t.Setenv("PATH", w.path("bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
	w.fails("shell", args{"command": "plum"}, "plum3 is installed")
}

func TestAProgressBarBuriesNothing(t *testing.T) {
	w := newWorkspace(t)
	const bar = `for n in $(seq 900); do printf '\r\033[32m%d of 900' $n; done; echo`
	w.succeeds("shell", args{"command": bar + "; echo warning; " + bar}, "900 of 900\nwarning\n900 of 900\n[As in a terminal")
}

func TestACommandThatOnlySetsSomethingIsToldThatItDoesNotLast(t *testing.T) {
	w := newWorkspace(t)
	w.put("env/activate", "A=1\n")
	for _, command := range []string{"cd env", "ls && . env/activate", "export A=1"} {
		w.succeeds("shell", args{"command": command}, "does not last")
	}
	w.gives("shell", args{"command": "cd env && ls"}, "activate\n")
}
