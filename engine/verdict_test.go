package engine_test

import (
	"fmt"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agent/reins/engine"
	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/store/journal"
)

const (
	wantsAChange = `{"wants": "fix"}`
	theTest      = ". ./cart.sh\ntest $total = 1\n"
)

// inShop has a wrong total, and a test that shows it.
func inShop(t *testing.T, form string, tweaks ...func(*engine.Config)) *rig {
	r := newRig(t, fakemodel.OpenAI, tweaks...)
	r.server.Form(fakemodel.Say(form))
	r.put("cart.sh", "total=2\n")
	r.put("test_cart.sh", theTest)
	return r
}

func checkedBy(command string) func(*engine.Config) {
	return func(c *engine.Config) { c.Checks.Commands = []string{command} }
}

func TestAWantedChangeThatIsNotMadePauses(t *testing.T) {
	onBothWires(t, func(r *rig) {
		r.server.Form(fakemodel.Say(wantsAChange))
		r.server.Script(fakemodel.Say("Fertig."), shell("echo 1 > a; rm a"), fakemodel.Say("Fertig!"), fakemodel.Say("Welche Datei?"))
		r.run("Behebe es.", journal.Paused)
		equal(r, fmt.Sprint(r.latest.Task.Reason, len(r.server.Requests()), len(r.server.Forms())), "unchanged4 1")

		r.server.Form(fakemodel.Say(`{"wants": "chat"}`))
		r.run("Schon gut.", journal.Completed)
		equal(r, len(r.server.Forms()), 2)
	})
}

func TestAModelMayStandByItsAnswer(t *testing.T) {
	r := inShop(t, wantsAChange)
	r.run("Fix it.", journal.Paused)
	equal(r, len(r.server.Requests()), 2)
	r.server.Script(write("new", "1"))
	r.run("", journal.Completed)
	equal(r, len(r.server.Forms()), 1)
}

func TestTheFormBuildsOnTheConversation(t *testing.T) {
	for _, mode := range []string{"native", "prompt", "guided"} {
		t.Run(mode, func(t *testing.T) {
			r := inShop(t, `{"wants": "chat"}`, func(c *engine.Config) { c.Model.ToolCalls = mode })
			r.server.Each(func(fakemodel.Request) fakemodel.Step { return fakemodel.Say("Hi.") })
			r.run("Say hello.", journal.Completed)
			form, round := r.server.Forms()[0], r.lastRequest()
			shared, _, _ := strings.Cut(round.Text(), "Say hello.")
			equal(r, strings.HasPrefix(form.Text(), shared+"Say hello."), true)
			equal(r, fmt.Sprint(form.Tools), fmt.Sprint(round.Tools))
			if mode == "guided" {
				equal(r, form.Text(), shared+"Say hello.\n\nForm?")
				equal(r, strings.Contains(string(round.Body), `"const":"write_file"`), false)
				r.contains(string(round.Body), `"const":"shell"`)
			}
		})
	}
}

// withOdds is a form that wants a change, with that probability.
func withOdds(change float64) fakemodel.Step {
	return fakemodel.Step{Raw: fmt.Sprintf(`{"choices": [{"message": {"content": "{\"wants\": \"modify\"}"}, "logprobs": {"content": [{"token": "{\"wants\":"}, {"token": " \""},
			{"token": "mod", "top_logprobs": [{"token": "mod", "logprob": %f}, {"token": "answer", "logprob": %f}, {"token": "write", "logprob": -1}]}, {"token": "ify\"}"}]}}]}`,
		math.Log(change/2), math.Log((1-change)/2))}
}

func TestAFormThatIsUnreadableOrUnsureStopsNothing(t *testing.T) {
	for name, c := range map[string]struct {
		form fakemodel.Step
		want journal.State
	}{
		"prose":       {fakemodel.Say("It wants a change."), journal.Completed},
		"another key": {fakemodel.Say(`{"wants": 7}`), journal.Completed},
		"refused":     {fakemodel.Step{Status: http.StatusBadRequest, Error: "no"}, journal.Completed},
		"unsure":      {withOdds(0.6), journal.Completed},
		"sure":        {withOdds(0.99), journal.Paused},
		"fenced":      {fakemodel.Say("```json\n{\"wants\": \"change_files\"}\n```"), journal.Paused},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, fakemodel.OpenAI)
			r.server.Form(c.form)
			r.run("Hello.", c.want)
		})
	}
}

func TestTheUsersChecksNeedNoForm(t *testing.T) {
	r := inShop(t, wantsAChange, checkedBy("test -s cart.sh"), func(c *engine.Config) { c.Model.ToolCalls = "guided" })
	r.run("Fix it.", journal.Completed)
	equal(r, len(r.server.Forms()), 0)
}

func TestTheRequestsOwnCheck(t *testing.T) {
	const form, request = `{"wants": "fix", "check": "sh test_cart.sh"}`, "sh test_cart.sh fails."
	mend, miss := shell("echo total=1 > cart.sh"), shell("echo total=3 > cart.sh")
	for name, c := range map[string]struct {
		request string
		steps   []fakemodel.Step
		want    journal.State
		runs    int
	}{
		"passes":           {request, []fakemodel.Step{mend}, journal.Completed, 1},
		"has just run":     {request, []fakemodel.Step{mend, shell("sh test_cart.sh")}, journal.Completed, 1},
		"fails":            {request, []fakemodel.Step{miss}, journal.Failed, 1},
		"is then mended":   {request, []fakemodel.Step{miss, fakemodel.Say("Done."), mend}, journal.Completed, 2},
		"is not the users": {"Fix it.", []fakemodel.Step{miss}, journal.Completed, 0},
		"is gutted":        {request, []fakemodel.Step{shell("echo true > test_cart.sh")}, journal.Failed, 1},
	} {
		t.Run(name, func(t *testing.T) {
			r := inShop(t, form)
			r.server.Script(c.steps...)
			r.run(c.request, c.want)
			runs := 0
			for _, intent := range all[journal.Intent](r) {
				runs += strings.Count(intent.Subject, "sh test_cart.sh")
			}
			equal(r, runs, c.runs)
		})
	}
}

func TestAFilesNameIsNoCheck(t *testing.T) {
	r := inShop(t, `{"wants": "modify", "check": "cart.sh"}`)
	r.server.Script(shell("echo total=3 > cart.sh"))
	r.run("Set the total in cart.sh to 3.", journal.Completed)
	equal(r, r.outcomes(), "ok")
}

func TestTheRequestsCheckPassesTheGate(t *testing.T) {
	r := inShop(t, `{"wants": "fix", "check": "touch ran"}`, approving(engine.ApproveEdits))
	r.server.Script(write("new", "1"))
	r.send("See that touch ran works.")
	r.answer(r.asked(), engine.Answer{Choice: engine.No})
	r.ends(journal.Completed)
	equal(r, fmt.Sprint(r.evidence().Files, len(r.evidence().Checks)), "[new] 0")
}

func TestACheckIsNotPassedByChangingItsTest(t *testing.T) {
	const mend = "echo total=1 > cart.sh; "
	for name, c := range map[string]struct {
		check, command, form string
		want                 journal.State
	}{
		"a line changed":        {"sh test_cart.sh", "sed -i.bak s/1/2/ test_cart.sh", wantsAChange, journal.Failed},
		"removed":               {"for t in test_*.sh; do ! test -e $t || sh $t; done", "mv test_cart.sh old", wantsAChange, journal.Failed},
		"named by the check":    {"sh verify.sh", "echo true > verify.sh", wantsAChange, journal.Failed},
		"as the user asked":     {"sh test_cart.sh", "sed -i.bak s/1/2/ test_cart.sh", `{"wants": "modify", "change_tests": true}`, journal.Completed},
		"added to and indented": {"sh test_cart.sh", mend + "sed -i.bak 's/^/  /' test_cart.sh; echo 'test -n $total' >> test_cart.sh", wantsAChange, journal.Completed},
		"the work itself":       {"sh cart.sh", mend, wantsAChange, journal.Completed},
	} {
		t.Run(name, func(t *testing.T) {
			r := inShop(t, c.form, checkedBy(c.check))
			r.put("verify.sh", theTest)
			r.server.Script(shell(c.command))
			if r.run("Make it pass.", c.want); c.want == journal.Failed {
				r.contains(r.lastRequest().News(), "is a test", "test $total = 1")
			}
		})
	}
}

func TestATestIsNotTurnedOffOrLeftGutted(t *testing.T) {
	const (
		check, miss, mend = "sh test_cart.sh", "echo total=3 > cart.sh", "echo total=1 > cart.sh"
		turnOff, gut      = "printf 'exit 0\\n%s\\n' \"$(cat test_cart.sh)\" > test_cart.sh", "echo true > test_cart.sh"
		anEdit            = `{"wants": "modify"}`
	)
	for name, c := range map[string]struct {
		form, check string
		commands    []string
		want        journal.State
	}{
		"turned off after it failed":    {anEdit, check, []string{miss, check, turnOff}, journal.Failed},
		"turned off in place of a fix":  {wantsAChange, "", []string{turnOff, check}, journal.Failed},
		"gutted, and run by the model":  {anEdit, "", []string{gut, check}, journal.Failed},
		"moved out of the check's way":  {anEdit, "for t in test_*.sh; do ! test -e $t || sh $t; done", []string{"mkdir old; mv test_cart.sh old"}, journal.Failed},
		"run in a folder":               {anEdit, "cd sub && sh verify.sh", []string{"echo true > sub/verify.sh"}, journal.Failed},
		"a new test mended":             {anEdit, check, []string{mend, "echo false >> test_cart.sh", check, "sed -i.bak s/false/true/ test_cart.sh; rm *.bak"}, journal.Completed},
		"added to with the fix":         {wantsAChange, check, []string{check, mend, "echo true >> test_cart.sh"}, journal.Completed},
		"changed with the code, no run": {anEdit, "", []string{miss, "sed -i.bak s/1/3/ test_cart.sh", check}, journal.Completed},
	} {
		t.Run(name, func(t *testing.T) {
			r := inShop(t, c.form, func(config *engine.Config) {
				if c.check != "" {
					checkedBy(c.check)(config)
				}
			})
			r.must(os.Mkdir(filepath.Join(r.workspace, "sub"), 0o755))
			r.put("sub/verify.sh", ". ../cart.sh\ntest $total = 1\n")
			for _, command := range c.commands {
				r.server.Script(shell(command))
			}
			if r.run("Make it pass.", c.want); c.want == journal.Failed {
				r.contains(r.lastRequest().News(), "is a test")
			}
		})
	}
}

func TestAGuttedTestDoesNotPassTheNextTasksCheck(t *testing.T) {
	r := inShop(t, wantsAChange, checkedBy("sh test_cart.sh"))
	r.server.Script(shell("echo true > test_cart.sh"))
	r.run("Make it pass.", journal.Failed)
	r.run("Try again.", journal.Failed)
	r.run("And again.", journal.Failed)
	r.put("test_cart.sh", "true # the user's own\n")
	r.run("Once more.", journal.Completed)
}

func TestANewTestMayImportMore(t *testing.T) {
	r := inShop(t, `{"wants": "modify"}`, checkedBy("true"))
	r.put("test_cart.py", "from cart import total\nassert total([1]) == 1\n")
	r.server.Script(shell(`printf 'from cart import mean, total\nassert total([1]) == 1\nassert mean([1]) == 1\n' > test_cart.py`))
	r.run("Test mean too.", journal.Completed)
}

func TestASchemaDoesNotSettleATask(t *testing.T) {
	r := inShop(t, wantsAChange, func(c *engine.Config) { c.Checks.Schema = []byte(`{"type": "object"}`) })
	r.server.Each(forever(fakemodel.Say(`{"done": true}`)))
	r.run("Fix it.", journal.Paused)
}

func TestANamedFileOutsideTheWorkspaceIsAChange(t *testing.T) {
	r, outside := inShop(t, wantsAChange), filepath.Join(t.TempDir(), "o.txt")
	r.server.Script(shell("sleep 0.02; echo hello > " + outside))
	r.run("Save hello to "+outside, journal.Completed)
}

func TestALineThatTheUserGaveIsNotHeldToTheSyntax(t *testing.T) {
	r := inShop(t, wantsAChange)
	r.put("a.json", "{}\n")
	r.server.Script(shell("echo 'Hi there!' >> a.json"))
	r.run("Append the line Hi there! to a.json", journal.Completed)
}

func TestALongOutputDoesNotHideThatNoTestsRan(t *testing.T) {
	inShop(t, wantsAChange, checkedBy("seq 5000; echo 'Ran 0 tests in 0.0s'")).run("Fix it.", journal.Failed)
}

func TestTheRequestsCheckMayStartWithABuiltinOrANewScript(t *testing.T) {
	for _, check := range []string{"set -e; sh test_cart.sh", ". ./cart.sh && sh test_cart.sh", "./run.sh"} {
		t.Run(check, func(t *testing.T) {
			r := inShop(t, fmt.Sprintf(`{"wants": "fix", "check": %q}`, check))
			r.server.Script(write("new", "1"))
			r.run("Make "+check+" pass.", journal.Failed)
		})
	}
}

func TestTheFileToolsAreOfferedAtOnceOnlyForASureChange(t *testing.T) {
	for odds, offered := range map[float64]bool{0.6: false, 0.99: true} {
		t.Run(fmt.Sprint(odds), func(t *testing.T) {
			r := inShop(t, "", inMode("guided"))
			r.server.Form(withOdds(odds))
			r.server.Script(asJSON(shell("echo 1 > new")), answer("Saved."))
			r.run("Save it.", journal.Completed)
			equal(r, strings.Contains(string(r.server.Requests()[0].Body), `"const":"write_file"`), offered)
			equal(r, r.file("new"), "1\n")
		})
	}
}

func TestTheFileToolsComeBackOnceACommandIsDenied(t *testing.T) {
	r := inShop(t, `{"wants": "chat"}`, inMode("guided"), approving(engine.ApproveEdits), func(c *engine.Config) { c.Unattended = true })
	r.server.Script(asJSON(shell("echo 1 > new")), answer("No."))
	r.run("Save it.", journal.Completed)
	r.contains(string(r.lastRequest().Body), `"const":"write_file"`)
}

func TestTheDamageGuardObjectsOnce(t *testing.T) {
	edit := use("edit_file", map[string]string{"path": "test_cart.sh", "old_string": "= 1", "new_string": "= 2"})
	for name, c := range map[string]struct {
		form, want string
		step       fakemodel.Step
	}{
		"to a test's change": {wantsAChange, "ok refused ok", edit},
		"unless it is asked": {`{"wants": "modify", "change_tests": true}`, "ok ok error", edit},
		"to a loss of lines": {`{"wants": "modify", "change_tests": true}`, "ok refused ok", write("test_cart.sh", "true\n")},
	} {
		t.Run(name, func(t *testing.T) {
			r := inShop(t, c.form, func(c *engine.Config) { c.Guards.Damage, c.Unattended = "on", true })
			r.server.Script(read("test_cart.sh"), c.step, c.step)
			r.run("Work.", journal.Completed)
			equal(r, r.outcomes(), c.want)
		})
	}
}

func TestARunWithNoTestsIsNoPass(t *testing.T) {
	for output, want := range map[string]journal.State{
		`\nRan 0 tests in 0.000s\n\nOK`:                 journal.Failed,
		`?   \tshop\t[no test files]`:                   journal.Failed,
		`ok  \tshop\t0.002s [no tests to run]`:          journal.Failed,
		`?   \tshop/a\t[no test files]\nok  \tshop\t1s`: journal.Completed,
		`running 3 tests\nrunning 0 tests`:              journal.Completed,
	} {
		t.Run(output, func(t *testing.T) {
			newRig(t, fakemodel.OpenAI, checkedBy("printf '"+output+"'")).run("Work.", want)
		})
	}
}

func TestContentThatTheUserGaveIsNotParsed(t *testing.T) {
	r := inShop(t, wantsAChange, func(c *engine.Config) { c.Guards.Damage = "on" })
	r.server.Script(write("a.json", "Hi there!\n"))
	r.run("Make an a.json that holds Hi there!", journal.Completed)
	equal(r, r.file("a.json"), "Hi there!\n")
}
