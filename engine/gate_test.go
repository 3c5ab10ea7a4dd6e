package engine_test

import (
	"strings"
	"testing"
	"time"

	"agent/reins/engine"
	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/store/journal"
)

var yes, no = engine.Answer{Choice: engine.Yes}, engine.Answer{Choice: engine.No}

func TestWhatEachModeRunsUnasked(t *testing.T) {
	for mode, want := range map[engine.ApprovalMode]string{
		engine.ApproveRead:  "ok denied denied",
		engine.ApproveAsk:   "ok denied denied",
		engine.ApproveEdits: "ok ok denied",
		engine.ApproveAll:   "ok ok ok",
	} {
		t.Run(string(mode), func(t *testing.T) {
			r := newRig(t, fakemodel.OpenAI, approving(mode), func(c *engine.Config) { c.Unattended = mode != engine.ApproveRead })
			r.server.Script(together(shell("ls"), write("written", "x"), shell("echo x > ran")))
			r.run("Work.", journal.Completed)
			equal(r, r.outcomes(), want)
			equal(r, r.file("written") != "", strings.HasPrefix(want, "ok ok"))
			equal(r, r.file("ran") != "", want == "ok ok ok")
		})
	}
}

func TestTheUserApprovesAndDenies(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, approving(engine.ApproveAsk))
	r.server.Script(together(write("a.txt", "new\n"), shell("rm a.txt")))
	r.send("Work.")

	first := r.asked()
	r.contains(last[journal.Asked](r).Diff, "+new")
	equal(r, r.file("a.txt"), "")
	r.answer(first, yes)

	second := r.asked()
	equal(r, r.session.Answer(first, yes), engine.ErrNotAsking) // a late second press
	r.answer(second, no)
	r.ends(journal.Completed)
	equal(r, r.file("a.txt"), "new\n")
	r.contains(r.lastRequest().News(), "user denied")
}

func TestAFileChangedDuringApprovalIsKept(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, approving(engine.ApproveAsk))
	r.put("a.txt", "old\n")
	r.server.Script(read("a.txt"), write("a.txt", "the model's\n"))
	r.send("Work.")
	call := r.asked()
	r.put("a.txt", "the user's\n")
	r.answer(call, yes)
	r.ends(journal.Completed)
	equal(r, r.outcomes(), "ok error")
	equal(r, r.file("a.txt"), "the user's\n")
}

func TestABadCallIsExplained(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, func(c *engine.Config) { c.Tools = []string{"write_file"} })
	r.server.Script(together(shell("touch x"), fakemodel.Use("write_file", `{"path":"a"}`), fakemodel.Use("write_file", `{"path":`)))
	r.run("Work.", journal.Completed)
	equal(r, r.outcomes(), "invalid invalid invalid")
	r.contains(r.lastRequest().News(), "shell", "content", "JSON")
	equal(r, r.latest.Task.Errors, 3)
}

func TestACutOffCallNeverRuns(t *testing.T) {
	onBothWires(t, func(r *rig) {
		step := together(write("whole", "x"), write("cut", "x"))
		step.CutOff = true
		r.server.Script(step)
		r.run("Work.", journal.Completed)
		equal(r, r.file("whole")+r.file("cut"), "x")
	})
}

func TestOutputIsCappedToTheWindow(t *testing.T) {
	r := newRig(t, fakemodel.Ollama, func(c *engine.Config) { c.Model.Context = 8192 })
	r.server.Script(shell("echo FIRST; seq 100000; echo LAST"))
	r.run("Work.", journal.Completed)
	output := last[journal.Result](r).Output
	r.contains(output, "FIRST", "LAST")
	equal(r, len(output) <= 4096, true)
}

func TestTheIntentIsOnDiskBeforeACommandRuns(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI)
	r.server.Script(shell("grep -c 'needle-4417.*risky' " + r.config.DataDir + "/reins.db > found"))
	r.run("Work.", journal.Completed)
	equal(r, r.outcomes(), "ok")
}

func TestPausingEndsTheCommandAndClosesEveryCall(t *testing.T) {
	onBothWires(t, func(r *rig) {
		r.server.Script(together(shell("echo so far; echo x >> count; sleep 600"), write("later", "x")))
		r.send("Work.")
		r.awaitFile("count")
		r.session.Pause()
		r.ends(journal.Paused)
		equal(r, r.outcomes(), "unknown skipped")

		r.run("Go on.", journal.Completed)
		r.contains(r.lastRequest().Text(), "so far", "interrupted", "not run")
		equal(r, r.file("count")+r.file("later"), "x\n")
	})
}

func TestTheKeyStaysOutOfCommandsAndResults(t *testing.T) {
	const key = "made-up-key-0123456789"
	t.Setenv("MY_KEY", key)
	t.Setenv("MY_COPY", "Bearer "+key)
	server := fakemodel.Start(t, fakemodel.OpenAI, fakemodel.WithKey(key))
	r := &rig{T: t, server: server, workspace: t.TempDir()}
	r.config = testConfig(t, engine.ModelConfig{BaseURL: server.URL, Name: "m", APIKey: key, APIKeyEnv: "MY_KEY"})
	r.start()
	r.watch(r.engine.NewSession(r.workspace))
	r.put("notes", "key="+key)
	r.server.Script(shell("env > env.txt; cat notes"))
	r.run("Work.", journal.Completed)

	r.contains(r.file("env.txt"), "PATH=")
	r.contains(r.lastRequest().News(), "key=HIDDEN_SECRET_")
	equal(r, strings.Contains(r.file("env.txt")+r.lastRequest().Text(), key), false)
}

func TestWaitingForApprovalSpendsNoTime(t *testing.T) {
	const allowed = 2 * time.Second
	r := newRig(t, fakemodel.OpenAI, approving(engine.ApproveAsk), func(c *engine.Config) { c.Budget.Time = allowed })
	r.server.Script(write("a.txt", "x"))
	r.send("Work.")
	call := r.asked()
	time.Sleep(allowed)
	r.answer(call, yes)
	r.ends(journal.Completed)
}

func TestAKeyInAHeaderStaysOutOfResults(t *testing.T) {
	const key, team = "made-up-key-0123456789", "the-tools-and-platform-team"
	r := newRig(t, fakemodel.OpenAI, func(c *engine.Config) {
		c.Model.Headers = map[string]string{"X-Client-Secret": "Bearer " + key + " ", "X-Team": team}
	})
	r.put("notes", key+" "+team)
	r.server.Script(read("notes"))
	r.run("Work.", journal.Completed)
	r.contains(r.lastRequest().News(), "HIDDEN_SECRET_", " "+team)
}
