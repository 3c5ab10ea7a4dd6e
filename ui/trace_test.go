package ui_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"agent/reins/engine"
	"agent/reins/engine/testdata/fakemodel"
)

func (u *user) steps(args ...string) (steps []engine.TraceStep) {
	u.t.Helper()
	for line := range strings.Lines(u.run(append([]string{"trace", "--json"}, args...)...).expect(0).stdout) {
		var step engine.TraceStep
		if err := json.Unmarshal([]byte(line), &step); err != nil {
			u.t.Fatal(err)
		}
		steps = append(steps, step)
	}
	return steps
}

func TestTraceTellsOfATask(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.run("trace").expect(2, "no task to trace yet")
	u.write("a.txt", "the content\n")
	u.model.Script(fakemodel.Use("read_file", `{"reason": "To see it.", "file": "a.txt"}`), shell("rm a.txt"), fakemodel.Say("It is short.\nStopping because: it was read."))
	ran := u.run("run", "--explain", "--expect", "a.txt", "Read the file").expect(0, "why: To see it.", "the model stops: it was read.")
	if ran.stdout != "It is short.\n" {
		t.Errorf("the answer is %q", ran.stdout)
	}

	drawn := u.run("trace").expect(0).stdout
	contains(t, drawn, "Read the file", "3 rounds", "✓ read_file a.txt", "why: To see it.", `mended: "file" read as path`, "⊘ shell rm a.txt", "1 of 1 passed", "→ completed")
	var story []string
	for _, step := range u.steps() {
		story = append(story, strings.Join(strings.Fields(string(step.Type)+" "+step.Name+" "+step.Outcome), ":"))
	}
	contains(t, strings.Join(story, " "), "state:parsing message state:planning model:m:calls state:executing state:observing tool:read_file:ok",
		"tool:shell:denied state:planning model:m:answer state:reflecting checks:passed state:completed")

	contains(t, u.run("trace", "--round", "2").expect(0).stdout, "│ the content", "reply\n├ call shell")
	var round engine.Round
	if err := json.Unmarshal([]byte(u.run("trace", "--round", "3", "--json").expect(0).stdout), &round); err != nil {
		t.Fatal(err)
	}
	contains(t, round.Reply.Text, "It is short.\nStopping because: it was read.")
	u.run("trace", "--round", "4").expect(2, "has no round 4; it has 3")
	u.run("trace", "--round", "0").expect(2, "counts from 1")
}

func TestTraceFindsTheTaskThatIsMeant(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.write("other/a", "")
	u.write("empty/a", "")
	u.run("run", "First").expect(0)
	first := u.steps()[0]
	u.run("run", "-c", "Second").expect(0)
	u.run("run", "-C", "other", "Third").expect(0)
	fork := strings.TrimSpace(u.run("sessions", "fork", first.Session).expect(0).stdout)
	for want, args := range map[string][]string{"First": {first.Task[:8]}, "Second": {first.Session[:8]}, "Third": {"-C", "other"}} {
		contains(t, u.steps(args...)[1].Note, want)
	}
	contains(t, u.steps()[1].Note, "Second")
	u.run("trace", fork).expect(2, "no task of its own")
	u.run("trace", "zzz").expect(2, `"zzz"`)
	u.run("trace", "-C", "empty").expect(2, "no task has run in")
	u.work = u.path("empty")
	contains(t, u.steps()[1].Note, "Third")
}

func TestTraceOfARunningTaskAndOfOneThatWasKilled(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.model.Script(fakemodel.Step{Text: "Once", Hold: make(chan struct{})})
	cmd := u.command("run", "Tell a story")
	wait := u.start(cmd)
	eventually(t, "the model is asked", func() bool { return len(u.model.Requests()) == 1 })
	contains(t, u.run("trace").expect(0).stdout, "planning", "model running")
	_ = cmd.Process.Kill()
	wait()
	contains(t, u.run("trace").expect(0).stdout, "model interrupted", "paused: reins ended while the task was running")
	contains(t, u.run("trace", "--round", "1").expect(0).stdout, "Tell a story", "no reply")
}

func TestTheLogHoldsFiguresAndNoWords(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.env = append(u.env, "OPENAI_API_KEY=private-key-of-some-length")
	u.model.Script(
		fakemodel.Use("shell", `{"reason": "private reason", "command": "echo private output"}`), fakemodel.Use("private_tool", "{}"),
		fakemodel.Step{Status: 401, Error: "private refusal"}, fakemodel.Step{Status: 401, Error: "private refusal"})
	u.run("run", "--explain", "private message").expect(1)
	path := filepath.Join(u.home, "reins.log")
	log := u.read(path)
	contains(t, log, `"msg":"tool"`, `"name":"shell","outcome":"ok"`, `"name":"unknown","outcome":"invalid"`, `"usage":{"prompt":`, `"name":"failed","outcome":"server"`, u.steps()[0].Task)
	for line := range strings.Lines(log) {
		if !json.Valid([]byte(line)) || strings.Contains(line, "private") {
			t.Errorf("the log has %s", line)
		}
	}
	if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the log is %v: %v", info, err)
	}
}
