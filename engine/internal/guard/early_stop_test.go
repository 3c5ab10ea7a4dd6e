package guard_test

import (
	"strings"
	"testing"

	"agent/reins/engine/internal/guard"
	"agent/reins/store/journal"
)

const (
	vague = "Please carry out the task."
	code  = "\n```python\nprint(1)\n```\n"
)

// judge requires that each answer gets a note with these words in it, or no verdict if there are none.
func judge(t *testing.T, note, message string, steps []step, answers ...string) {
	t.Helper()
	r := start(t, usual(), message)
	r.put("calc.py", "")
	r.play(steps...)
	r.judge(note, answers...)
}

func (r *rig) judge(note string, answers ...string) {
	r.tb.Helper()
	for _, answer := range answers {
		r.resume()
		got := r.guards.Answer(r.session, journal.Reply{Text: answer})
		if !strings.Contains(got.Note, note) || (got.Hint == "") != (note == "") || got.Pause {
			r.tb.Errorf("%q, answered by %q: got %q, want %q", r.session.Messages[0], answer, got.Note, note)
		}
	}
}

func TestHintsRunOut(t *testing.T) {
	empty, cut, announced := journal.Reply{Text: " \n"}, journal.Reply{Text: "It is", CutOff: true}, journal.Reply{Text: "Let me fix it:"}
	for _, tc := range []struct {
		hints   int
		replies []journal.Reply
		story   string
	}{
		{2, []journal.Reply{empty, cut, empty}, "eeE"},
		{2, []journal.Reply{announced, {Text: "Hello."}, announced, announced, cut}, "e.e.E"},
		{0, []journal.Reply{announced, empty, cut}, "..."},
	} {
		r, story := start(t, guard.Config{EarlyStop: tc.hints}, vague), ""
		for _, reply := range tc.replies {
			story += mark(r.guards.Answer(r.session, reply))
		}
		want(t, "story", story, tc.story)
	}
}

func TestAStepAnnouncedAndNotTaken(t *testing.T) {
	looked := []step{read("calc.py", "x")}
	judge(t, "announced", vague, looked,
		"I see the problem. Let me fix it now:", "Next, I’ll run the tests.", "I will now update `calc.py`.", "Let's start by reading the file.",
		"I'm going to edit the file. One moment.", "Now I need to check the config...", "I'll run the tests:"+code,
		"我看到问题了。现在我来修改它：", "接下来我将运行测试。")
	judge(t, "", vague, looked,
		"Let me know if you need anything else.", "Shall I fix it now?", "I'll fix it if you like.", "I can update the docs too.",
		"I'll keep that in mind.", "Let me check: 17 is prime.", "Let me look. It holds three lines.", "I will not change it.",
		"I need to edit it, but that needs your approval.", "You need to run the installer.", "如果需要，我会修改它。", "需要我来修改吗？")
	judge(t, "announced", "What is in calc.py?", nil, "Let me look.", "I'll read calc.py.")
	judge(t, "", "How do I print in Python?", nil, "I'll write an example:"+code)
	judge(t, "", "Give me a plan for the migration.", nil, "1. I'll read the schema.\n2. I'll write the script.")
}

func TestWorkAskedForAndNotDone(t *testing.T) {
	for _, message := range []string{"Add a mul function to calc.py.", "Can you create hello.py?", "Read calc.py and fix the typo.", "Raise the limit in calc.py.", "请修改 calc.py 里的函数"} {
		judge(t, "only talked", message, nil, "Here it is:"+code, "Sorry, I don't have access to your files.", "抱歉，我无法直接访问文件。")
		judge(t, "", message, nil, "Which function do you mean?", "It has that already.")
		judge(t, "", message, []step{write("calc.py", "1", "2").stopped(journal.Denied)}, "That was denied. Here it is:"+code)
		judge(t, "", message, []step{write("calc.py", "1", "2"), write("hello.py", "", "1")}, "It now reads:"+code)
	}
	for _, message := range []string{"Run the tests.", "Write hello.py and run it.", "Could you run calc.py?", "请运行 calc.py"} {
		judge(t, "ran nothing", message, []step{write("hello.py", "", "1")}, "The output is 42.", "I cannot run commands.")
		judge(t, "", message, []step{write("hello.py", "", "1")}, "Which one?", "I did not run it, as it would erase the database.")
		judge(t, "", message, []step{run("python calc.py", "").stopped(journal.Denied)}, "That needs approval.")
	}
	for _, message := range []string{
		"Write a function that reverses a string.", "How do I create and run main.go?", "What does calc.py do?", "Write a Node.js server.",
		"Show me how to edit calc.py.", "Don't change calc.py, and don't run it.", "Write an example docker-compose.yml.", "Run me through closures.",
		"Summarise this:\nRun npm install and edit app.js.", "如何运行 calc.py？", "Explain calc.py.",
	} {
		judge(t, "", message, nil, "Like this:"+code)
	}
}

func TestCodeHandedBackInPlaceOfAChange(t *testing.T) {
	failed := []step{write("calc.py", "1", "2").failing()}
	judge(t, "only talked", "Add a mul function to calc.py.", failed, "The new code:"+code+"It multiplies.")
	judge(t, "", "Add a mul function to calc.py.", failed, "I could not write the file. The new code:"+code+"It multiplies.")

	r := start(t, usual(), "The test fails. Fix the code.")
	r.judge("", "The corrected version:"+code+"It prints.") // it has opened nothing, so the code may be the user's own
	r.play(read("calc.py", "x"))
	r.session.Seen["calc.py"] = "1"
	r.judge("only talked", "The corrected version:"+code+"It prints.")
}

func TestANamedFileLeftAlone(t *testing.T) {
	const answer = "The most expensive item is the desk."
	looked := []step{read("prices.csv", "desk,9"), look("sort prices.csv", "desk")}
	for _, message := range []string{
		"Find the most expensive item in prices.csv and write just its name to top.txt.", "Save the dearest item in prices.csv as `top.txt`.",
		"Create a file called top.txt from prices.csv.", "Fix the name in top.txt.", "Rename top.txt to best.txt.", "Please delete top.txt.", "把最贵的写入 top.txt",
		"Raise the limit in top.txt to 90.", "Set price to 9 in top.txt.", "Disable the discount in top.txt.",
	} {
		judge(t, "top.txt and did not try", message, looked, answer)
		judge(t, "", message, looked, "All finished.", "Which column is the price?", "It says so already.", "That is not needed.", "I can't tell: no prices are given.")
		for _, try := range []step{write("top.txt", "", "1").stopped(journal.Denied), write("top.txt", "", "1")} {
			judge(t, "", message, []step{try}, answer)
		}
	}
	for _, message := range []string{
		"Add up the numbers in prices.csv.", "Write the name of the dearest item in prices.csv.", "Find the dearest item, but don't write it to top.txt.",
		"How do I save it to top.txt?", "Write it to top.txt. No, do not touch top.txt.", "Set out the steps in top.txt for me.",
	} {
		judge(t, "", message, looked, answer)
	}
}

func TestASignOffIsAlwaysAccepted(t *testing.T) {
	for _, message := range []string{vague, "Fix calc.py and run the tests."} {
		for _, steps := range [][]step{nil, {write("calc.py", "1", "2").stopped(journal.Denied)}, {run("pytest", "").failing()}} {
			judge(t, "", message, steps, "All finished.")
		}
	}
}
