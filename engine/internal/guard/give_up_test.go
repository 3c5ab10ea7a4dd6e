package guard_test

import (
	"testing"

	"agent/reins/store/journal"
)

func guidedRig(t *testing.T, message string, steps ...step) *rig {
	r := start(t, usual(), message)
	r.record("", journal.Prefix{Mode: "guided"})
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
	guidedRig(t, message, write("calc.py", "1", "2"), failed).judge("", report)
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
