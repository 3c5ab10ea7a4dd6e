package engine_test

import (
	"reflect"
	"strings"
	"testing"

	"agent/reins/engine"
	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/store/journal"
)

const countIsThree = `test "$(cat count)" = 3`

func attempting(attempts int) func(*engine.Config) {
	return func(c *engine.Config) { c.Attempts, c.Checks.Commands = attempts, []string{countIsThree} }
}

// wrongTwice is an attempt whose repair fails too.
func wrongTwice(first, second string) []fakemodel.Step {
	return []fakemodel.Step{write("count", first), fakemodel.Say("Done."), write("count", second), fakemodel.Say("Done now.")}
}

func TestAFailedRepairIsPutBackAndTheTaskStartsAfresh(t *testing.T) {
	onBothWires(t, func(r *rig) {
		r.put("count", "1\n")
		r.server.Script(read("count"), write("stray", "x"))
		r.server.Script(wrongTwice("wrong-one\n", "wrong-two\n")...)
		r.server.Script(write("count", "3\n"), read("count"), write("count", "3\n"))
		r.run("Make the count three.", journal.Completed)

		equal(r, r.file("count")+r.file("stray"), "3\n")
		equal(r, r.outcomes(), "ok ok ok ok error ok ok") // what the first attempt had read is forgotten
		equal(r, r.latest.Task.Attempt, 2)
		equal(r, strings.Join(last[journal.Moved](r).Evidence.Files, " "), "count")
		requests := r.server.Requests()
		equal(r, reflect.DeepEqual(requests[6].Messages, requests[0].Messages), true)
		_, first := r.sent(0)
		_, second := r.sent(6)
		equal(r, [2]float64{first, second}, [2]float64{0.1, 0.7})

		_, err := r.session.Files().Undo(engine.UndoOptions{})
		r.must(err)
		equal(r, r.file("count")+r.file("stray"), "1\n")
	}, attempting(3), func(c *engine.Config) { c.Model.Temperature = new(0.1) })
}

func TestWhenNoAttemptPassesTheReportSaysWhoseWorkTheFilesHold(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, attempting(2))
	r.server.Script(append(wrongTwice("a", "b"), wrongTwice("c", "d")...)...)
	r.run("Make the count three.", journal.Failed)
	equal(r, r.file("count"), "d")
	equal(r, len(all[journal.Restarted](r)), 1)
	r.contains(last[journal.Moved](r).Report, "Attempt: 2 of 2", "as this one left them")
	equal(r, r.elsewhere().latest.Task.Attempt, 2)
}

func TestOnlyAGuidedModelWithACheckGetsAttemptsUnasked(t *testing.T) {
	for mode, want := range map[string]int{"native": 0, "guided": 15} {
		t.Run(mode, func(t *testing.T) {
			r := newRig(t, fakemodel.Ollama, inMode(mode), attempting(0))
			r.run("Make the count three.", journal.Failed)
			equal(r, len(all[journal.Restarted](r)), want)
			equal(r, strings.Contains(r.server.Requests()[0].Text(), "Before any change, `"+countIsThree+"` fails: exit 1"), mode == "guided")
		})
	}
}

func TestALoopEndsTheAttemptAndNotTheTask(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, attempting(2))
	r.server.Script(shell("ls"), shell("ls"), shell("ls"), shell("ls"), shell("ls"), write("count", "3"))
	r.run("Make the count three.", journal.Completed)
	r.contains(last[journal.Restarted](r).Why, "the same shell call")
}

func TestNoAttemptTakesBackWhatCannotOrMustNotBe(t *testing.T) {
	t.Run("a command outside the sandbox", func(t *testing.T) {
		r := newRig(t, fakemodel.OpenAI, attempting(3), func(c *engine.Config) { c.Sandbox.Mode = "off" })
		r.server.Script(shell("touch sent"))
		r.server.Script(wrongTwice("a", "b")...)
		r.run("Make the count three.", journal.Failed)
		equal(r, len(all[journal.Restarted](r)), 0)
	})
	t.Run("the user's own edit", func(t *testing.T) {
		r := newRig(t, fakemodel.OpenAI, attempting(2))
		r.server.Script(write("other", "the model's"), write("count", "a"))
		r.server.Each(func(fakemodel.Request) fakemodel.Step {
			r.put("count", "the user's")
			return fakemodel.Say("Done.")
		})
		r.run("Make the count three.", journal.Failed)
		equal(r, r.file("count")+", "+r.file("other"), "the user's, the model's")
		equal(r, len(all[journal.Restarted](r)), 0)
	})
}

func TestAFileThatTheUserMayHaveSavedMeanwhileIsNotPutBack(t *testing.T) {
	for name, test := range map[string]struct {
		check, command string
		restarts       int
	}{
		"during a check":   {"sh editor.sh; " + countIsThree, "true", 1},
		"during a command": {countIsThree, "sh editor.sh", 0},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, fakemodel.OpenAI, attempting(2), func(c *engine.Config) { c.Checks.Commands = []string{test.check} })
			r.put("editor.sh", "echo saved >> notes\n")
			r.server.Script(shell(test.command))
			r.server.Script(wrongTwice("a", "b")...)
			r.run("Make the count three.", journal.Failed)
			equal(r, len(all[journal.Restarted](r)), test.restarts)
			equal(r, strings.Count(r.file("notes"), "saved"), 1+5*test.restarts)
		})
	}
}

func TestAChangeAfterWhichFewerTestsFailOutlastsItsAttempt(t *testing.T) {
	const suite = `code=0; for name in a b c; do [ "$(cat $name)" = ok ] || { echo "--- FAIL: $name (0.01s)"; code=1; }; done; exit $code`
	done := fakemodel.Say("Done.")
	for name, test := range map[string]struct {
		first []fakemodel.Step
		want  string
	}{
		"one is mended":                  {[]fakemodel.Step{write("a", "ok")}, "ok"},
		"two are, and another is broken": {[]fakemodel.Step{write("a", "ok"), write("b", "ok"), shell("rm c")}, ""},
		"a test is changed too":          {[]fakemodel.Step{write("a", "ok"), write("test_a.py", "")}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, fakemodel.Ollama, inMode("guided"), attempting(2), func(c *engine.Config) { c.Checks.Commands = []string{suite} })
			r.put("c", "ok")
			for _, step := range test.first {
				r.server.Script(asJSON(step))
			}
			r.server.Script(done, asJSON(write("stray", "x")), done, done)
			r.run("Mend them.", journal.Failed)
			equal(r, len(all[journal.Restarted](r)), 1)
			equal(r, r.file("a")+r.file("stray"), test.want)
		})
	}
}

func TestBreakingFewerTestsThanBeforeIsNoGain(t *testing.T) {
	const suite = `code=0; for name in a b; do [ ! -e $name ] || { echo "--- FAIL: $name"; code=1; }; done; exit $code`
	r := newRig(t, fakemodel.OpenAI, attempting(2), func(c *engine.Config) { c.Checks.Commands = []string{suite} })
	r.server.Script(write("a", "x"), write("b", "x"), fakemodel.Say("Done."), shell("rm b"), fakemodel.Say("Done."))
	r.run("Work.", journal.Completed)
	equal(r, r.file("a"), "")
}
