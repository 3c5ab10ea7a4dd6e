//go:build unix

package ui_test

import (
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"agent/reins/engine/testdata/fakemodel"
)

const longCommand = "echo $$ > pid; exec sleep 60"

// commandID waits for longCommand to start.
func (u *user) commandID() int {
	u.t.Helper()
	eventually(u.t, "the command runs", func() bool { return strings.HasSuffix(u.read("pid"), "\n") })
	id, err := strconv.Atoi(strings.TrimSpace(u.read("pid")))
	if err != nil {
		u.t.Fatal(err)
	}
	return id
}

func alive(process int) bool {
	return syscall.Kill(process, 0) == nil
}

func TestASignalPausesTheTaskAndEndsItsCommand(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			u := newUser(t, fakemodel.OpenAI)
			u.model.Script(shell(longCommand))
			cmd := u.command("run", "--json", "--approve", "all", "wait")
			wait := u.start(cmd)
			command := u.commandID()
			u.run("run", "-c", "me too").expect(1, "another")

			if err := cmd.Process.Signal(signal); err != nil {
				t.Fatal(err)
			}
			_, result := wait().expect(130).events()
			has(t, result, object{"state": "paused", "reason": "interrupted"})
			if alive(command) {
				t.Error("the command outlived reins")
			}
			u.run("run", "-c").expect(0)
		})
	}
}

func TestAClosedPipePausesTheTask(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	closed := make(chan struct{})
	step := shell(longCommand)
	step.Hold = closed
	u.model.Script(step)
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	cmd := u.command("run", "--json", "--approve", "all", "wait")
	cmd.Stdout = writer
	wait := u.start(cmd)
	writer.Close()
	eventually(t, "the model is asked", func() bool { return len(u.model.Requests()) > 0 })
	reader.Close()
	close(closed)

	wait().expect(130, "broken pipe")
	has(t, u.sessions()[0], object{"state": "paused"})
	if command, err := strconv.Atoi(strings.TrimSpace(u.read("pid"))); err == nil && alive(command) {
		t.Error("the command outlived reins")
	}
}

func TestAListingIntoAClosedPipeEndsQuietly(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	reader.Close()
	defer writer.Close()
	cmd := u.command("tools", "--json")
	cmd.Stdout = writer
	if got := u.start(cmd)(); got.status != 1 || got.stderr != "" {
		t.Errorf("status %d, stderr %q; want 1 and nothing", got.status, got.stderr)
	}
}
