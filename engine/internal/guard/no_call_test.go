package guard_test

import (
	"testing"

	"agent/reins/store/journal"
)

func TestACallDescribedAndNeverMade(t *testing.T) {
	described := func(tool string) string {
		return "Here is the way:\n```json\n{\n  \"name\": \"" + tool + "\",\n  \"arguments\": {\"command\": \"grep -r total .\"}\n}\n```\nThis will find it."
	}
	for _, message := range []string{"In which file is total defined?", "How many files are here?", "下次会议在哪个房间？"} {
		judge(t, "described a call to shell", message, nil, described("shell"))
		judge(t, "", message, nil, described("get_weather"))
		judge(t, "", message, []step{read("calc.py", described("shell"))}, described("shell"))
	}
	for _, message := range []string{"What does a tool call look like?", "How would you find total?", "Show me an example.", "Tidy this:\n" + described("shell")} {
		judge(t, "", message, nil, described("shell"))
	}
}

func TestAFileAskedForThatCouldBeRead(t *testing.T) {
	reader := func(message string) *rig {
		r := start(t, usual(), message)
		r.record("", journal.Prefix{Mode: "native", Tools: []journal.Tool{{Name: "read_file"}}})
		r.put("ports.ini", "mail=25")
		return r
	}
	const plea = "You didn't provide the actual content, so I can only guess."
	r := reader("Which port does mail use in ports.ini?")
	r.judge("asked for ports.ini", plea, "We don't have direct access to the content of ports.ini.", "你没有提供文件内容。")
	r.judge("", "Mail usually uses port 25.", "Which mail service do you mean?")
	r.play(read("ports.ini", "").stopped(journal.Denied))
	r.judge("", plea)

	reader("Which port does mail use in other.ini?").judge("", plea)
	reader("Guess the mail port, without opening ports.ini.").judge("", plea)
	judge(t, "", "What does calc.py hold?", nil, plea) // read_file is not offered
}
