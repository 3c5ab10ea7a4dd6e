package engine_test

import (
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"strings"
	"testing"

	"agent/reins/engine"
	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/store/journal"
)

func block(text string) fakemodel.Step { return fakemodel.Say("```\n" + text + "\n```") }

func TestAGuidedModelWritesCodeOutsideJSONAndKeepsItsCache(t *testing.T) {
	onBothWires(t, func(r *rig) {
		r.server.Form(fakemodel.Say(wantsAChange))
		r.server.Script(
			guidedStep("write_file", `{"path": "a.json"}`), hanging("Here it is:\n```json\n{\"key\": \"a\\\\b\"}\n```\n"),
			guidedStep("edit_file", `{"path": "a.json", "old_string": "key", "new_string": "lock"}`),
			guidedStep("shell", `{}`), block("cp a.json b.json\necho \"copied\""),
			answer("Done."))
		r.run("Work.", journal.Completed)
		equal(r, r.file("b.json"), "{\"lock\": \"a\\\\b\"}\n")
		equal(r, r.latest.Task.Spent.Rounds, 4)

		requests := r.server.Requests()
		for i, request := range requests[1:] {
			if before := requests[i].Messages; !reflect.DeepEqual(request.Messages[:len(before)], before) {
				r.Errorf("request %d rewrote the one before", i+2)
			}
		}
		choice, _ := r.sent(0)
		code, _ := r.sent(1)
		equal(r, strings.Contains(choice, `"content"`) || strings.Contains(choice, `"command"`), false)
		equal(r, code, "")
		r.contains(requests[1].News(), "For this request: Work.", "the text for a.json")
	}, inMode("guided"))
}

func TestCodeThatIsNotAWholeBlockIsNeverUsed(t *testing.T) {
	for name, reply := range map[string]fakemodel.Step{"prose": fakemodel.Say("touch made"), "cut off": {Text: "```\ntouch made\n", CutOff: true}} {
		t.Run(name, func(t *testing.T) {
			r := newGuidedRig(t)
			r.server.Script(guidedStep("shell", `{}`), reply)
			r.run("Work.", journal.Completed)
			equal(r, r.outcomes(), "")
			r.contains(r.lastRequest().News(), "its command was", "start your reply with ```")
		})
	}
}

func TestCodeThatComesInASecondCallIsUsed(t *testing.T) {
	r := newGuidedRig(t)
	r.server.Script(guidedStep("write_file", `{"path": "b.sh"}`), guidedStep("write_file", `{"path": "b.sh", "content": "echo \"b\""}`))
	r.run("Work.", journal.Completed)
	equal(r, r.file("b.sh"), "echo \"b\"\n")
	r.contains(r.lastRequest().Text(), "```\necho \"b\"\n```")
}

func TestCodeForAnotherFileIsNotUsed(t *testing.T) {
	r := newGuidedRig(t)
	r.server.Script(guidedStep("write_file", `{"path": "a.sh"}`), guidedStep("write_file", `{"path": "b.sh", "content": "echo b"}`))
	r.run("Work.", journal.Completed)
	equal(r, r.outcomes(), "")
}

func TestPackagesWithNoTestsAtTheEndLeaveTheProjectItsCheck(t *testing.T) {
	r := newRig(t, fakemodel.Ollama, inMode("guided"), func(c *engine.Config) { c.Attempts = 1 })
	r.put("cart.sh", "echo 5\n")
	r.put("test_cart.sh", "printf 'ok  \\tshop\\t0.1s\\n'\nprintf '?   \\tshop/%s\\t[no test files]\\n' a b c\n[ \"$(sh cart.sh)\" = 5 ]\n")
	r.server.Form(fakemodel.Say(wantsAChange))
	r.server.Script(asJSON(write("cart.sh", "echo 6\n")))
	r.run("Fix cart.sh.", journal.Failed)
}

const shippingTest = "got=$(sh cart.sh)\necho 'ok 1 it runs'\n[ \"$got\" = 5 ] || { echo \"cart.sh gave $got\"; exit 1; }\n"

func TestTheProjectsTestJudgesAChangeThatHasNoCheck(t *testing.T) {
	for name, test := range map[string]struct {
		start, request, written string
		want                    journal.State
		checked                 bool
	}{
		"a failure that is mended":     {"echo 4\n", "Fix cart.sh.", "echo 5", journal.Completed, true},
		"a failure that stays":         {"echo 4\n", "Fix cart.sh.", "echo 6", journal.Failed, true},
		"a test that the change broke": {"echo 5\n", "Fix cart.sh.", "echo 6", journal.Failed, true},
		"someone else's failure":       {"echo 4\n", "Fix other.sh.", "echo 6", journal.Completed, false},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, fakemodel.Ollama, inMode("guided"), func(c *engine.Config) { c.Attempts = 1 })
			r.put("cart.sh", test.start)
			r.put("other.sh", "echo other\n")
			r.put("test_cart.sh", shippingTest)
			r.server.Form(fakemodel.Say(wantsAChange))
			if !test.checked {
				r.server.Script(fakemodel.Say(`{"tests": false}`))
			}
			r.server.Script(guidedStep("write_file", `{"path": "`+strings.Trim(strings.Fields(test.request)[1], ".")+`"}`), block(test.written))
			r.run(test.request, test.want)

			equal(r, len(all[journal.Baseline](r)) == 1, test.checked)
			first := r.server.Requests()[0].Text()
			equal(r, strings.Contains(first, "cart.sh gave 4"), test.start == "echo 4\n")
			equal(r, strings.Contains(first, "ok 1 it runs"), test.start == "echo 5\n")
		})
	}
}

func TestWhatTheFirstRunOfTheTestsLeavesIsNoChange(t *testing.T) {
	r := newGuidedRig(t)
	r.put("test_cart.sh", "echo pinned > deps.lock\n")
	r.server.Form(fakemodel.Say(wantsAChange))
	r.run("Mend the cart.", journal.Paused)
	equal(r, r.file("deps.lock"), "pinned\n")
	equal(r, r.latest.Task.Reason, journal.Unchanged)
}

func TestACommandThatIsToFollowAnEditDoesNotRunBeforeIt(t *testing.T) {
	r := newGuidedRig(t)
	r.server.Form(fakemodel.Say(`{"wants": "fix", "check": "cp note deployed"}`))
	r.server.Script(asJSON(write("note", "new")))
	r.run("Write the note. Then run cp note deployed", journal.Completed)
	equal(r, r.outcomes()+" "+r.file("deployed"), "ok ok new")
}

func TestAGuidedModelIsShownOnceWhatItChangedAndFirstWhatIsLost(t *testing.T) {
	r := newRig(t, fakemodel.Ollama, inMode("guided"))
	r.put("a", "first\n")
	r.put("b", "second\n")
	r.server.Form(fakemodel.Say(`{"wants": "move"}`))
	r.server.Script(asJSON(shell("mkdir old; mv a old; rm b; echo hello > c")), answer("Moved."), asJSON(write("old/b", "second\n")), answer("Moved both."))
	r.run("Move both to the old folder.", journal.Completed)
	r.contains(r.server.Requests()[2].News(), "changed:\n- deleted, and not moved or copied anywhere: b\n", "made c:\n+hello", "moved a to old/a", "Move both to the old folder.")
	equal(r, len(r.server.Requests()), 4)
}

func TestAStrongModelAProvenChangeOrOneEditGetsNoReview(t *testing.T) {
	for name, test := range map[string]struct {
		mode, command string
		checks        []string
	}{"native": {"native", "rm a", nil}, "proven": {"guided", "rm a", []string{"test ! -e a"}}, "one edit": {"guided", "echo more >> a", nil}} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, fakemodel.Ollama, inMode(test.mode), func(c *engine.Config) { c.Checks.Commands = test.checks })
			r.put("a", "first\n")
			r.server.Form(fakemodel.Say(wantsAChange))
			r.server.Script(asJSON(shell(test.command)))
			r.run("Work.", journal.Completed)
			equal(r, len(r.server.Requests()), 2)
		})
	}
}

func TestARequestOfSeveralStepsIsSetOneAtATime(t *testing.T) {
	r := newGuidedRig(t)
	r.server.Form(fakemodel.Say(`{"wants": "create", "steps": 2}`))
	r.server.Script(fakemodel.Say(`{"steps": ["Make a.", "Copy it to b."]}`), asJSON(write("a", "x")), answer("Made."), asJSON(shell("cp a b")), answer("Copied."))
	r.run("Hello. Make a. Put x in it. Copy it to b.", journal.Completed)
	requests := r.server.Requests()
	r.contains(requests[1].News(), "only step 1 of 2, and then answer: Hello. Make a. Put x in it.")
	equal(r, strings.Contains(requests[2].Text(), "step 2 of"), false)
	r.contains(requests[3].News(), "only step 2 of 2, and then answer: Copy it to b")
	equal(r, r.file("b"), "x")
}

func TestAFileThatTheRequestWantsWrittenIsAskedForOnce(t *testing.T) {
	for name, test := range map[string]struct {
		then []fakemodel.Step
		want string
	}{
		"the model writes it":            {[]fakemodel.Step{asJSON(write("total.txt", "7")), answer("Written.")}, "notes.txt other.txt total.txt"},
		"the model stands by its answer": {[]fakemodel.Step{answer("Done.")}, "notes.txt other.txt"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newGuidedRig(t)
			r.put("notes.txt", "3\n4\n")
			r.server.Form(fakemodel.Say(`{"wants": "create"}`))
			r.server.Script(append([]fakemodel.Step{fakemodel.Say(`{"notes.txt": "read", "total.txt": "create"}`), asJSON(write("other.txt", "7")), answer("Done.")}, test.then...)...)
			r.run("Add up notes.txt with math.fsum, e.g. into total.txt.", journal.Completed)
			requests := r.server.Requests()
			schema, _ := r.sent(0)
			r.contains(schema, `"required":["notes.txt","total.txt"]`)
			equal(r, strings.Contains(r.offered(1), "edit_file"), false)
			r.contains(requests[3].News(), "You have not written total.txt")
			r.contains(r.offered(3), "edit_file")
			equal(r, len(requests), 3+len(test.then))
			files, err := fs.Glob(os.DirFS(r.workspace), "*.txt")
			r.must(err)
			equal(r, strings.Join(files, " "), test.want)
		})
	}
}

func TestAQuestionOnTablesIsAnsweredByAQueryThatWorks(t *testing.T) {
	r := newGuidedRig(t)
	r.put("sales.csv", "town,units\nOslo,3\nBergen,4\n")
	r.server.Script(guidedStep("query", `{}`), block("SELECT sum(unit) FROM sales"), guidedStep("query", `{}`), block("SELECT sum(units) FROM sales"), answer("7"))
	r.run("How many units are in sales.csv?", journal.Completed)
	r.contains(r.server.Requests()[0].Text(), "sales(town, units)")
	equal(r, strings.Contains(r.server.Requests()[0].Text(), "Bergen") || strings.Contains(r.offered(0), "read_file"), false)
	equal(r, r.offered(2), "query")
	r.contains(r.offered(4), "answer")
	r.contains(r.lastRequest().News(), "\n7")
}

func TestAFixIsFirstTriedByRewritingAFunction(t *testing.T) {
	r := newGuidedRig(t)
	r.put("cart.sh", "fee() {\n  echo 4\n}\nfee\n")
	r.put("test_cart.sh", shippingTest)
	r.server.Form(fakemodel.Say(`{"wants": "fix", "check": "sh test_cart.sh"}`))
	r.server.Script(guidedStep("edit_function", `{"path": "cart.sh", "name": "fee"}`), block("fee() {\n  echo 5\n}"))
	r.run("sh test_cart.sh fails. Fix cart.sh.", journal.Completed)
	schema, _ := r.sent(0)
	r.contains(schema, `"name":{"enum":["fee"]}`)
	equal(r, r.offered(0), "read_file list_files search edit_function shell answer")
	equal(r, r.file("cart.sh"), "fee() {\n  echo 5\n}\nfee\n")
}

func TestAttemptsAtAFixTakeTurnsBetweenADiagnosisAndAFunctionWrittenAfresh(t *testing.T) {
	r := newGuidedRig(t)
	r.put("cart.sh", "# fee prints what shipping costs.\nfee() {\n  echo 404\n}\nfee\n")
	r.put("test_cart.sh", shippingTest)
	r.server.Form(fakemodel.Say(`{"wants": "fix", "check": "sh test_cart.sh"}`))
	rewrite := guidedStep("edit_function", `{"path": "cart.sh", "name": "fee"}`)
	fee := func(amount string) fakemodel.Step {
		return fakemodel.Say("It prints `echo` wrongly.\n```sh\nfee() {\n  echo " + amount + "\n}\n```")
	}
	r.server.Script(rewrite, fee("404"), rewrite, fee("404"), rewrite, fee("6"), rewrite, fee("404"), rewrite, fee("5"), answer("Fixed."))
	r.run("sh test_cart.sh fails. Fix cart.sh.", journal.Completed)

	equal(r, r.file("cart.sh"), "# fee prints what shipping costs.\nfee() {\n  echo 5\n}\nfee\n")
	equal(r, r.latest.Task.Attempt, 4)
	requests := r.server.Requests()
	equal(r, len(requests), 11) // no answer is waited for in an attempt that has failed
	for _, i := range []int{1, 7} {
		r.contains(requests[i].News(), "what is wrong in fee")
	}
	for _, i := range []int{5, 9} {
		r.contains(requests[i].News(), "Fix cart.sh.", "# fee prints what shipping costs.\nfee() {\n    ...\n}")
		equal(r, strings.Contains(requests[i].Text(), "404"), false)
	}
}

func TestAThoughtComesBeforeEachCallOfAChangeAndIsNotShown(t *testing.T) {
	for kind, thinks := range map[string]bool{"copy": true, "fix": false, "explain": false} {
		t.Run(kind, func(t *testing.T) {
			r := newGuidedRig(t)
			r.put("a", "x")
			r.server.Form(fakemodel.Say(`{"wants": "` + kind + `"}`))
			const call = `{"thought": "A \"copy\" is wanted.", "name": "shell", "arguments": {}}`
			r.server.Script(fakemodel.Say(call), block("cp a b"), fakemodel.Say(`{"thought": "Secretly done.", "name": "answer", "arguments": {"text": "Copied."}}`))
			r.run("Work.", journal.Completed)
			schema, _ := r.sent(0)
			equal(r, strings.Contains(schema, `"properties":{"thought"`), thinks)
			equal(r, r.file("b"), "x")
			r.contains(r.lastRequest().Text(), call)
			equal(r, last[journal.Reply](r).Text, "Copied.")
		})
	}
}

func TestAChangeThatEndsInAFailedCommandIsNotComplete(t *testing.T) {
	for name, test := range map[string]struct {
		then []fakemodel.Step
		want journal.State
	}{
		"the model puts it right": {[]fakemodel.Step{asJSON(shell("cp b docs/old/")), answer("Copied.")}, journal.Completed},
		"the model only looks":    {[]fakemodel.Step{asJSON(shell("ls")), answer("Copied.")}, journal.Paused},
	} {
		t.Run(name, func(t *testing.T) {
			r := newGuidedRig(t)
			r.put("a", "x")
			r.must(os.MkdirAll(r.workspace+"/docs/old", 0o755))
			r.must(os.Mkdir(r.workspace+"/kept", 0o755))
			r.put("kept/.gitkeep", "")
			r.server.Form(fakemodel.Say(`{"wants": "copy"}`))
			r.server.Script(append([]fakemodel.Step{asJSON(shell("cp a b")), asJSON(shell("cp b old/")), answer("Copied.")}, test.then...)...)
			r.run("Work.", test.want)
			r.contains(r.server.Requests()[3].News(), "Your last command failed")
			r.contains(r.server.Requests()[2].News(), "Files in the workspace: a, b, kept/, docs/old/")
			equal(r, len(r.server.Requests()), 5)
		})
	}
}

func TestASearchThatFindsNothingIsNoFailedChange(t *testing.T) {
	r := newGuidedRig(t)
	r.put("a", "x")
	r.server.Form(fakemodel.Say(`{"wants": "copy"}`))
	r.server.Script(asJSON(shell("cp a b")), asJSON(shell("grep y b")), answer("Copied."))
	r.run("Work.", journal.Completed)
	equal(r, len(r.server.Requests()), 3)
}

func TestAStepThatMovesFilesBeginsWithNoFileTool(t *testing.T) {
	r := newGuidedRig(t)
	r.put("a", "x")
	r.server.Form(fakemodel.Say(`{"wants": "copy", "steps": 2}`))
	r.server.Script(fakemodel.Say(`{"steps": ["Copy a to b.", "Copy b to c."]}`), asJSON(shell("cp a b")), answer("Copied."), asJSON(shell("cp b c")), answer("Copied."))
	r.run("Copy a to b. Copy b to c.", journal.Completed)
	for request, want := range map[int]bool{1: false, 2: true, 3: false} {
		equal(r, strings.Contains(r.offered(request), "edit_file"), want)
	}
	r.contains(r.server.Forms()[2].News(), "Copy b to c.\n\nForm?")
}

func TestAStepThatHasFailedStopsTheRest(t *testing.T) {
	r := newGuidedRig(t)
	r.put("a", "x")
	r.server.Form(fakemodel.Say(`{"wants": "copy", "steps": 2}`))
	r.server.Script(fakemodel.Say(`{"steps": ["Copy a to old.", "Delete a."]}`), asJSON(shell("cp a old/")), answer("Copied."), answer("Copied."), asJSON(shell("rm a")))
	r.run("Copy a to old. Delete a.", journal.Paused)
	equal(r, r.file("a"), "x")
}

func TestAScriptThatFailsMayBeMeantTo(t *testing.T) {
	r := newGuidedRig(t)
	r.server.Form(fakemodel.Say(`{"wants": "create"}`))
	r.server.Script(asJSON(write("usage", "exit 2\n")), asJSON(shell("sh usage")), answer("Made."), answer("It exits with 2."))
	r.run("Make a script that exits with 2.", journal.Completed)
	r.contains(r.lastRequest().News(), "Your last command failed")
}

func TestAnAdditionThatWouldRemoveAFunctionIsRefused(t *testing.T) {
	for kind, want := range map[string]string{"add": "old() {\n  :\n}\n", "modify": "new() {\n  :\n}\n"} {
		t.Run(kind, func(t *testing.T) {
			r := newGuidedRig(t)
			r.put("a.sh", "old() {\n  :\n}\n")
			r.server.Form(fakemodel.Say(`{"wants": "` + kind + `"}`))
			r.server.Script(guidedStep("edit_file", `{"path": "a.sh", "old_string": "old", "new_string": "new"}`), asJSON(write("b", "x")), answer("Done."))
			r.run("Work on a.sh.", journal.Completed)
			equal(r, r.file("a.sh"), want)
		})
	}
}

func TestAWantedFileThatTheModelFailedToChangePausesTheTask(t *testing.T) {
	r := newGuidedRig(t)
	r.put("a.txt", "1\n")
	r.put("b.txt", "1\n")
	edit := func(path, from string) fakemodel.Step {
		return guidedStep("edit_file", `{"path": "`+path+`", "old_string": "`+from+`", "new_string": "2"}`)
	}
	r.server.Form(fakemodel.Say(`{"wants": "modify"}`))
	r.server.Script(fakemodel.Say(`{"a.txt": "modify", "b.txt": "modify"}`), edit("./a.txt", "nine"), edit("b.txt", "1"), answer("Done."), answer("Done."))
	r.run("Put 2 in a.txt and b.txt.", journal.Paused)
	equal(r, r.latest.Task.Reason, journal.Unchanged)

	r.server.Form(fakemodel.Say(`{"wants": "chat"}`))
	r.server.Script(answer("Fine."))
	r.run("Leave it.", journal.Completed)
}

func TestARequestToRunSomethingMayStillWantANewFile(t *testing.T) {
	r := newGuidedRig(t)
	r.server.Form(fakemodel.Say(`{"wants": "run"}`))
	toCreate := fakemodel.Say(`{"day.txt": "create"}`)
	r.server.Script(toCreate, toCreate, answer("Monday."))
	r.run("Work out the day, into day.txt.", journal.Paused)
	r.contains(r.offered(2), "write_file")
	r.contains(r.server.Requests()[3].News(), "You have not written day.txt")
}

func TestARequestToRunATestAndMendAFileIsJudgedByTheTest(t *testing.T) {
	for use, want := range map[string]journal.State{"modify": journal.Failed, "read": journal.Completed} {
		t.Run(use, func(t *testing.T) {
			r := newRig(t, fakemodel.Ollama, inMode("guided"), func(c *engine.Config) { c.Attempts = 1 })
			r.put("cart.sh", "echo 4\n")
			r.put("test_cart.sh", shippingTest)
			r.server.Form(fakemodel.Say(`{"wants": "run", "change_tests": true}`))
			r.server.Script(fakemodel.Say(`{"test_cart.sh": "run", "cart.sh": "` + use + `"}`))
			r.run("Run test_cart.sh, and see to cart.sh.", want)
		})
	}
}

func TestAModelThatWouldReadAMissingFileMayFirstOnlyAnswer(t *testing.T) {
	for there, want := range map[string]bool{"other.txt": true, "a/plan.md": false} {
		t.Run(there, func(t *testing.T) {
			r := newGuidedRig(t)
			r.put(there, "x")
			r.put("b/"+there, "x")
			r.server.Form(fakemodel.Say(`{"wants": "copy"}`))
			r.server.Script(fakemodel.Say(`{"plan.md": "read", "date.txt": "create"}`), answer("There is no plan."))
			r.run("Put the date from plan.md into date.txt.", journal.Paused)
			equal(r, r.offered(1) == "answer", want)
			r.contains(r.offered(2), "write_file")
		})
	}
}

func TestAFileMadeFromATableIsWrittenOnlyAfterAQuery(t *testing.T) {
	r := newGuidedRig(t)
	r.put("sales.csv", "town,units\nOslo,3\nBergen,4\n")
	r.server.Form(fakemodel.Say(`{"wants": "create"}`))
	r.server.Script(fakemodel.Say(`{"sales.csv": "read", "sum.txt": "create"}`),
		guidedStep("query", `{}`), block("SELECT sum(units) FROM sales"), asJSON(write("sum.txt", "7")), answer("Written."))
	r.run("Put the total of sales.csv into sum.txt.", journal.Completed)
	equal(r, strings.Contains(r.server.Requests()[1].Text(), "Bergen") || strings.Contains(r.offered(1), "write_file"), false)
	r.contains(r.offered(3), "write_file")
}

func TestAModelThatCannotCopyAFunctionRewritesIt(t *testing.T) {
	r := newGuidedRig(t)
	r.put("cart.sh", "fee() {\n  echo 4\n}\nfee\n")
	r.server.Form(fakemodel.Say(`{"wants": "fix"}`))
	r.server.Script(guidedStep("edit_file", `{"path": "cart.sh", "old_string": "fee() {\n  echo 44\n}", "new_string": "x"}`),
		guidedStep("edit_function", `{"path": "cart.sh", "name": "fee"}`), block("fee() {\n  echo 5\n}"))
	r.run("Fix cart.sh.", journal.Completed)
	r.contains(r.offered(0), "edit_file")
	equal(r, r.offered(1), "read_file list_files search edit_function shell answer")
}

func TestAModelThatBabblesOverANamedFunctionRewritesIt(t *testing.T) {
	r := newGuidedRig(t)
	r.put("cart.sh", "fee() {\n  echo 4\n}\nfee\n")
	r.server.Form(fakemodel.Say(`{"wants": "modify"}`))
	r.server.Script(fakemodel.Say(`{"name": "edit_file", "arguments": {"old_string": "`+strings.Repeat("the same line again, ", 400)),
		guidedStep("edit_function", `{"path": "cart.sh", "name": "fee"}`), block("fee() {\n  echo 5\n}"))
	r.run("Make fee in cart.sh print 5.", journal.Completed)
	r.contains(r.offered(0), "edit_file")
	equal(r, r.offered(1), "read_file list_files search edit_function shell answer")
	r.contains(r.offered(3), "edit_file")
}

func TestWhatAFileAlreadyHasIsNotAddedUnasked(t *testing.T) {
	const list = "# Fruit\n- pear\n- fig\n"
	addPlum := guidedStep("edit_file", `{"path": "a.md", "old_string": "- fig", "new_string": "- fig\n- plum"}`)
	appendAll := guidedStep("write_file", `{"path": "a.md", "append": true, "content": "# Fruit\n- pear\n- fig\n- plum\n"}`)
	for name, test := range map[string]struct {
		steps []fakemodel.Step
		want  string
	}{
		"the same edit again":  {[]fakemodel.Step{addPlum, addPlum}, list + "- plum\n"},
		"the file, appended":   {[]fakemodel.Step{appendAll, addPlum}, list + "- plum\n"},
		"a model that insists": {[]fakemodel.Step{appendAll, appendAll}, list + list + "- plum\n"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newGuidedRig(t)
			r.put("a.md", list)
			r.server.Form(fakemodel.Say(wantsAChange))
			r.server.Script(test.steps...)
			r.run("Work on a.md.", journal.Completed)
			equal(r, r.file("a.md"), test.want)
		})
	}
}

func TestAfterARefusedWriteTheModelIsAskedAtAHigherTemperature(t *testing.T) {
	r := newGuidedRig(t)
	r.server.Form(fakemodel.Say(wantsAChange))
	r.server.Script(asJSON(write("a.json", "{")), asJSON(write("a.json", "{}")))
	r.run("Work.", journal.Completed)
	var temperatures [3]float64
	for i := range temperatures {
		_, temperatures[i] = r.sent(i)
	}
	equal(r, temperatures, [3]float64{0, 0.7, 0})
}

func TestAFixOfANamedFunctionBeginsByRewritingIt(t *testing.T) {
	r := newGuidedRig(t)
	r.put("cart.sh", "fee() {\n  echo 4\n}\nfee\n")
	r.server.Form(fakemodel.Say(`{"wants": "fix", "change_tests": true}`)) // which cannot be, as it names no test
	r.server.Script(guidedStep("edit_function", `{"path": "cart.sh", "name": "fee"}`), block("fee() {\n  echo 5\n}"))
	r.run("Fix fee in cart.sh.", journal.Completed)
	equal(r, r.offered(0), "read_file list_files search edit_function shell answer")
	r.contains(r.offered(2), "edit_file")
}

func TestACommandThatGuessedAFolderIsToldTheRealOne(t *testing.T) {
	r := newGuidedRig(t)
	r.put("plans/a.txt", "x")
	r.put("plans/done/b.txt", "y")
	r.server.Form(fakemodel.Say(`{"wants": "move"}`))
	r.server.Script(asJSON(shell("mv work/a.txt done/")), asJSON(shell("mv plans/a.txt plans/done/")))
	r.run("Put the plan away.", journal.Completed)
	r.contains(r.server.Requests()[1].News(), "There is no work/a.txt, but there is plans/a.txt.", "There is no done, but there is plans/done.")
}

func TestAFormThatTheFilesCorrectKeepsItsSteps(t *testing.T) {
	r := newGuidedRig(t)
	r.server.Form(fakemodel.Say(`{"wants": "run", "steps": 2}`))
	r.server.Script(fakemodel.Say(`{"a.txt": "create"}`), fakemodel.Say(`{"steps": ["Run date.", "Save that in a.txt."]}`), answer("Monday."), asJSON(write("a.txt", "x")))
	r.run("Run date. Save that in a.txt.", journal.Completed)
	r.contains(r.lastRequest().Text(), "only step 2 of 2")
}

func TestSavingAFailedTestsOutputMendsNothing(t *testing.T) {
	r := newGuidedRig(t)
	r.put("cart.sh", "echo 4\n")
	r.put("test_cart.sh", shippingTest)
	r.server.Form(fakemodel.Say(`{"wants": "run", "check": "sh test_cart.sh"}`))
	uses := fakemodel.Say(`{"test_cart.sh": "run", "log.txt": "create"}`)
	r.server.Script(uses, uses, asJSON(shell("sh test_cart.sh > log.txt || true")))
	r.run("Run sh test_cart.sh, and put the output in log.txt.", journal.Completed)
	r.contains(r.file("log.txt"), "gave 4")
}

func guidedStep(tool, arguments string) fakemodel.Step {
	return fakemodel.Say(fmt.Sprintf(`{"name": %q, "arguments": %s}`, tool, arguments))
}
