package engine_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"agent/reins/engine"
	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/store/journal"
)

var finished = fakemodel.Say("All finished.")

func requiring(checks journal.Required) func(*engine.Config) {
	return func(c *engine.Config) { c.Checks = checks }
}

func judged(c *engine.Config) { c.Guards.Judge = true }

func TestAFailedCheckGoesBackWithItsOutput(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, requiring(journal.Required{Commands: []string{"test -s a || { echo got $((2+3)); false; }"}}))
	r.server.Script(finished, write("a", "x"), shell("ls"))
	r.run("Work.", journal.Completed)
	r.contains(r.server.Requests()[1].News(), "got 5")
	evidence := last[journal.Moved](r).Evidence
	equal(r, fmt.Sprint(evidence.Files, evidence.Command, evidence.Status, len(evidence.Checks), evidence.Checks[0].Passed), fmt.Sprint([]string{"a"}, "ls", "exit 0", 1, true))
}

func TestChecksThatNeverPassFailTheTask(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, requiring(journal.Required{Files: []string{"report.md"}}))
	r.run("Work.", journal.Failed)
	equal(r, len(r.server.Requests()), 4)
	equal(r, r.latest.Task.Reason, journal.Unproven)
	r.contains(last[journal.Moved](r).Report, "report.md")
}

func TestAResumedTaskKeepsItsChecks(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, requiring(journal.Required{Files: []string{"report.md"}}), func(c *engine.Config) { c.Budget.Rounds = 1 })
	r.run("Work.", journal.Paused)
	r.config.Checks, r.config.Budget.Rounds = journal.Required{}, 50
	other := r.elsewhere()
	other.run("", journal.Failed)
	other.session.Settings().SetChecks(journal.Required{})
	other.run("", journal.Completed)
}

func TestOnlyNewSyntaxErrorsCount(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI)
	r.put("old.json", "{broken")
	r.put("good.json", "{}")
	r.server.Script(write("old.json", "{still broken"), read("good.json"), shell("echo , >> good.json"), finished, shell("echo '[]' > good.json"))
	r.run("Work.", journal.Completed)
	hint := last[journal.Hint](r).Text
	r.contains(hint, "good.json")
	equal(r, strings.Contains(hint, "old.json"), false)
	equal(r, slices.Contains(last[journal.Moved](r).Evidence.Files, "good.json"), true)
}

func TestTheAnswerMustFitTheSchema(t *testing.T) {
	schema := requiring(journal.Required{Schema: json.RawMessage(`{"type":"object","required":["plums"]}`)})
	for mode, script := range map[string][]fakemodel.Step{
		"native": {fakemodel.Say(`{"pears": 3}`), fakemodel.Say("```json\n{\"plums\": 3}\n```")},
		"guided": {answer("Three."), fakemodel.Say(`{"name": "answer", "arguments": {"text": {"plums": 3}}}`)},
	} {
		t.Run(mode, func(t *testing.T) {
			r := newRig(t, fakemodel.OpenAI, schema, inMode(mode))
			r.server.Script(script...)
			r.run("Count.", journal.Completed)
			equal(r, last[journal.Reply](r).Text, `{"plums": 3}`)
		})
	}
}

func TestTheJudgeSeesTheEvidenceAndNotTheClaim(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, judged)
	r.server.Script(
		write("a", "first half"), fakemodel.Say("Trust me."), fakemodel.Say(`{"reason": "b is missing", "verdict": "no"}`),
		write("b", "x"), finished, fakemodel.Say(`{"reason": "both exist", "verdict": "yes"}`))
	r.run("Make a and b.", journal.Completed)
	aside := r.server.Requests()[2]
	r.contains(aside.Text(), "Make a and b.", "first half")
	equal(r, strings.Contains(aside.Text(), "Trust me.") || len(aside.Tools) > 0, false)
	r.contains(r.server.Requests()[3].News(), "b is missing")
}

func TestAJudgeWithNoVerdictStopsNothing(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, judged)
	r.run("Work.", journal.Completed)
	equal(r, len(last[journal.Moved](r).Evidence.Checks), 0)
	r.contains(last[journal.Notice](r).Text, "no verdict")
}

func TestTheJudgeHaltsATaskThatGoesNowhere(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, judged)
	for n := range 10 {
		r.server.Script(write(fmt.Sprint(n), "x"))
	}
	r.server.Script(fakemodel.Say(`{"reason": "it only makes files", "verdict": "no"}`))
	r.run("Work.", journal.Paused)
	r.contains(last[journal.Moved](r).Detail, "it only makes files")
}
