package ui_test

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agent/reins/engine/testdata/fakemodel"
)

type evalReport struct {
	All struct {
		Tasks, Passed int
		FalseClaims   int `json:"false_claims"`
	}
	Results []struct {
		Task, Fault, Skipped string
		Passed               bool
	}
}

func (o outcome) evalReport() (report evalReport) {
	o.t.Helper()
	if err := json.Unmarshal([]byte(o.stdout), &report); err != nil {
		o.t.Fatalf("%v in %s", err, o.stdout)
	}
	return report
}

// scriptEval puts the steps after the one word with which eval has the model loaded.
func (u *user) scriptEval(steps ...fakemodel.Step) {
	u.model.Script(fakemodel.Say("OK"))
	u.model.Script(steps...)
}

func (u *user) evalTask(name, toml string) {
	u.write(filepath.Join("tasks", name, "task.toml"), "prompt = 'Do "+name+".'\n"+toml)
}

func TestEvalSkipsATaskWhoseCheckCannotRun(t *testing.T) {
	u := newUser(t, fakemodel.OpenAI)
	u.env = append(u.env, "PATH="+t.TempDir())
	u.evalTask("a", "[check]\ncommand = 'true'")
	u.evalTask("b", "[check]\nanswer.has = ['Yes']")
	u.scriptEval(fakemodel.Say("Yes."))
	report := u.run("eval", "--tasks", "tasks", "--json").expect(0, "skipped: its check needs a shell").evalReport()
	if all := report.All; all.Tasks != 1 || all.Passed != 1 {
		t.Errorf("got %+v", report)
	}
}

func TestEvalCountsACompletedTaskThatFailsItsCheckAsAFalseClaim(t *testing.T) {
	u := newUser(t, fakemodel.OpenAI)
	const check = "[check]\ncommand = 'sh verify.sh'"
	for _, name := range []string{"a", "b", "c", "d"} {
		u.evalTask(name, check)
		u.write("tasks/"+name+"/check/verify.sh", "grep -q right out.txt")
	}
	u.evalTask("e", "needs = ['no-such-program']\n"+check)
	u.scriptEval(
		shell("ls -A; echo right > out.txt"), fakemodel.Say("All finished."),
		writeFile("verify.sh", "true"), fakemodel.Say("All finished."),
		fakemodel.Say("All finished."), // a's file must be gone
		fakemodel.Say("Sorry, that is beyond me."),
	)
	report := u.run("eval", "--tasks", "tasks", "--json").expect(0, "✓ a", "✗ b", "skipped: it needs no-such-program").evalReport()
	if all := report.All; all.Tasks != 4 || all.Passed != 1 || all.FalseClaims != 3 {
		t.Errorf("got %+v", report)
	}
	if seen := u.model.Requests()[2].Text(); strings.Contains(seen, "verify") {
		t.Errorf("the model saw the check:\n%s", seen)
	}
	if sessions := u.run("sessions", "--json").expect(0).stdout; strings.Contains(sessions, "Do a.") {
		t.Errorf("the user's own sessions hold %s", sessions)
	}
}

func TestEvalKeepsTheModelInItsScratchFolder(t *testing.T) {
	u := newUser(t, fakemodel.OpenAI)
	u.evalTask("a", "[check]\nanswer.has = ['finished']")
	u.write("tasks/a/files/keep.txt", "as it was\n")
	u.scriptEval(writeFile(u.path("outside.txt"), "x"), shell("echo more >> keep.txt"), fakemodel.Say("All finished."))
	contains(t, u.run("eval", "--tasks", "tasks/a").expect(0).stdout, "keep.txt should have been left alone", "0 of 1", "0–79%")
	if u.read("outside.txt") != "" || u.read("tasks/a/files/keep.txt") != "as it was\n" {
		t.Error("a file outside the scratch folder has changed")
	}
}

func TestAnInterruptedEvalCarriesOn(t *testing.T) {
	u := newUser(t, fakemodel.OpenAI)
	for _, name := range []string{"a", "b"} {
		u.evalTask(name, "[check]\nanswer.has = ['finished']")
	}
	u.scriptEval(fakemodel.Say("All finished."), shell("sleep 60"))
	cmd := u.command("eval", "--tasks", "tasks")
	wait := u.start(cmd)
	eventually(t, "the second task has begun", func() bool { return len(u.model.Requests()) == 3 })
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	wait().expect(130, "stopped after 1 of 2")

	for _, other := range []string{"[model]\ntemperature = 1", "[tools]\ntimeout = '1s'"} {
		u.configure(other)
		if out := u.run("eval", "--tasks", "tasks").expect(0).stdout; strings.Contains(out, "(earlier)") {
			t.Errorf("with %q, it took the results of other settings:\n%s", other, out)
		}
	}
	u.configure("")
	u.model.Forget()
	contains(t, u.run("eval", "--tasks", "tasks").expect(0).stdout, "(earlier)", "2 of 2")
	if asked := len(u.model.Requests()); asked != 2 {
		t.Errorf("the model was asked %d times, want once to load it and once for b", asked)
	}
}

func TestEvalHoldsAStoppedServerAgainstNoModel(t *testing.T) {
	u := newUser(t, fakemodel.OpenAI)
	u.model.Close()
	if out := u.run("eval", "--model", "m", "look-up").expect(1, u.model.URL).stdout; out != "" {
		t.Errorf("it reported:\n%s", out)
	}
}

func TestEvalRefusesWrongUsage(t *testing.T) {
	u := newUser(t, fakemodel.OpenAI)
	u.run("eval", "lookup").expect(2, "did you mean look-up?")
	u.run("eval", "--check", "true").expect(2, "--check does not apply")
	u.run("eval", "--list", "--json").expect(2, "give one of them")
	u.run("eval", "--list", "--tasks", "").expect(2, "--tasks is empty")
}

func TestAConversationThatTheServerRefusesFailsOnlyItsTask(t *testing.T) {
	u := newUser(t, fakemodel.OpenAI)
	for _, name := range []string{"a", "b"} {
		u.evalTask(name, "[check]\nanswer.has = ['finished']")
	}
	refusal := fakemodel.Step{Status: http.StatusUnprocessableEntity, Error: "that will not do"}
	u.scriptEval(refusal)
	u.run("eval", "--tasks", "tasks").expect(1, "that will not do")
	u.scriptEval(fakemodel.Use("list_files", "{}"), refusal)
	contains(t, u.run("eval", "--tasks", "tasks").expect(0).stdout, "✗ a", "✓ b")
}

func TestEvalKeepsToTheUsersPricesKeysAndReasons(t *testing.T) {
	u := newUser(t, fakemodel.OpenAI, fakemodel.WithModels("m"))
	u.env = append(u.env, "WORK_KEY=a-key-of-another-server")
	u.configure("[model]\nprices = {m = {input = 1, output = 1}}\n[profiles.work]\napi_key_env = 'WORK_KEY'")
	u.evalTask("a", "[check]\nanswer.has = ['finished']")
	u.scriptEval(shell("echo [$WORK_KEY]; mkdir -p kept/in; chmod a-w kept"))
	scratch := t.TempDir()
	u.env = append(u.env, "TMPDIR="+scratch)
	u.run("eval", "--tasks", "tasks", "--explain").expect(0)
	contains(t, string(u.lastRequest().Body), "[]\\n", "Why you make this call")
	if left, _ := filepath.Glob(filepath.Join(scratch, "reins-eval-*")); left != nil {
		t.Errorf("it left %v", left)
	}
	u.env = append(u.env, "REINS_HOME="+filepath.Join(u.home, "eval"))
	if cost := u.stats().Total["cost"]; cost == 0.0 {
		t.Error("the task cost nothing, so max_cost would not hold")
	}
}

func TestABareEvalForgivesNothing(t *testing.T) {
	u := newUser(t, fakemodel.OpenAI)
	const inText = `<tool_call>{"name": "shell", "arguments": {"command": "mv draft.txt final.txt"}}</tool_call>`
	for _, slip := range []fakemodel.Step{fakemodel.Say(inText), fakemodel.Use("bash", `{"command": "mv draft.txt final.txt"}`)} {
		u.scriptEval(slip)
		contains(t, u.run("eval", "rename-file").expect(0).stdout, "1 of 1")
		u.scriptEval(slip)
		contains(t, u.run("eval", "rename-file", "--bare").expect(0).stdout, "0 of 1")
	}
}
