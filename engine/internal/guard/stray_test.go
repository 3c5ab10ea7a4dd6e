package guard_test

import (
	"testing"

	"agent/reins/store/journal"
	"agent/reins/tools"
)

func (r *rig) objects(name, before, after string) bool {
	change := &tools.Change{Path: name, Before: "1", After: "2", Old: []byte(before), New: []byte(after)}
	return r.guards.Damage(r.session, journal.Call{Name: "edit_file"}, tools.Action{Change: change}).Guard == "damage"
}

func TestAFileThatWasOnlyToBeReadOrMovedIsLeftAlone(t *testing.T) {
	for message, stray := range map[string]bool{
		"Rename in.csv to out.csv.": true, "Copy the file in.csv to backup/": true, "Create a .dockerignore for this project.": true,
		"Find the largest row in in.csv and write it to out.txt.": true,

		"Rename in.csv to out.csv and fix its header.": false, "Rename the price column in in.csv to cost.": false, vague: false,
		"Write the total to in.csv.": false, "Create out.txt, and add its name to in.csv.": false, "Fix the typo in out.txt.": false,
	} {
		r := start(t, usual(), message)
		want(t, message, r.objects("in.csv", "a\n", "b\n"), stray)
		want(t, message+" (again)", r.objects("in.csv", "a\n", "b\n"), false)
	}
}

func TestAddingAFunctionKeepsTheOthers(t *testing.T) {
	const old, added, swapped = "def a():\n  pass\n", "def b():\n  pass\ndef a(x):\n  pass\n", "def b():\n  pass\n"
	want(t, "swapped", start(t, usual(), "Add b to m.py.").objects("m.py", old, swapped), true)
	want(t, "added", start(t, usual(), "Add b to m.py.").objects("m.py", old, added), false)
	want(t, "asked for", start(t, usual(), "Add b to m.py, and remove a.").objects("m.py", old, swapped), false)
}

func TestAGuidedModelOpensAFileBeforeItGivesUp(t *testing.T) {
	const question, answer = "What is the rate?", "I couldn't find the rate in the files."
	guidedRig(t, question, look("grep rate *", "")).judge("opened no file", answer)
	r := guidedRig(t, question, read("calc.py", ""))
	r.session.Seen["calc.py"] = "1"
	r.judge("", answer)
}

func TestAnOrderedFileMustBeThereInTheEnd(t *testing.T) {
	const answer = "The result is 12."
	judge(t, "missing or empty", "Write a Python script sum.py that prints the sum.", []step{run("echo 12 | tee log", "12")}, answer)
	judge(t, "missing or empty", "Write the sum to sum.txt.", []step{write("sum.txt", "", "\n")}, answer)
	judge(t, "", "Write the sum to sum.txt.", []step{write("sum.txt", "", "12")}, answer)
	judge(t, "", "Create sum.txt as an empty file.", []step{write("sum.txt", "", "")}, answer)
	judge(t, "asked to move a.txt", "Rename a.txt to b.txt.", []step{read("a.txt", "12")}, answer)
}

func TestAPlainQuestionNeedsNoToolThatWrites(t *testing.T) {
	for message, plain := range map[string]bool{
		"Who owns billing?": true, "How many rows has a.csv?": true, "端口是多少？": true,
		"What is wrong with a.py? Repair it.": false, "Can you create a.py?": false, "Check the log and repair the job.": false, vague: false,
	} {
		r := start(t, usual(), message)
		want(t, message, r.guards.Narrow(r.session).Needless != nil, plain)
	}
}

func TestAddingToTheEndKeepsEveryLine(t *testing.T) {
	const message, old = "Add rice to the end of list.md.", "- tea\n- milk\n"
	want(t, "replaced", start(t, usual(), message).objects("list.md", old, "- tea\n- rice\n"), true)
	want(t, "added", start(t, usual(), message).objects("list.md", old, old+"- rice\n"), false)
	want(t, "on the last line", start(t, usual(), message).objects("list.md", "Tea, milk.\n", "Tea, milk, rice.\n"), false)
}

func TestASourceIsSparedUntilTheProductIsThere(t *testing.T) {
	r := start(t, usual(), "Create util.py and use it in main.py.")
	want(t, "refused", r.objects("main.py", "a\n", "b\n"), true)
	want(t, "spared", len(r.guards.Narrow(r.session).Spared), 1)
	r.put("util.py", "")
	want(t, "spared afterwards", len(r.guards.Narrow(r.session).Spared), 0)
}
