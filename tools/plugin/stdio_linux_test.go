package plugin

import (
	"bufio"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

func awaitEnd(t *testing.T, pids string) {
	t.Helper()
	if len(strings.Fields(pids)) != 2 {
		t.Fatalf("%q is not a plugin and its child", pids)
	}
	for pid := range strings.FieldsSeq(pids) {
		eventually(t, pid+" ended", func() bool {
			stat, err := os.ReadFile("/proc/" + pid + "/stat")
			return err != nil || strings.Contains(string(stat), ") Z ")
		})
	}
}

func TestRestartAndCloseEndAllThatAPluginStarted(t *testing.T) {
	var changes atomic.Int32
	set := Start(t.TempDir(), []Config{self("p", "serve")}, func() { changes.Add(1) })
	defer set.Close()
	eventually(t, "the start is told", func() bool { return changes.Load() > 0 && set.Statuses()[0].State == Ready })
	first := call(t, set, "p__spawn", "{}").Output
	if err := set.Restart("p"); err != nil {
		t.Fatal(err)
	}
	second := call(t, set, "p__spawn", "{}").Output
	awaitEnd(t, first)
	set.Close()
	awaitEnd(t, second)
	contains(t, call(t, set, "p__echo", "{}").Output, "was closed", "was not made")
	contains(t, set.Restart("q").Error(), `no plugin "q"; the plugins are: p`)
}

func TestAPluginEndsWhenReinsIsKilled(t *testing.T) {
	host := self("", "host")
	cmd := exec.Command(host.Command)
	cmd.Env = host.environ()
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	pids, _ := bufio.NewReader(stdout).ReadString('\n')
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
	awaitEnd(t, pids)
}

func TestAPluginThatAnswersNothingIsStartedAgain(t *testing.T) {
	t.Parallel()
	config := self("p", "serve")
	config.Timeout = 2 * time.Second
	set := started(t, t.TempDir(), config)
	pids := call(t, set, "p__spawn", "{}").Output
	pid, err := strconv.Atoi(strings.Fields(pids)[0])
	if err != nil || syscall.Kill(pid, syscall.SIGSTOP) != nil {
		t.Fatal(pids)
	}
	contains(t, call(t, set, "p__wait", "{}").Output, "the call was cancelled")
	contains(t, call(t, set, "p__wait", "{}").Output, "has stopped answering")
	contains(t, call(t, set, "p__echo", `{"n":1}`).Output, `{"n":1}`)
	awaitEnd(t, pids)
}
