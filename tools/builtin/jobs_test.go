//go:build unix

package builtin_test

import (
	"context"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"agent/reins/tools"
)

func background(command string) args { return args{"command": command, "background": true} }

func newJobWorkspace(t *testing.T) *workspace {
	t.Parallel()
	w := newWorkspace(t)
	w.env.Session = newSession(t)
	return w
}

func awaitOutput(w *workspace, name, want string) {
	w.Helper()
	var got string
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if got = w.call("read_file", args{"path": name}).Output; strings.Contains(got, want) {
			return
		}
	}
	w.Errorf("%s never held %q: %s", name, want, got)
}

func TestAServerRunsUntilItIsKilled(t *testing.T) {
	w := newJobWorkspace(t)
	w.env.Timeout = time.Millisecond // which is not for jobs
	started, ended := lifeline(w)
	ctx, cancel := context.WithCancel(t.Context())
	action := w.mustPrepare("shell", background("exec 3>alive; echo listening; echo >&3; until test -e ask; do sleep 0.01; done; echo asked; sleep 100"))
	w.expect(action.Run(ctx), false, "path output:1", "kill %1")
	cancel() // the task ends
	started()
	w.env.Timeout = 0
	w.put("ask", "")
	awaitOutput(w, "output:1", "listening\nasked\n[Still running")

	w.fails("shell", run("kill %2"), "%2 is not running", `Still running: %1 "exec 3>alive`)
	w.fails("shell", run("cd . && kill %1"), "its number alone")
	for command, effect := range map[string]tools.Effect{
		"kill %1": tools.Read, " kill -9 output:1;": tools.Read,
		"kill 1": tools.Risky, "kill %1 1": tools.Risky, "kill -0 %1": tools.Risky, "kill %1; rm a": tools.Risky, "kill": tools.Risky,
	} {
		if got := w.mustPrepare("shell", run(command)).Effect; got != effect {
			t.Errorf("%q is %s", command, got)
		}
	}
	w.succeeds("shell", run("kill %1"), "Stopped")
	ended()
	w.succeeds("read_file", args{"path": "output:1"}, "[Stopped.]")
	w.fails("shell", run("kill %1"), "not running")
}

func TestHowAJobEndedIsInItsOutput(t *testing.T) {
	w := newJobWorkspace(t)
	w.succeeds("shell", background("printf building; until test -e go; do sleep 0.01; done; exit 3"), "Running in the background")
	w.put("go", "")
	awaitOutput(w, "output:1", "building\n[Exit status 3.]")
	w.call("shell", args{"command": "echo slow; sleep 100", "background": true, "timeout": 1})
	awaitOutput(w, "output:2", "Timed out")
}

func TestReadingAQuietJobAgainWaitsForNews(t *testing.T) {
	w := newJobWorkspace(t)
	output := args{"path": "output:1", "offset": 2}
	w.succeeds("shell", background("echo building; until test -e go; do sleep 0.01; done; echo built; sleep 100"))
	awaitOutput(w, "output:1", "building")
	w.succeeds("read_file", output, "[Still running. ")
	w.env.Timeout = time.Second
	w.succeeds("read_file", output, "nothing new in 1s")

	w.env.Timeout = 0
	again, news := w.mustPrepare("read_file", output), make(chan tools.Result)
	go func() { news <- again.Run(t.Context()) }()
	w.put("go", "")
	w.expect(<-news, false, "built\n", "[Still running. ")
}

func TestAJobThatFailsAtOnceSaysSo(t *testing.T) {
	w := newJobWorkspace(t)
	w.fails("shell", background("echo port in use; exit 1"), "port in use\n[Exit status 1.]")
	w.env.Session = nil
	w.fails("shell", background("true"), "outside a session")
}

func TestATrailingAmpersand(t *testing.T) {
	w := newJobWorkspace(t)
	w.succeeds("shell", run("sleep 100 & echo started"), "set background to true")
	w.fails("shell", run("sh -c 'exit 4' &"), "Exit status 4")
	w.succeeds("shell", run("echo up; sleep 100 & # a server"), "Running in the background")
	w.succeeds("shell", background("echo up; sleep 100 &"), "Running in the background")
}

func TestAnInterruptEndsAJobThatIsStarting(t *testing.T) {
	w := newJobWorkspace(t)
	started, ended := lifeline(w)
	ctx, cancel := context.WithCancel(t.Context())
	go func() { started(); cancel() }()
	w.expect(w.mustPrepare("shell", background("exec 3>alive; echo >&3; sleep 100")).Run(ctx), true, "Interrupted")
	ended()
}

func TestJobsAreLimitedAndEndWithTheSession(t *testing.T) {
	w := newJobWorkspace(t)
	started, ended := lifeline(w)
	var starting sync.WaitGroup
	for range 8 {
		action := w.mustPrepare("shell", background("exec 3>alive; echo >&3; echo up; sleep 100"))
		starting.Go(func() { w.expect(action.Run(t.Context()), false, "Running") })
	}
	starting.Wait()
	started()
	w.fails("shell", background("touch ninth"), "limit is 8", "%8")
	w.lacks("ninth")
	w.env.Session.Close()
	ended()
}

// ownGroups puts each child in a process group of its own, where reins can find such groups.
func ownGroups() string {
	if _, err := os.Stat("/proc/self"); err != nil {
		return ""
	}
	return "set -m; "
}

func TestAQuietChildInAGroupOfItsOwnIsEnded(t *testing.T) {
	w := newJobWorkspace(t)
	_, ended := lifeline(w)
	w.succeeds("shell", run(ownGroups()+"exec 3>alive >/dev/null 2>&1; sleep 100 & true"))
	ended()
}

func TestADaemonEndsWithItsJob(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux can follow a daemon")
	}
	w := newJobWorkspace(t)
	started, ended := lifeline(w)
	w.succeeds("shell", background(`(setsid sh -c 'exec 3>alive; echo >&3; echo up; exec sleep 100' &); sleep 100`))
	started()
	w.succeeds("shell", run("kill %1"), "Stopped")
	ended()
}

func TestCommandsEndWhenReinsIsKilled(t *testing.T) {
	const variable = "REINS_TEST_DOOMED"
	w := newJobWorkspace(t)
	if folder := os.Getenv(variable); folder != "" { // this process plays reins
		w.env.Workspace = folder
		w.env.Live = func(tail string) { _, _ = os.Stdout.WriteString(tail) }
		w.call("shell", background(ownGroups()+`exec 3>alive; trap "" TERM HUP; sleep 100 & echo >&3; echo job; wait`))
		w.call("shell", run(ownGroups()+`exec 3>alive; trap "" TERM HUP; sleep 100 & echo ready; wait`))
		return
	}
	started, ended := lifeline(w)
	shown, err := os.Create(w.path("shown"))
	w.must(err)
	defer shown.Close()
	reins := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	reins.Env = append(os.Environ(), variable+"="+w.env.Workspace, "TMPDIR="+t.TempDir())
	reins.Stdout, reins.SysProcAttr = shown, &syscall.SysProcAttr{Setpgid: true}
	w.must(reins.Start())
	started()
	awaitOutput(w, "shown", "ready")
	w.must(syscall.Kill(-reins.Process.Pid, syscall.SIGKILL))
	_ = reins.Wait()
	ended()
}
