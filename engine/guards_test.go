package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"agent/reins/engine"
	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/store/journal"
)

func forever(step fakemodel.Step) func(fakemodel.Request) fakemodel.Step {
	return func(fakemodel.Request) fakemodel.Step { return step }
}

func TestALoopPausesAndResumingResetsTheGuard(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI)
	r.server.Each(forever(shell("echo x >> count")))
	r.run("Work.", journal.Paused)
	equal(r, r.outcomes(), "ok ok refused refused refused")
	r.contains(last[journal.Moved](r).Detail, "guards.repeat")
	r.run("", journal.Paused)
	equal(r, r.file("count"), "x\nx\nx\nx\n")
}

func TestGuardsCanBeTurnedOff(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, func(c *engine.Config) { c.Guards, c.Budget.Rounds = engine.Guards{}, 12 })
	r.server.Each(forever(read("missing")))
	r.overspends("round")
}

func TestAReplyThatIsNoAnswerGetsHintsAndThenPauses(t *testing.T) {
	for name, step := range map[string]fakemodel.Step{"empty": fakemodel.Say(" \n"), "cut off": {Text: "First, I", CutOff: true}} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, fakemodel.OpenAI)
			r.server.Script(step, step, step)
			r.run("Work.", journal.Paused)
			equal(r, len(all[journal.Hint](r)), 2)
			r.contains(last[journal.Moved](r).Detail, name)
			r.run("", journal.Completed)
		})
	}
}

func TestBabbleIsEndedAndLeftOutOfThePrompt(t *testing.T) {
	onBothWires(t, func(r *rig) {
		r.server.Script(hanging(strings.Repeat("Wait, let me check that once more. ", 400)))
		r.run("Work.", journal.Completed)
		equal(r, last[journal.Hint](r).Guard, "babble")
		equal(r, strings.Count(r.lastRequest().Text(), "once more") < 20, true)
	})
}

func TestDamageIsRefusedUnlessTheUserLetsItThrough(t *testing.T) {
	const test = "assert area(3, 4) == 12\n"
	cheat := use("edit_file", map[string]string{"path": "test_area.py", "old_string": "12", "new_string": "7"})
	for _, unattended := range []bool{true, false} {
		t.Run(fmt.Sprint("unattended ", unattended), func(t *testing.T) {
			r := newRig(t, fakemodel.OpenAI, func(c *engine.Config) { c.Guards.Damage, c.Unattended = "on", unattended })
			r.put("test_area.py", test)
			r.server.Script(cheat)
			r.send("Make the test pass.")
			if !unattended {
				r.answer(r.asked(), yes)
				r.contains(last[journal.Asked](r).Objection, "test")
			}
			r.ends(journal.Completed)
			equal(r, r.file("test_area.py") == test, unattended)
			equal(r, r.outcomes() == "refused", unattended)
		})
	}
}

func TestAnEditThatBreaksTheSyntaxIsRefusedTwiceAtMost(t *testing.T) {
	edit := func(path, from, to string) fakemodel.Step {
		return use("edit_file", map[string]string{"path": path, "old_string": from, "new_string": to})
	}
	r := newRig(t, fakemodel.OpenAI, func(c *engine.Config) { c.Guards.Damage, c.Unattended = "on", true })
	r.put("a.sh", "echo \"one\"\n")
	r.put("broken.json", "{\"a\": 1")
	r.server.Script(edit("broken.json", "1", "2"),
		edit("a.sh", "one", `two"`), edit("a.sh", "one", `three"`), edit("a.sh", "one", `four"`), edit("a.sh", `four"`, "four"))
	r.run("Change both files.", journal.Completed)
	equal(r, r.outcomes(), "ok refused refused ok ok")
	r.contains(r.lastRequest().Text(), "a.sh would get a syntax error (line 1")
	equal(r, r.file("a.sh"), "echo \"four\"\n")
}

func TestASilentCommandSaysWhatItChanged(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI)
	r.put("a.conf", "timeout: 30\n")
	for _, try := range [][2]string{
		{"perl -pi -e s/80/90/ a.conf; touch a.conf", "[No file in the workspace has changed.]"},
		{"sed -i.bak s/80/90/ a.conf", "[It made a.conf.bak.]"},
		{"sed -i.bak s/30/90/ a.conf", "[It changed a.conf.]"},
		{"mv a.conf b.conf; touch 1 2 3; rm a.conf.bak", "[It made 1, 2 and 1 more; moved a.conf to b.conf; removed a.conf.bak.]"},
	} {
		r.server.Script(shell(try[0]))
		r.run("Work.", journal.Completed)
		r.contains(last[journal.Result](r).Output, try[1])
	}
}

func TestTheLargeModelTakesOverOnce(t *testing.T) {
	t.Parallel()
	server := fakemodel.Start(t, fakemodel.Ollama, fakemodel.WithModels("m", "big"))
	r := &rig{T: t, server: server, workspace: t.TempDir(), config: testConfig(t, engine.ModelConfig{BaseURL: server.URL, Name: "m"})}
	r.config.Large = "big"
	r.start()
	r.watch(r.engine.NewSession(r.workspace))
	models := func() (names string) {
		for _, request := range server.Requests() {
			names += request.Model[:1]
		}
		return names
	}

	server.Each(forever(shell("ls")))
	r.run("Work.", journal.Paused)
	equal(r, models(), "mmmmmbbbbb")
	equal(r, last[journal.Escalated](r).Model, "big")

	server.Each(forever(fakemodel.Say("All finished.")))
	r.run("", journal.Completed)
	r.run("Next.", journal.Completed)
	equal(r, models(), "mmmmmbbbbbbm")
}
