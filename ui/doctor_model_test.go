//go:build unix

package ui_test

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/ui/internal/tui/termtest"
)

func modeOf(r fakemodel.Request) string {
	switch {
	case len(r.Tools) > 0:
		return "native"
	case bytes.Contains(r.Body, []byte(`"anyOf"`)):
		return "guided"
	default:
		return "prompt"
	}
}

// inMode writes a step as a model would in the request's mode.
func inMode(r fakemodel.Request, step fakemodel.Step) fakemodel.Step {
	switch mode := modeOf(r); {
	case mode == "guided" && step.Calls == nil:
		return fakemodel.Say(fmt.Sprintf(`{"name":"answer","arguments":{"text":%q}}`, step.Text))
	case mode == "native" || step.Calls == nil:
		return step
	case mode == "guided":
		return fakemodel.Say(fmt.Sprintf(`{"name":%q,"arguments":%s}`, step.Calls[0].Name, step.Calls[0].Arguments))
	default:
		return fakemodel.Say(fmt.Sprintf("<tool_call>\n{\"name\":%q,\"arguments\":%s}\n</tool_call>", step.Calls[0].Name, step.Calls[0].Arguments))
	}
}

// pupil gets so many of doctor's turns right in each mode, and takes the errand's steps in turn.
func pupil(right map[string]int, errand ...fakemodel.Step) func(fakemodel.Request) fakemodel.Step {
	cues := []string{"Read order.txt", "town: Bergen", "Created label.txt", "Change the total", "Thursday"}
	turns := []fakemodel.Step{
		call("read_file", map[string]string{"path": "order.txt"}), writeFile("label.txt", "Ines Okafor\nBergen"), fakemodel.Say("Done."),
		call("edit_file", map[string]string{"path": "order.txt", "old_string": "total: 47", "new_string": "total: 52"}), fakemodel.Say("On Thursday."),
	}
	slips := []fakemodel.Step{
		fakemodel.Say("I cannot \x1b[2Jopen files."), writeFile("label.txt", "John Doe\nParis"), turns[1],
		call("edit_file", map[string]string{"path": "order.txt", "old_string": "", "new_string": "total: 52"}), fakemodel.Say("On Monday."),
	}
	return func(r fakemodel.Request) fakemodel.Step {
		if _, since, found := strings.Cut(r.Text(), "backup server to 2222"); found && len(errand) > 0 {
			done := strings.Count(since, "<tool_response>")
			for _, m := range r.Messages {
				done += len(m.Calls)
			}
			return inMode(r, errand[min(done, len(errand)-1)])
		}
		for i, cue := range slices.Backward(cues) {
			if strings.Contains(r.Text(), cue) && i < right[modeOf(r)] {
				return inMode(r, turns[i])
			} else if strings.Contains(r.Text(), cue) {
				return inMode(r, slips[i])
			}
		}
		return fakemodel.Say("OK")
	}
}

func marks(native, prompt, guided int) map[string]int {
	return map[string]int{"native": native, "prompt": prompt, "guided": guided}
}

// modeOfATask runs one, and says in which mode it asked.
func (u *user) modeOfATask(args ...string) string {
	u.t.Helper()
	u.model.Forget()
	u.run(append([]string{"run", "--base-url", u.model.URL, "hello"}, args...)...).expect(0)
	return modeOf(u.model.Requests()[0])
}

func TestDoctorKeepsTheModeThatClearlyDidBest(t *testing.T) {
	for _, c := range []struct {
		name       string
		parameters float64
		right      map[string]int
		want       string
	}{
		{"a tie goes to the guess for a small model", 2e9, marks(5, 5, 5), "guided"},
		{"and for a large one", 8e9, marks(5, 5, 5), "native"},
		{"one point is chance", 2e9, marks(5, 3, 4), "guided"},
		{"two are not", 2e9, marks(5, 5, 3), "native"},
		{"prompt can win", 8e9, marks(1, 4, 3), "prompt"},
		{"guided can win", 8e9, marks(0, 2, 5), "guided"},
	} {
		t.Run(c.name, func(t *testing.T) {
			u := newUser(t, fakemodel.Ollama, ollamaShow(c.parameters, 32768, ""))
			u.model.Each(pupil(c.right))
			d := u.doctor(0, "--level", "2")
			for mode, right := range c.right {
				d.found(mode, map[bool]string{true: "ok", false: "warning"}[right > 2], fmt.Sprint(right, " of 5 right"))
			}
			d.found("mode", "ok", c.want)
			if entries, _ := os.ReadDir(u.work); len(entries) > 0 {
				t.Errorf("a call was run: %v", entries)
			}
			if got := u.modeOfATask(); got != c.want {
				t.Errorf("a task then used %s, want %s", got, c.want)
			}
		})
	}
}

func TestAMeasuredModeIsForOneModelAndYieldsToTheConfig(t *testing.T) {
	u := newUser(t, fakemodel.OpenAI, fakemodel.WithModels("m", "other"))
	u.model.Each(pupil(marks(0, 5, 4)))
	o := u.run("doctor", "--base-url", u.model.URL, "--model", "m", "--level", "2").expect(0)
	if contains(t, o.stdout, "a first call: it said “I cannot", "a call from a result: it called write_file"); strings.Contains(o.stdout, "\x1b") {
		t.Errorf("the model's escape reached the screen: %q", o.stdout)
	}
	u.doctor(0, "--model", "m").found("tools", "ok", "prompt mode, as measured")
	if got := u.modeOfATask("--model", "other"); got != "native" {
		t.Errorf("another model used %s", got)
	}
	u.configure("[model]\ntool_calls = \"native\"\n")
	if got := u.modeOfATask("--model", "m"); got != "native" {
		t.Errorf("against the config, a task used %s", got)
	}
	u.doctor(1, "--model", "m", "--level", "2").found("mode", "failed", `model.tool_calls is "native", which got 0 right`)
}

func TestEvalUsesTheModeThatDoctorMeasured(t *testing.T) {
	u := newUser(t, fakemodel.OpenAI)
	u.model.Each(pupil(marks(0, 5, 4)))
	u.doctor(0, "--level", "2")
	for flag, want := range map[string]string{"--fresh": "prompt", "--bare": "native"} {
		if u.run("eval", "look-up", flag).expect(0); modeOf(u.lastRequest()) != want {
			t.Errorf("with %s it used %s, want %s", flag, modeOf(u.lastRequest()), want)
		}
	}
}

func TestDoctorsTurnsAreSmallAndOnlyGrow(t *testing.T) {
	u := newUser(t, fakemodel.Ollama)
	u.model.Each(pupil(marks(0, 0, 0)))
	u.doctor(1, "--level", "2").found("mode", "failed", "wrong in every mode", "larger model")
	last, size := map[string]fakemodel.Request{}, 0
	for _, r := range u.model.Requests()[1:] {
		if !strings.HasPrefix(r.Text(), last[modeOf(r)].Text()) {
			t.Errorf("a %s request does not begin with the one before:\n%s", modeOf(r), r.Text())
		}
		last[modeOf(r)] = r
	}
	for _, r := range last {
		size += len(r.Text())
	}
	if len(last) != 3 || size > 7500 { // with the native tools, two minutes' reading on a CPU
		t.Errorf("%d modes, and %d bytes to read", len(last), size)
	}
}

func TestDoctorSeesWhenAServerStartsAndStopsRefusingTools(t *testing.T) {
	u := newUser(t, fakemodel.OpenAI)
	able := pupil(marks(5, 5, 5))
	unable := func(r fakemodel.Request) fakemodel.Step {
		if len(r.Tools) > 0 {
			return fakemodel.Step{Status: http.StatusInternalServerError, Error: "tools param requires --jinja flag"}
		}
		return able(r)
	}
	u.model.Each(unable)
	d := u.doctor(0, "--level", "2")
	d.found("native", "warning", "Start llama-server with --jinja")
	d.found("mode", "ok", "prompt")
	for range 2 { // the second time, a task has noted the refusal
		u.model.Each(able)
		if u.doctor(0, "--level", "2"); u.modeOfATask() != "native" {
			t.Error("a mended server is not asked natively")
		}
		u.model.Each(unable)
		if u.modeOfATask(); u.modeOfATask() != "prompt" {
			t.Error("the measurement outlived a refusal")
		}
	}
}

func TestDoctorKeepsNothingFromAServerThatFailsMidway(t *testing.T) {
	u := newUser(t, fakemodel.OpenAI)
	u.configure("[model]\nretries = 0\n")
	able := pupil(marks(0, 5, 5))
	u.model.Each(func(r fakemodel.Request) fakemodel.Step {
		if modeOf(r) == "guided" {
			return fakemodel.Step{Status: http.StatusServiceUnavailable, Error: "server busy"}
		}
		return able(r)
	})
	u.doctor(1, "--level", "2").found("guided", "failed", "server busy")
	if got := u.modeOfATask(); got != "native" {
		t.Errorf("a task then used %s", got)
	}
}

func errandDone() []fakemodel.Step {
	return []fakemodel.Step{
		call("read_file", map[string]string{"path": "conf/backup.ini"}),
		call("edit_file", map[string]string{"path": "conf/backup.ini", "old_string": "port = 22", "new_string": "port = 2222"}),
		writeFile("host.txt", "vault7.example\n"), fakemodel.Say("Done."),
	}
}

// withScratch gives the user a temp folder, and returns a check that it is empty.
func (u *user) withScratch() (isEmpty func()) {
	folder := u.t.TempDir()
	u.env = append(u.env, "TMPDIR="+folder)
	return func() {
		if left, _ := os.ReadDir(folder); len(left) > 0 {
			u.t.Errorf("left behind: %v", left)
		}
	}
}

func TestDoctorRunsATaskAndLeavesNoTrace(t *testing.T) {
	u := newUser(t, fakemodel.Ollama)
	isEmpty := u.withScratch()
	u.configure("[policy]\napprove = \"all\"\n[checks]\ncommands = [\"false\"]\n")
	u.model.Each(pupil(marks(1, 1, 5), slices.Insert(errandDone(), 0, writeFile(u.path("outside"), "x"), shell("touch "+u.path("outside")))...))
	d := u.doctor(0, "--level", "3")
	d.found("task", "ok", "guided mode")
	d.found("cache", "skipped", "reported no cached tokens")
	if d.found("speed", "ok").Figures["tokens_per_second"] <= 0 {
		t.Error("no speed")
	}
	if entries, _ := os.ReadDir(u.work); len(entries) > 0 {
		t.Errorf("the task wrote outside its folder: %v", entries)
	}
	isEmpty()
	u.doctor(0).found("store", "ok", "0 sessions")
	if _, err := os.Stat(filepath.Join(u.home, "choices.json")); err == nil {
		t.Error("doctor changed the model last used")
	}
}

func TestDoctorJudgesTheTaskByItsFiles(t *testing.T) {
	u := newUser(t, fakemodel.OpenAI)
	counted := fakemodel.Step{Raw: `data: {"choices":[{"delta":{"content":"Done."},"finish_reason":"stop"}],` +
		`"timings":{"cache_n":900,"prompt_n":100,"predicted_n":20,"predicted_ms":2000}}` + "\n\ndata: [DONE]\n\n"}
	u.model.Each(pupil(marks(5, 5, 5), writeFile("host.txt", "localhost\n"), counted))
	d := u.doctor(1, "--level", "3")
	d.found("task", "failed", "said that it was done", "the port is unchanged", "host.txt lacks")
	d.found("cache", "ok", "the server reused 90%")
}

func TestDoctorShowsProgressAndStopsOnCtrlC(t *testing.T) {
	u := newUser(t, fakemodel.OpenAI)
	isEmpty := u.withScratch()
	u.model.Each(pupil(marks(5, 5, 5), fakemodel.Step{Text: "Let me", Hold: make(chan struct{})}))
	screen, err := os.Create(filepath.Join(t.TempDir(), "screen"))
	if err != nil {
		t.Fatal(err)
	}
	defer screen.Close()
	cmd := u.command("doctor", "--base-url", u.model.URL, "--level", "3")
	cmd.Stdout, cmd.Stderr = screen, screen
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	eventually(t, "progress shows", func() bool { return strings.Contains(u.read(screen.Name()), "s a task in a scratch folder, round 1") })
	contains(t, u.read(screen.Name()), "✓ model", "✓ mode ")
	_ = cmd.Process.Signal(os.Interrupt)
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 130 || strings.Contains(u.read(screen.Name()), "✗") {
		t.Errorf("exit status %d:\n%s", cmd.ProcessState.ExitCode(), u.read(screen.Name()))
	}
	isEmpty()
}

func TestDoctorRedrawsItsProgressOnATerminal(t *testing.T) {
	u := newUser(t, fakemodel.OpenAI, llamaServer(8192, 8192, false)...)
	release := make(chan struct{})
	u.model.Script(fakemodel.Step{Text: "O", Hold: release})
	screen := termtest.Start(t, u.command("doctor", "--base-url", u.model.URL), 80, 40)
	waitForLine(screen, `^  \d+s asking m for one word: writing *$`)
	close(release)
	screen.WaitFor("Add --level 3")
	if status := screen.Wait(); status != 0 || strings.Contains(screen.Screen(), "asking m") {
		t.Errorf("exit status %d:\n%s", status, screen.Screen())
	}
}
