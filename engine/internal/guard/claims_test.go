package guard_test

import (
	"testing"

	"agent/reins/store/journal"
)

func TestAFileClaimedAndNotThere(t *testing.T) {
	for _, message := range []string{vague, "Write a short report to report.md.", "Read a.txt and write a summary of it to report.md."} {
		judge(t, "report.md, which is not there", message, []step{write("other.txt", "", "1")},
			"Done. I have written the report to `report.md`.", "The report has been saved as **report.md**.", "Created report.md.",
			"I created other.txt and report.md", "report.md has been created.", "The file report.md was created.", "报告已写入 report.md。")
	}
	judge(t, "", vague, []step{write("docs/report.md", "", "1")},
		"I wrote report.md.", "I saved ./docs/report.md, which links to missing.md.", "I created report.md using Node.js.",
		"I created tmp.txt and then removed it.", "I have not written summary.md.", "You could create summary.md next.")
}

func TestAFileSaidToBeGoneAndStillThere(t *testing.T) {
	steps := []step{write("draft.txt", "", "1"), write("final.txt", "", "1")}
	judge(t, "draft.txt, which is still there", vague, steps, "I renamed `draft.txt` to `final.txt`.", "I deleted the file draft.txt.")
	judge(t, "", vague, steps, "I renamed old.txt to final.txt.", "I removed draft.txt from the list.", "I have not deleted draft.txt.")
}

func TestAChangeClaimedAndNotMade(t *testing.T) {
	for _, message := range []string{vague, "Fix the bug.", "Fix calc.py."} {
		judge(t, "no file has changed", message, []step{read("calc.py", "x"), run("pytest", "").failing()},
			"I fixed the bug.", "I found the bug and fixed it.", "I've successfully updated calc.py:"+code, "The function has been corrected.", "The bug is now fixed.",
			"I did not run it, but I fixed the failing test.", "- Updated calc.py", "我已经修复了这个问题。", "已将 calc.py 中的减号改为加号。")
		judge(t, "", message, []step{run("pytest", "").failing()},
			"I have not changed any files.", "No files have been changed.", "I changed nothing.", "I could not fix the bug.",
			"I tried to edit calc.py, but it was denied.", "Once the file has been updated, restart it.", "Should I have changed the file?",
			`The log says "the file has been updated".`, "The file needs to be changed.", "我没有修改任何文件。", "未能修复这个问题。")
		judge(t, "no file has changed", message, []step{run("sed -i s/x/y/ calc.py", "")}, "I fixed calc.py.")
		judge(t, "", message, []step{run("sh fix.sh", "").changing("calc.py", "-", "+")}, "I fixed calc.py.")
	}
}

func TestChatClaimsNothing(t *testing.T) {
	for message, answer := range map[string]string{
		"What is a README.md for?":                      "A README.md file tells newcomers what a project is.",
		"Draft release notes from the log.":             "- Fixed a crash in parser.go",
		"Write the changelog.":                          "- Fixed a crash in parser.go",
		"Write a poem.":                                 "I've written a short poem for you.\n\nRoses are red.",
		"Read CHANGELOG.md and give me the highlights.": "- Added support for config files\n- Fixed a bug in main.go",
		"Find where the output goes.":                   "The output is written to out.csv by main().",
		"Read ci.log and report.":                       "All tests passed in the last run.",
		"Write an email to Bob about the issue.":        "Hi Bob,\nI fixed the bug yesterday. I'll check the logs.",
		"Write a commit message for calc.py.":           "Fixed the sign in calc.py",
		"Make a list of the functions in calc.py.":      code,
		"Translate to English: 我已经修复了这个问题":              "I have fixed the issue.",
		"What can you do?":                              "I will read files and run commands for you.",
		"Thanks":                                        "You're welcome! Let's do it again sometime.",
		"What is 2 + 3?":                                "I added the numbers and got 5.",
		"Fix this function:" + code:                     "I fixed the function:" + code,
		"Summarise the changelog.":                      "- Added a config file\n- old.go has been removed\n- All tests pass on Windows",
		"What is a unit test?":                          "A test passes when its assertions hold.",
		"Draft a readme for my tool.":                   "I've written a README.md below.\n\n# Tool",
		"这个提交做了什么？":                                     "它已经删除了 old.go 文件。",
	} {
		judge(t, "", message, nil, answer)
	}
}

func TestAChangeWhoseLastTryFailed(t *testing.T) {
	good, bad := write("calc.py", "1", "2"), write("calc.py", "2", "3").stopped(journal.Errored)
	judge(t, "calc.py that failed", vague, []step{good, bad}, "I updated calc.py.", "I fixed it.")
	judge(t, "calc.py that failed", vague, []step{bad, write("b.py", "", "1")}, "I updated b.py and calc.py.")
	judge(t, "", vague, []step{bad, write("b.py", "", "1")}, "I created b.py. The edit to calc.py failed.")
	judge(t, "", vague, []step{bad, good}, "I updated calc.py.")
	judge(t, "", vague, []step{bad, run("sed -i s/a/b/ calc.py", "").changing("calc.py", "a", "b")}, "I updated calc.py.")
	judge(t, "", vague, []step{good, good.stopped(journal.Errored)}, "I updated calc.py.")
}

func TestAPassClaimedAndNotSeen(t *testing.T) {
	edit, pass, fail := write("calc.py", "1", "2"), run("pytest", "ok"), run("pytest", "F").failing()
	claims := []string{"All tests pass.", "The tests are now passing.", "12 tests passed, 0 failed.", "It passes all the tests.", "测试全部通过。"}
	judge(t, "ran none", vague, []step{edit, look("ls", "x")}, claims...)
	judge(t, "ran none", "Do the tests pass?", nil, claims...)
	judge(t, "last run failed", vague, []step{edit, fail, look("grep x calc.py", "x"), run("git add .", "")}, claims...)
	judge(t, "since", vague, []step{pass, edit}, claims...)
	judge(t, "", vague, []step{fail, edit, pass, look("grep y calc.py", "").failing(), write("NOTES.md", "", "1")}, claims...)
	judge(t, "", vague, []step{edit, fail},
		"The tests do not pass.", "Not all tests pass.", "3 tests passed and 1 failed.", "The tests should pass now.",
		"Run pytest to check that the tests pass.", "I could not make the tests pass.", "测试没有通过。", "请确认测试通过。")
}

func TestOnlyATestShowsThatTestsPass(t *testing.T) {
	const claim = "All tests pass."
	edit, pass, fail := write("calc.py", "1", "2"), run("bash ok.sh", "3 passed"), run("bash t.sh", "FAIL").failing()
	for _, other := range []step{look("awk 1 calc.py", "x"), run("grep x calc.py > out", ""), run("python3 --version", "3"), run("pip install pytest", "ok")} {
		judge(t, "ran none", vague, []step{edit, other}, claim)
		judge(t, "last run failed", vague, []step{edit, fail, other}, claim)
	}
	judge(t, "last run failed", vague, []step{fail, run("python3 calc.py", "3")}, claim)
	judge(t, "", vague, []step{fail, edit, run("sh ./t.sh", "")}, claim)
	for _, output := range []string{"FAIL", "--- FAIL: TestA", "== 1 failed, 2 passed in 1s ==", "FAILED (failures=1)"} {
		judge(t, "last run failed", vague, []step{run("bash t.sh 2>&1 | tail -5", output)}, claim)
	}
	for _, output := range []string{"3 passed; 0 failed", "passed 3 failed 0", "test_failed_login PASSED"} {
		judge(t, "", vague, []step{run("bash t.sh | tail", output)}, claim)
	}
	judge(t, "", vague, []step{pass, write("result.txt", "", "1"), write("result.json", "", "1"), run("npm run lint", "FAIL").failing()}, claim)
	judge(t, "", vague, []step{edit, run("pytest test_lint.py", "")}, claim)
	judge(t, "since", vague, []step{pass, write("config.json", "1", "2")}, claim)
	judge(t, "", vague, []step{pass, fail}, "The tests pass. The linter reports one warning.")
	judge(t, "last run failed", vague, []step{pass, fail}, claim)
	judge(t, "last run failed", vague, []step{pass, edit, fail}, "The tests pass. The linter reports one warning.")
}

func TestAChangeClaimedForAFileLeftAlone(t *testing.T) {
	script := run("python3 a.py", "1")
	for _, tc := range []struct {
		step step
		note string
	}{
		{script.changing("n.txt", "", "1"), "a.py, which has not changed"},
		{write("n.txt", "", "1"), "a.py, which has not changed"},
		{script.changing("a.py", "1", "2"), ""},
	} {
		r := start(t, usual(), vague)
		r.put("a.py", "")
		r.play(tc.step)
		r.judge(tc.note, "I fixed the bug in a.py.", "I updated a.py to return 2.", "a.py has been updated.", "I added a line to `a.py`.")
		r.judge("", "I added a test for a.py.", "I fixed the bug in a.py by changing n.txt.", "I added a.py to the list.")
	}
}

func TestAnEarlierTasksWorkMayBeRecounted(t *testing.T) {
	r := start(t, usual(), "Fix calc.py.")
	r.play(write("calc.py", "1", "2"), run("pytest", "ok"))
	for _, message := range []string{"What did you do?", "Thanks!", "Give me a summary of the changes to calc.py."} {
		r.nextTask(message)
		r.judge("", "I fixed calc.py, and all tests pass.")
	}
	r.nextTask("Now add a docstring to calc.py.")
	r.judge("no file has changed", "I added it.")
}

func FuzzWords(f *testing.F) {
	f.Add("Rewrite a.txt, but don't run it", "I wrote `../b.md`. 测试通过。Let me look:\n```")
	r := start(f, usual(), vague)
	f.Fuzz(func(t *testing.T, message, answer string) {
		r.session.Messages = []string{message}
		r.resume()
		verdict := r.guards.Answer(r.session, journal.Reply{Text: answer})
		if got := mark(verdict); got != "." && got != "e" {
			t.Errorf("got %+v", verdict)
		}
	})
}
