package process_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"agent/reins/tools/internal/process"
	"agent/reins/tools/internal/sandbox"
)

// daemonScript holds the pipe "alive" and echoes there each line of the pipe "ask". It ends by itself once the test
// has closed "ask", so a failure leaves nothing behind.
const daemonScript = `exec >alive <ask 2>/dev/null; echo up; echo >ready; while read -r line; do echo "$line"; done`

// escapes are the ways in which a command leaves a daemon.
var escapes = map[string]string{
	"an ampersand":    `sh daemon &`,
	"nohup":           `nohup sh daemon >/dev/null 2>&1 &`,
	"setsid":          `setsid sh daemon &`,
	"a double fork":   `(setsid sh -c 'sh daemon &' &);`,
	"no environment":  `(env -i setsid /bin/sh daemon &);`,
	"ignored signals": `(trap "" TERM HUP INT; setsid sh daemon &);`,
	"a deep chain":    `setsid sh -c 'setsid sh -c "setsid sh daemon; :"; :' >/dev/null 2>&1 &`,
	"an odd name":     `cp /bin/sh 'a) S 1 1 (b'; setsid './a) S 1 1 (b' daemon &`,
}

// leave begins a script, which goes on once the daemon runs.
func leave(escape string) string { return escapes[escape] + " read line <ready; " }

// hold keeps a script running until the test ends.
const hold = "read line <hold"

// daemon is the test's side of daemonScript.
type daemon struct {
	*testing.T
	dir string
	ask *os.File
	// lines has what the daemon prints, and closes once it has ended.
	lines chan string
}

func newDaemon(t *testing.T) *daemon {
	t.Helper()
	d := &daemon{T: t, dir: t.TempDir(), lines: make(chan string, 8)}
	d.must(os.WriteFile(d.path("daemon"), []byte(daemonScript), 0o600))
	for _, name := range []string{"alive", "ask", "ready", "hold"} {
		d.must(syscall.Mkfifo(d.path(name), 0o600))
	}
	d.ask = d.keepOpen("ask")
	d.keepOpen("hold")
	go func() {
		defer close(d.lines)
		alive, _ := os.Open(d.path("alive"))
		defer alive.Close()
		for lines := bufio.NewScanner(alive); lines.Scan(); {
			d.lines <- lines.Text()
		}
	}()
	return d
}

func (d *daemon) keepOpen(name string) *os.File {
	pipe, err := os.OpenFile(d.path(name), os.O_RDWR, 0)
	d.must(err)
	d.Cleanup(func() { pipe.Close() })
	return pipe
}

func (d *daemon) path(name string) string { return filepath.Join(d.dir, name) }

func (d *daemon) must(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d *daemon) expect(want, otherwise string) {
	d.Helper()
	select {
	case got := <-d.lines:
		if got != want {
			d.Fatalf("%s: got %q", otherwise, got)
		}
	case <-time.After(30 * time.Second):
		d.Fatal(otherwise)
	}
}

func (d *daemon) started() { d.Helper(); d.expect("up", "the daemon did not start") }

func (d *daemon) ended() { d.Helper(); d.expect("", "the daemon still runs") }

func (d *daemon) answers() {
	d.Helper()
	fmt.Fprintln(d.ask, "there")
	d.expect("there", "the daemon was ended")
}

func shell(dir, script string) *exec.Cmd {
	cmd := exec.Command("/bin/sh", "-c", script)
	cmd.Dir = dir
	return cmd
}

func run(ctx context.Context, cmd *exec.Cmd) (process.Exit, error) {
	return process.Run(ctx, cmd, (*exec.Cmd).Start)
}

// inBackground runs a script until stop is called, which returns Run's error.
func inBackground(d *daemon, script string) (stop func() error) {
	ctx, cancel := context.WithCancel(d.Context())
	done := make(chan error, 1)
	go func() {
		_, err := run(ctx, shell(d.dir, script))
		done <- err
	}()
	return func() error { cancel(); return <-done }
}

func TestADaemonEndsWithItsCommand(t *testing.T) {
	for escape := range escapes {
		t.Run(escape, func(t *testing.T) {
			t.Parallel()
			d := newDaemon(t)
			if exit, err := run(t.Context(), shell(d.dir, leave(escape)+"exit 7")); err != nil || exit != (process.Exit{Status: 7, Stragglers: true}) {
				t.Errorf("got %+v, %v", exit, err)
			}
			d.started()
			d.ended()
		})
	}
}

func TestADaemonEndsWithItsSandboxedCommand(t *testing.T) {
	if !sandbox.Available() {
		t.Skip("this system has no Landlock")
	}
	d := newDaemon(t)
	cmd := shell(d.dir, leave("a double fork"))
	cmd.Env = []string{"PATH=" + os.Getenv("PATH")}
	exit, err := process.Run(t.Context(), cmd, sandbox.Limits{Workspace: d.dir}.Start)
	if err != nil || !exit.Stragglers {
		t.Errorf("got %+v, %v", exit, err)
	}
	d.started()
	d.ended()
	exit, err = process.Run(t.Context(), shell(d.dir, "touch refused"), sandbox.Limits{Workspace: d.dir, ReadOnly: true}.Start)
	if _, missing := os.Stat(d.path("refused")); err != nil || exit.Status == 0 || missing == nil {
		t.Errorf("the sandbox let it write: %+v, %v", exit, err)
	}
}

func TestADaemonLivesUntilItsOwnCommandIsStopped(t *testing.T) {
	t.Parallel()
	d, other := newDaemon(t), newDaemon(t)
	stop := inBackground(d, leave("ignored signals")+`trap "" TERM; `+hold)
	d.started()
	_, err := run(t.Context(), shell(other.dir, leave("setsid")))
	d.must(err)
	other.started()
	other.ended()
	d.answers()
	if err := stop(); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	d.ended()
}

func TestWhatNoCommandStartedIsSpared(t *testing.T) {
	users, servers, commands := newDaemon(t), newDaemon(t), newDaemon(t)
	users.must(shell(users.dir, leave("a double fork")).Run())
	_, err := process.RunServer(t.Context(), shell(servers.dir, leave("setsid")), (*exec.Cmd).Start)
	servers.must(err)
	_, err = run(t.Context(), shell(commands.dir, leave("setsid")))
	commands.must(err)
	commands.started()
	commands.ended()
	for _, d := range []*daemon{users, servers} {
		d.started()
		d.answers()
	}
}

func TestADaemonMayCleanUp(t *testing.T) {
	d := newDaemon(t)
	d.must(os.WriteFile(d.path("daemon"), []byte(`trap "echo cleaned; exit" TERM; `+daemonScript), 0o600))
	stop := inBackground(d, `trap "`+hold+`" TERM; `+leave("a double fork")+"echo waiting >alive; "+hold)
	d.started()
	d.expect("waiting", "the command did not go on")
	_ = stop()
	d.expect("cleaned", "the daemon got no SIGTERM")
}

func TestADaemonEndsWhenReinsIsKilled(t *testing.T) {
	const variable = "REINS_TEST_DOOMED"
	if dir := os.Getenv(variable); dir != "" { // this process plays reins
		_, _ = run(t.Context(), shell(dir, `trap "" TERM HUP; `+leave("no environment")+hold))
		return
	}
	d, anothers := newDaemon(t), newDaemon(t)
	stop := inBackground(anothers, leave("setsid")+hold)
	reins := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	reins.Env, reins.SysProcAttr = append(os.Environ(), variable+"="+d.dir), &syscall.SysProcAttr{Setpgid: true}
	d.must(reins.Start())
	d.started()
	anothers.started()
	d.must(syscall.Kill(-reins.Process.Pid, syscall.SIGKILL))
	_ = reins.Wait()
	d.ended()
	anothers.answers()
	_ = stop()
}

func TestACommandThatSignalsItsParentOrGroupLeavesNothing(t *testing.T) {
	for signal, escape := range map[string]string{"kill -9 0": "setsid", "kill $PPID": "setsid", "kill -9 $PPID": "an ampersand"} {
		t.Run(signal, func(t *testing.T) {
			d := newDaemon(t)
			if exit, err := run(t.Context(), shell(d.dir, leave(escape)+signal+"; "+hold)); err != nil || exit.Status != 137 {
				t.Errorf("got %+v, %v", exit, err)
			}
			d.started()
			d.ended()
		})
	}
}

func TestACommandGetsExactlyWhatItWasGiven(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	long := strings.Repeat("a\n\"\xff", 25_000)
	var stdout, stderr strings.Builder
	cmd := exec.Command("/bin/sh", "-c", `pwd; cat; printf '%s|' "$GODEBUG" "$@"; echo oops >&2`, "name", "", long)
	cmd.Dir, cmd.Env = dir, []string{"GODEBUG=inittrace=1", "PATH=" + os.Getenv("PATH")}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader("input\n"), &stdout, &stderr
	exit, err := run(t.Context(), cmd)
	if want := dir + "\ninput\ninittrace=1||" + long + "|"; err != nil || exit != (process.Exit{}) || stdout.String() != want || stderr.String() != "oops\n" {
		t.Errorf("got %+v, %v, with stdout %.200q and stderr %.200q", exit, err, &stdout, &stderr)
	}
}

func TestACommandInheritsNoFileOfTheReapers(t *testing.T) {
	const script = "ls /proc/$$/fd; true"
	want, _ := shell("", script).Output()
	var got strings.Builder
	cmd := shell("", script)
	cmd.Stdout = &got
	if _, err := run(t.Context(), cmd); err != nil || got.String() != string(want) {
		t.Errorf("got %q, %v; want %q", &got, err, want)
	}
}

func TestAChildMayFinishItsOutput(t *testing.T) {
	var output strings.Builder
	cmd := shell("", `leader=$$; (while kill -0 $leader 2>/dev/null; do :; done; echo late) &`)
	cmd.Stdout = &output
	if _, err := run(t.Context(), cmd); err != nil || output.String() != "late\n" {
		t.Errorf("got %q, %v", &output, err)
	}
}

func TestWhyACommandDidNotStart(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing")
	for cmd, want := range map[*exec.Cmd]error{
		exec.Command(missing):           fs.ErrNotExist,
		exec.Command("no-such-program"): exec.ErrNotFound,
		exec.Command("/dev/null"):       fs.ErrPermission,
		shell(missing, "true"):          fs.ErrNotExist,
	} {
		if _, err := run(t.Context(), cmd); !errors.Is(err, want) || !strings.Contains(err.Error(), cmd.Args[0]) {
			t.Errorf("%v: got %v, want %v", cmd, err, want)
		}
	}
}

// BenchmarkTrue shows what the reaper costs, since a server has none.
func BenchmarkTrue(b *testing.B) {
	for name, run := range map[string]func(context.Context, *exec.Cmd, func(*exec.Cmd) error) (process.Exit, error){
		"command": process.Run, "server": process.RunServer,
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				cmd := exec.Command("bash", "-c", "true")
				cmd.Stdout, cmd.Stderr = io.Discard, io.Discard
				if _, err := run(b.Context(), cmd, (*exec.Cmd).Start); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
