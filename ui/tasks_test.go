//go:build linux

package ui_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/ui/internal/tui/termtest"
)

// taskRow is a row of `tasks --json`.
type taskRow struct {
	Session, State, Title string
	Asks                  struct {
		Question int
		Subject  string
	}
}

// awaitTask waits until the first task of the list is in a state.
func (u *user) awaitTask(state string) (row taskRow) {
	u.t.Helper()
	eventually(u.t, "a task is "+state, func() bool {
		var rows []taskRow
		if err := json.Unmarshal([]byte(u.run("tasks", "--json").expect(0).stdout), &rows); err != nil || len(rows) == 0 {
			return false
		}
		row = rows[0]
		return row.State == state
	})
	return row
}

func (u *user) socketOf(session string) string { return filepath.Join(u.home, "sockets", session) }

// ownerOf returns the process that runs a session, or 0.
func (u *user) ownerOf(session string) (pid int) {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: u.socketOf(session)})
	if err != nil {
		return 0
	}
	defer conn.Close()
	raw, _ := conn.SyscallConn()
	_ = raw.Control(func(fd uintptr) {
		if peer, err := syscall.GetsockoptUcred(int(fd), syscall.SOL_SOCKET, syscall.SO_PEERCRED); err == nil {
			pid = int(peer.Pid)
		}
	})
	return pid
}

// newSteerer returns a user whose data folder is short enough for the test itself to reach a socket. No worker outlives the test.
func newSteerer(t testing.TB) *user {
	u := newUser(t, fakemodel.OpenAI)
	home, err := os.MkdirTemp("", "reins")
	if err != nil {
		t.Fatal(err)
	}
	u.home, u.env = home, append(u.env, "REINS_HOME="+home)
	t.Cleanup(func() {
		sockets, _ := os.ReadDir(filepath.Join(home, "sockets"))
		for _, socket := range sockets {
			if pid := u.ownerOf(socket.Name()); pid > 0 && pid != os.Getpid() {
				_ = syscall.Kill(pid, syscall.SIGKILL)
			}
		}
		_ = os.RemoveAll(home)
	})
	return u
}

func (u *user) detach(args ...string) (session string) {
	u.t.Helper()
	return strings.TrimSpace(u.run(append([]string{"run", "--detach"}, args...)...).expect(0).stdout)
}

func TestADetachedTaskIsApprovedDeniedAndWaitedFor(t *testing.T) {
	t.Parallel()
	u := newSteerer(t)
	u.write("bin/notify-send", "#!/bin/sh\necho \"$@\" >> \"$HOME/notices\"\n")
	if err := os.Chmod(u.path("bin/notify-send"), 0o700); err != nil {
		t.Fatal(err)
	}
	u.env = append(u.env, "PATH="+u.path("bin")+":"+os.Getenv("PATH"))
	u.model.Script(shell("echo one >> ledger"), shell("echo two >> ledger"))
	id := u.detach("Keep the ledger")

	first := u.awaitTask("waiting")
	contains(t, u.run("tasks").expect(0).stdout, id, "┃ echo one >> ledger")
	u.run("tasks", "approve", id, "--question", fmt.Sprint(first.Asks.Question)).expect(0, "yes to shell echo one")
	eventually(t, "it asks again", func() bool { return u.awaitTask("waiting").Asks.Subject == "echo two >> ledger" })
	u.run("tasks", "approve", id, "--question", fmt.Sprint(first.Asks.Question)).expect(1, "another waits")
	u.run("tasks", "deny", id[:6], "One", "is", "enough").expect(0)

	contains(t, u.run("tasks", "wait", id).expect(0, "changed ledger").stdout, "All finished.")
	contains(t, u.lastRequest().News(), "One is enough")
	contains(t, u.run("audit", "--json").stdout, `"from":`, `"reins tasks"`)
	u.run("tasks", "approve", id).expect(1, "not waiting")
	u.run("tasks", "pause", "ffff").expect(2, "no such session")
	eventually(t, "the user is told", func() bool { return strings.Contains(u.read("../notices"), "reins: completed: Keep the ledger") })
	contains(t, u.read("../notices")+u.read("ledger"), "reins: needs you: Keep the ledger", "one\n")
}

func TestAStoppedTaskIsCarriedOnWithItsFlags(t *testing.T) {
	t.Parallel()
	u := newSteerer(t)
	u.model.Script(hanging("Half way"), shell("touch allowed"), writeFile("a.txt", "a\n"))
	id := u.detach("--approve", "edits", "--allow", "touch *", "Work")
	eventually(t, "it is asked", func() bool { return len(u.model.Requests()) == 1 })
	u.run("run", "--session", id, "Mine").expect(1, "another reins")
	u.run("tasks", "pause", id).expect(0)
	u.run("tasks", "wait", id).expect(130)
	u.run("tasks", "send", id, "Go on").expect(0)
	u.run("tasks", "wait", id).expect(0, "a.txt", "allowed")
	u.run("tasks", "cancel", id).expect(1, "nothing to stop")
}

func TestAMessageFromAfarDoesNotTakeUpALooserModeThanTheConfigs(t *testing.T) {
	t.Parallel()
	u := newSteerer(t)
	u.run("run", "--approve", "all", "--protect", "a.txt", "Hello").expect(0)
	u.model.Script(writeFile("a.txt", "a\n"))
	u.run("tasks", "send", u.awaitTask("completed").Session, "Go on").expect(0)
	contains(t, u.awaitTask("waiting").Asks.Subject, "a.txt")
}

func TestADetachedRunReportsWhyItCannotStart(t *testing.T) {
	t.Parallel()
	u := newSteerer(t)
	u.run("run", "Hello").expect(0)
	u.run("run", "--detach", "-c").expect(2, "no unfinished task")
	u.run("run", "--detach").expect(2, "no prompt")
}

func TestATasksOwnCommandCannotSteerIt(t *testing.T) {
	t.Parallel()
	u := newSteerer(t)
	u.configure("sandbox.mode = 'off'")
	u.write("later.sh", fmt.Sprintf("until test -e go; do sleep 0.02; done; setsid %s tasks approve $(ls \"$REINS_HOME/sockets\") > tried 2>&1; echo ended >> tried", binary))
	u.model.Script(fakemodel.Use("shell", `{"command": "sh later.sh", "background": true}`), shell("touch forbidden"))
	id := u.detach("--allow", "sh later.sh", "Work")
	u.awaitTask("waiting")
	u.write("go", "")
	eventually(t, "it has tried", func() bool { return strings.Contains(u.read("tried"), "ended") })
	contains(t, u.read("tried"), "cannot steer a task")
	u.run("tasks", "deny", id).expect(0)
	u.run("tasks", "wait", id).expect(0)
}

func TestBadClientsNeitherSteerNorDelayATask(t *testing.T) {
	t.Parallel()
	u := newSteerer(t)
	u.model.Script(shell("echo x >> ledger"))
	id := u.detach("Work")
	question := u.awaitTask("waiting").Asks.Question
	approve := fmt.Sprintf(`{"protocol": 1, "op": "answer", "number": %d, "answer": {"Choice": "yes"}}`, question)
	for _, sent := range []string{"", "\x00\xff rubbish", `{"protocol": 1, "op": "wat`, `{"protocol": 1, "op": "watch"}`, approve, approve + "{}", `{"protocol": 9, "op": "cancel"}`} {
		conn, err := net.Dial("unix", u.socketOf(id))
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close() // none reads its reply
		_, _ = conn.Write([]byte(sent))
	}
	u.run("tasks", "deny", id).expect(0)
	if u.run("tasks", "wait", id).expect(0); u.read("ledger") != "" {
		t.Error("a client that met no challenge has approved")
	}
	if info, err := os.Stat(filepath.Join(u.home, "sockets")); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the sockets' folder: %v, %v", info, err)
	}
}

func TestAnotherVersionAtTheSocketIsNamed(t *testing.T) {
	t.Parallel()
	u := newSteerer(t)
	u.model.Script(hanging("Half way"))
	id := u.detach("Work")
	defer syscall.Kill(u.ownerOf(id), syscall.SIGKILL) //nolint:errcheck // it is the test's own worker
	_ = os.Remove(u.socketOf(id))
	later, err := net.Listen("unix", u.socketOf(id))
	if err != nil {
		t.Fatal(err)
	}
	defer later.Close()
	go func() {
		for conn, err := later.Accept(); err == nil; conn, err = later.Accept() {
			_, _ = conn.Write([]byte(`{"protocol": 2, "error": ["in", "a new form"]}`))
			defer conn.Close()
		}
	}()
	u.run("tasks", "pause", id).expect(1, "another version of reins")
}

func TestKilledWorkersAndClientsLoseNoStepAndRepeatNoCommand(t *testing.T) {
	t.Parallel()
	u, dice := newSteerer(t), rand.New(rand.NewPCG(*killSeed, 7))
	w := &worker{job: job{"job", 12}, asked: make(chan struct{}, 1)}
	u.model.Each(w.answer)
	id := u.detach("--approve", "edits", "Work.")
	for killed := 0; !strings.Contains(u.run("tasks").stdout, "completed"); {
		client := u.command("tasks", "approve", id)
		wait := u.start(client)
		time.Sleep(time.Duration(dice.IntN(80_000)) * time.Microsecond)
		if pid := u.ownerOf(id); killed < *kills && pid > 0 {
			killed++
			_ = syscall.Kill([]int{pid, client.Process.Pid}[dice.IntN(2)], syscall.SIGKILL)
		}
		if wait(); strings.Contains(u.run("tasks").stdout, "paused") {
			u.run("tasks", "send", id).expect(0)
		}
	}
	w.check(u, w.seen())
}

func TestQuittingCanKeepATaskRunning(t *testing.T) {
	t.Parallel()
	u := newSteerer(t)
	u.model.Script(shell("echo x >> ledger"), writeFile("a.txt", "a\n"))
	screen := u.console("Keep the ledger")
	screen.WaitFor("┃ echo x")
	screen.Press(termtest.ShiftTab, termtest.Ctrl('u'), termtest.Ctrl('d'))
	screen.WaitFor("Quit with 1 task running?")
	screen.Press(termtest.Esc)
	screen.WaitFor("┃ echo x")
	screen.Press(termtest.Ctrl('d'))
	screen.WaitFor("k keep them running")
	screen.Type("k")
	screen.WaitFor("Running on: ")

	id := u.awaitTask("waiting").Session
	other := u.console("resume", id)
	answer(other, "echo x", "y")
	other.WaitFor("All finished.")
	contains(t, u.read("ledger")+u.read("a.txt"), "x\na\n")
	if len(u.model.Requests()) != 3 {
		t.Errorf("%d requests", len(u.model.Requests()))
	}
}

func TestATaskOutlivesItsTerminal(t *testing.T) {
	t.Parallel()
	u := newSteerer(t)
	u.model.Script(shell("echo x >> ledger"))
	screen := u.console("Keep the ledger")
	screen.WaitFor("┃ echo x")
	screen.HangUp()
	id := u.awaitTask("waiting").Session
	u.run("tasks", "approve", id).expect(0)
	u.run("tasks", "wait", id).expect(0, "changed ledger")
	screen.Wait()
}

// BenchmarkAnApprovalFromAnotherProcess gives the time from starting `reins tasks approve` until the model has the command's
// result. That includes the start of the client, the command and its snapshots.
func BenchmarkAnApprovalFromAnotherProcess(b *testing.B) {
	u, rounds := newSteerer(b), 0
	asked := make(chan struct{}, 1)
	u.model.Each(func(fakemodel.Request) fakemodel.Step {
		rounds++
		asked <- struct{}{}
		return shell(fmt.Sprintf("echo %d > count", rounds))
	})
	id := u.detach("--max-rounds", "1000", "Work")
	<-asked
	for b.Loop() {
		b.StopTimer()
		u.awaitTask("waiting")
		b.StartTimer()
		wait := u.start(u.command("tasks", "approve", id))
		<-asked
		b.StopTimer()
		wait().expect(0)
		b.StartTimer()
	}
}
