package guard_test

import (
	"testing"
	"time"

	"agent/reins/store/journal"
)

func guidedRig(t *testing.T, message string, steps ...step) *rig {
	r := start(t, usual(), message)
	r.record("", journal.Prefix{Mode: "guided", Tools: []journal.Tool{{Name: "shell"}}})
	r.put("calc.py", "")
	r.put("other.py", "")
	r.play(steps...)
	return r
}

func TestAGuidedModelIsPressedOnceAfterARefusal(t *testing.T) {
	const message, excuse = "Add a function to calc.py.", "I can't add it without overwriting the file."
	r := guidedRig(t, message, write("calc.py", "1", "2").stopped(journal.Refused))
	r.judge("", "All finished.", "Shall I overwrite it?")
	r.judge("calc.py unchanged", excuse)
	if again := r.guards.Answer(r.session, journal.Reply{Text: excuse}); again.Guard != "" {
		t.Errorf("pressed twice: %+v", again)
	}
	guidedRig(t, message, write("calc.py", "1", "2").stopped(journal.Denied)).judge("", excuse)
	judge(t, "", message, []step{write("calc.py", "1", "2").stopped(journal.Refused)}, excuse)
}

func TestAGuidedModelAskedForAFixMustTryOne(t *testing.T) {
	const message, report = "Run the test, then fix the bug.", "The test failed, as the total was 120 instead of 105."
	failed := run("bash test.sh", "FAIL: not 120").failing()
	guidedRig(t, message, failed).judge("changed nothing", report)
	guidedRig(t, message, failed).judge("", "I cannot fix it: the test needs a database.")
	guidedRig(t, message, write("calc.py", "1", "2"), failed).judge("still fails", report)
	guidedRig(t, "Run the test.", failed).judge("", report)
	guidedRig(t, "Run the test, but do not fix it.", failed).judge("", report)
}

func TestAGuidedModelMustOpenWhatItNames(t *testing.T) {
	r := guidedRig(t, "Which file defines add?", read("other.py", "from calc import add"))
	r.session.Seen["other.py"] = "1"
	r.judge("calc.py, which it has not opened", "It is defined in `calc.py`.")
	r.judge("", "It is defined in other.py.", "Either calc.py or other.py.", "It is not defined here.")
}

func TestAFixIsHeldAgainstTheLastTestRun(t *testing.T) {
	const message = "Fix the bug, and run the test."
	failed := []step{write("calc.py", "1", "2"), run("python3 test_calc.py", "AssertionError").failing()}
	judge(t, "its last run failed", message, failed, "I fixed the bug and ran the test again, which now passes.", "I ran the test and it passed.")
	judge(t, "", message, failed, "I changed calc.py, but the test still fails.", "The test calls add, and it passes two numbers.")
}

func TestPrintedArgumentsAreAStepNotTaken(t *testing.T) {
	judge(t, "announced a step", "Add a line to calc.py.", []step{write("calc.py", "1", "2").failing()},
		"To add it, I'll use the write_file tool:\n\n"+`{"path": "calc.py", "content": "x", "append": true}`)
}

func TestAGuidedModelMustSeeItsFixWork(t *testing.T) {
	const message, fixed = "calc.py crashes. Fix it.", "I changed the last line."
	edited, passes, fails := write("calc.py", "1", "2"), run("python3 calc.py", "12"), run("python3 calc.py", "TypeError").failing()
	guidedRig(t, message, edited).judge("has not run the code", fixed)
	guidedRig(t, message, fails, edited).judge("has not run the code", fixed)
	guidedRig(t, message, edited, fails).judge("still fails", fixed)
	guidedRig(t, message, edited, fails).judge("", "I cannot fix it: it needs a database.")
	guidedRig(t, message, fails, edited, passes).judge("", fixed)
	guidedRig(t, message+" Do not run it.", edited).judge("", fixed)
	guidedRig(t, "Make calc.py fail with an error when it gets no argument.", edited).judge("", fixed)
	guidedRig(t, "Add a comment to calc.py.", edited).judge("", fixed)
}

func TestANewProgramThatShouldPrintMustPrint(t *testing.T) {
	const message, answer = "Write new.py and run it.", "It is in new.py."
	silence := run("python3 new.py", "[Done, with no output.]")
	guidedRig(t, message, write("new.py", "", "def f():\n\tprint(1)"), silence).judge("printed nothing", answer)
	guidedRig(t, message, write("new.py", "", "def f():\n\treturn 1"), silence).judge("", answer)
	guidedRig(t, message, write("new.py", "", "print(1)"), run("python3 new.py", "1")).judge("", answer)
}

func TestACommandThatDidNotParseIsNoReasonToStop(t *testing.T) {
	const message, excuse = "Rename qty to quantity everywhere.", "The command couldn't find the files."
	guidedRig(t, message, run("sed -i 's/qty/quantity/ *.py", "unexpected EOF").failing()).judge("written wrongly", excuse)
	guidedRig(t, message, run("sed -i s/qty/quantity/ *.c", "no such file").failing()).judge("", excuse)
}

func TestAClaimIsAboutWhatItChangedAndNotItsSource(t *testing.T) {
	steps := []step{write("calc.py", "1", "2").stopped(journal.Refused), write("report.md", "", "12")}
	judge(t, "", "Write report.md with the names in calc.py.", steps, "I wrote a report with the names in `calc.py`.")
	judge(t, "which is not there", "Delete the second line of plan.txt.", []step{write("calc.py", "1", "2")}, "I deleted the second line of `plan.txt`.")
}

func TestEveryFileThatWasOrderedChangedMustChange(t *testing.T) {
	const both, answer = "Set the rate in calc.py to 2, and add a line about it at the end of other.py.", "The rate is now 2."
	for _, c := range []struct {
		message, note string
		steps         []step
	}{
		{both, "change calc.py,", []step{write("other.py", "1", "2")}},
		{both, "change other.py,", []step{write("calc.py", "1", "2")}},
		{both, "", []step{write("calc.py", "1", "2"), write("other.py", "1", "2")}},
		{"Give Cart a total. Add a test of it to other.py.", "change other.py,", []step{write("calc.py", "1", "2")}},
		{"Add a total to calc.py, document it in other.py, and tell me.", "change other.py,", []step{write("calc.py", "1", "2")}},
		{"Fix the crash and mention the change in other.py.", "change other.py,", []step{write("calc.py", "1", "2")}},
		{"Add a total to calc.py, and explain the loop in other.py.", "", []step{write("calc.py", "1", "2")}},
		{"Update calc.py with the options from other.py.", "", []step{write("calc.py", "1", "2")}},
		{"Change calc.py to use the rate in other.py.", "", []step{write("calc.py", "1", "2")}},
		{"Add a link to other.py in calc.py.", "", []step{write("calc.py", "1", "2")}},
		{"Remove the comments from other.py and save the result to calc.py.", "", []step{write("calc.py", "1", "2")}},
		{"Create calc.py. It should add up and save the totals to totals.json.", "", []step{write("calc.py", "1", "2")}},
		{"Create a.jſon", "", []step{write("calc.py", "1", "2")}},
		{"Fix the crash in other.py.", "", []step{write("calc.py", "1", "2")}},
		{"Fix calc.py. Update other.py if needed.", "", []step{write("calc.py", "1", "2")}},
	} {
		r := guidedRig(t, c.message)
		r.record("", journal.Prefix{Mode: "native", Tools: []journal.Tool{{Name: "write_file"}}})
		r.session.Task.Started = time.Now().Add(time.Hour)
		r.play(c.steps...)
		r.judge(c.note, answer)
	}
}

func TestEachClaimInASentenceMustHold(t *testing.T) {
	r := guidedRig(t, "Give Cart a total, with a test.")
	r.session.Task.Started = time.Now().Add(time.Hour)
	r.play(write("calc.py", "1", "2"))
	r.judge("other.py, which has not changed", "I added the method to `calc.py` and updated `other.py` with a test.")
	r.judge("", "I added the method to `calc.py` and updated its comment.",
		"I updated calc.py and added a link to other.py.", "I changed the operator in `calc.py` and fixed the failing case in `other.py`.")
}

func TestFilesAreNotMovedByACommandThatFailed(t *testing.T) {
	const message, claim = "Put the photos in a folder.", "I moved the files and created an index."
	made, failed := run("touch index", "").changing("index", "", "1"), run("mv a.jpg photos/,", "mv: cannot stat").failing()
	moving := func(s step) step { return s.changing("a.jpg", "photo", "").changing("photos/a.jpg", "", "photo") }
	judge(t, "each try failed", message, []step{made, failed}, claim, "The files have been moved.")
	judge(t, "", message, []step{made, failed}, "I couldn't move the files.")
	judge(t, "", message, []step{made, failed, moving(run("python3 sort.py", ""))}, claim)
	judge(t, "", message, []step{made, moving(failed)}, claim) // mv fails if one file of many does
}

func TestASedThatOnlyPrintsChangesNothing(t *testing.T) {
	const message, claim = "Change the day in the file.", "I changed the day in the file."
	judge(t, "no file has changed", message, []step{run("sed s/Mon/Wed/ 店.txt", "Wed")}, claim)
	judge(t, "", message, []step{run("sed -i s/Mon/Wed/ 店.txt", "[Done, with no output.]").changing("店.txt", "Mon", "Wed")}, claim)
}
