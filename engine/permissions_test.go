package engine_test

import (
	"strings"
	"testing"

	"agent/reins/engine"
	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/store/journal"
)

func TestOneAnswerApprovesTheCallsThatItShowed(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, approving(engine.ApproveAsk))
	r.put("a.txt", "one\ntwo\n")
	edit := func(old, next string) fakemodel.Step {
		return use("edit_file", map[string]string{"path": "a.txt", "old_string": old, "new_string": next})
	}
	r.server.Script(together(edit("one", "1\n1"), read("a.txt"), edit("two", "2"), shell("touch b.txt"), edit("2", "zwei")))
	r.send("Work.")
	question := r.asked()
	equal(r, len(last[journal.Asked](r).Later), 2) // the last edit cannot be prepared yet
	r.answer(question, engine.Answer{Choice: engine.YesToAll})

	question = r.asked()
	r.contains(last[journal.Asked](r).Diff, "+zwei")
	r.answer(question, no)
	r.ends(journal.Completed)
	equal(r, r.outcomes(), "ok ok ok ok denied")
	equal(r, r.file("a.txt"), "1\n1\n2\n")
}

func TestALaterCallThatTurnsOutOtherwiseAsksAgain(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, approving(engine.ApproveAsk))
	r.put("other.txt", "theirs\n")
	r.server.Script(read("other.txt"), together(shell("ln -s other.txt a.txt"), write("a.txt", "new\n")))
	r.send("Work.")
	r.answer(r.asked(), engine.Answer{Choice: engine.YesToAll})
	r.answer(r.asked(), no)
	r.ends(journal.Completed)
	equal(r, r.file("other.txt"), "theirs\n")
}

func TestRulesAreAddedAndRemovedWhileASessionIsOpen(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, approving(engine.ApproveAsk), withRules("make *", ""), func(c *engine.Config) { c.Unattended = true })
	settings := r.session.Settings()
	try := func(want journal.Outcome) {
		r.Helper()
		r.server.Script(shell("touch a.txt"))
		r.run("Work.", journal.Completed)
		equal(r, last[journal.Result](r).Outcome, want)
	}
	r.must(settings.AddRule(engine.Rule{Text: "touch *", Scope: engine.InSession}))
	try(journal.OK)
	r.must(settings.AddRule(engine.Rule{Text: "touch a.txt", Deny: true, Scope: engine.InSession}))
	try(journal.Denied)
	r.must(settings.RemoveRule("touch a.txt"))
	try(journal.OK)
	r.must(settings.RemoveRule("touch *"))
	try(journal.Denied)
	r.contains(settings.RemoveRule("make *").Error(), "config")
	r.contains(settings.AddRule(engine.Rule{Text: "edit_file a.txt", Scope: engine.InSession}).Error(), "can never match")
}

func TestAReopenedSessionHasItsModeOnlyWhereThatIsAskedFor(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, approving(engine.ApproveAsk))
	r.run("Hello.", journal.Completed)
	r.session.Settings().SetApproval(engine.ApproveEdits)
	r.must(r.engine.Close())
	equal(r, r.elsewhere().session.Settings().Approval(), engine.ApproveAsk)

	r.config.KeepApproval = true
	settings := r.elsewhere().session.Settings()
	equal(r, settings.Approval(), engine.ApproveEdits)
	equal(r, settings.Reopened(), true)
}

func TestWritingToolsAreOfferedOnlyOutsideTheReadMode(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, approving(engine.ApproveRead))
	r.run("Look.", journal.Completed)
	prefix := last[journal.Prefix](r)
	equal(r, prefix.Offers("shell") && !prefix.Offers("write_file") && !prefix.Offers("edit_file"), true)
	r.session.Settings().SetApproval(engine.ApproveAsk)
	r.run("Now work.", journal.Completed)
	equal(r, last[journal.Prefix](r).Offers("edit_file"), true)
}

func planning(c *engine.Config) { c.Plan = true }

func TestAPlanIsRevisedEditedAndThenFollowed(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, planning, func(c *engine.Config) { c.Checks.Files = []string{"a.txt"} })
	r.server.Script(write("a.txt", "early\n"), shell("touch a.txt"), fakemodel.Say("1. Write b.txt"), fakemodel.Say("1. Write a.txt"), write("a.txt", "a\n"))
	r.send("Make the file.")
	r.answer(r.asked(), engine.Answer{Choice: engine.No, Text: "Call it a.txt."})
	question := r.asked()
	equal(r, last[journal.Asked](r).Subject, "1. Write a.txt")
	equal(r, r.outcomes()+r.file("a.txt"), "denied denied")

	r.answer(question, engine.Answer{Choice: engine.Edited, Text: "1. Write a.txt, briefly"})
	r.ends(journal.Completed)
	equal(r, r.file("a.txt"), "a\n")
	r.contains(last[journal.Message](r).Text, "Make the file.", "Call it a.txt.", "a.txt, briefly")
	equal(r, r.session.Settings().Planning(), false)
	equal(r, len(all[journal.Prefix](r)), 1)
	equal(r, len(last[journal.Moved](r).Evidence.Checks), 1)
}

func TestAPlanIsAskedAboutAgainAfterAPauseAndMayBeDeclined(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, planning)
	r.server.Script(fakemodel.Say("1. Write a.txt"))
	r.send("Make the file.")
	r.asked()
	r.must(r.session.Pause())
	r.ends(journal.Paused)
	r.send("")
	r.answer(r.asked(), no)
	r.ends(journal.Completed)
	equal(r, len(r.server.Requests()), 1)
	equal(r, r.session.Settings().Planning(), true)
}

func TestAnUnknownChoiceIsNoYes(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, planning)
	r.server.Script(fakemodel.Say("1. Write a.txt"))
	r.send("Make the file.")
	r.answer(r.asked(), engine.Answer{Choice: "maybe"})
	r.ends(journal.Completed)
	equal(r, last[journal.Decided](r).Approved, false)
	equal(r, r.session.Settings().Planning(), true)
}

func TestAGuidedModelThatPlansCannotChooseAFileTool(t *testing.T) {
	r := newRig(t, fakemodel.Ollama, inMode("guided"), planning, func(c *engine.Config) { c.Unattended = true })
	r.put("a.txt", "a\n")
	r.run("Fix the typo.", journal.Completed)
	equal(r, strings.Contains(r.offered(0), "read_file") && !strings.Contains(r.offered(0), "write_file"), true)
}

func TestAScriptThatResumesAnOpenPlanOnlyGetsThePlan(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, planning)
	r.server.Script(fakemodel.Say("1. Write a.txt"), write("a.txt", "a\n"))
	r.send("Make the file.")
	r.asked()
	r.must(r.session.Pause())
	r.ends(journal.Paused)
	r.config.Plan, r.config.Unattended = false, true
	r.elsewhere().run("", journal.Completed)
	equal(r, r.file("a.txt"), "")
}
