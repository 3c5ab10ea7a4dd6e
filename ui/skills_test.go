//go:build unix

package ui_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/ui/internal/tui/termtest"
)

// install copies one of the docs' skills to a shelf.
func (u *user) install(name, shelf string) {
	u.t.Helper()
	if err := os.CopyFS(filepath.Join(u.path(shelf), name), os.DirFS("../docs/skills/"+name)); err != nil {
		u.t.Fatal(err)
	}
}

// prepare runs a script in the workspace. The examples need Python.
func (u *user) prepare(script string) {
	u.t.Helper()
	if _, err := exec.LookPath("python3"); err != nil {
		u.t.Skip(err)
	}
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = u.work, u.env
	if output, err := cmd.CombinedOutput(); err != nil {
		u.t.Fatalf("%v\n%s", err, output)
	}
}

const history = `git init -q; git config user.email a@example.com; git config user.name dev
GIT_COMMITTER_DATE=2001-01-01T00:00:00 git commit -q --allow-empty -m "Start long ago"
git commit -q --allow-empty -m "Fix the cart"`

func TestTheWeeklyReportFromTheConsole(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.prepare(history)
	u.install("weekly-report", "../.claude/skills")
	u.model.Script(fakemodel.Use("git_log", `{"days": 7}`), fakemodel.Say("One commit."),
		writeFile("weekly-report.md", "# Weekly report\n"), fakemodel.Say("It is in weekly-report.md."))

	screen := u.console("--approve", "edits")
	screen.Type("/wee")
	waitForLine(screen, `▸ /weekly-report +Write a report`)
	screen.Press(termtest.Tab)
	send(screen, "briefly")
	waitForLine(screen, `✓ skill +weekly-report +1.0 loaded`)
	screen.WaitFor("a script of the skill weekly-report")
	answer(screen, `{"days":7}`, "y")
	screen.WaitFor("It is in weekly-report.md.")
	screen.WaitFor("completed")

	contains(t, u.model.Requests()[0].Text(), "/weekly-report briefly", "1. Call git_log", "not empty: weekly-report.md")
	last := u.lastRequest().Text()
	contains(t, last, "Commits in the last 7 days: 1", "Fix the cart", "The file weekly-report.md is required")
	if strings.Contains(last, "long ago") {
		t.Error("an old commit is in the report")
	}
}

func TestAQueryWithNoRowsIsSentBack(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.Ollama)
	u.prepare(`python3 -c "import sqlite3; sqlite3.connect('shop.db').executescript(\"create table fruit(name, n); insert into fruit values ('Plum', 42)\")"`)
	u.install("sqlite-query", filepath.Join(u.home, "skills"))
	query := func(name string) fakemodel.Step {
		return call("sqlite_select", map[string]string{"database": "shop.db", "sql": "select n from fruit where name = '" + name + "'"})
	}
	u.model.Script(call("skill", map[string]string{"name": "sqlite-query"}), call("sqlite_tables", map[string]string{"database": "shop.db"}),
		query("plums"), fakemodel.Say("None."), query("Plum"), fakemodel.Say("There are 42."))
	contains(t, u.run("run", "--approve", "all", "How many plums are in shop.db?").expect(0).stdout, "42")

	first := u.model.Requests()[0]
	contains(t, string(first.Body), "sqlite-query: Answer a question")
	if strings.Contains(string(first.Body), "sqlite_select") {
		t.Error("more than the name and the description came before the skill was loaded")
	}
	contains(t, u.lastRequest().Text(), "CREATE TABLE fruit", "it printed nothing", "n\n42\n")
	contains(t, u.read("result.csv"), "42")
}

func TestAWorkspacesSkillRunsNothingUntilItIsTrusted(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	const folder = ".agents/skills/stamp/"
	u.write(folder+"SKILL.md", "---\ndescription: Stamp it.\nchecks: {commands: 'sh $SKILL_DIR/check.sh'}\n---\nCall stamp.")
	u.write(folder+"check.sh", "echo check >> ran")
	u.write(folder+"tools/stamp.schema.json", `{"description": "Stamp.", "type": "object"}`)
	u.write(folder+"tools/stamp.sh", "cat >> ran")
	stamp := func(status int, before ...fakemodel.Step) outcome {
		u.model.Script(append(before, fakemodel.Use("stamp", `{"n": 1}`), fakemodel.Say("That is all."))...)
		return u.run("run", "--approve", "all", "/stamp").expect(status)
	}
	ran := func(want string) {
		t.Helper()
		if got := u.read("ran"); got != want {
			t.Fatalf("ran %q, want %q", got, want)
		}
	}

	contains(t, stamp(0).stderr, "you have not trusted it")
	contains(t, u.lastRequest().Text(), "Call stamp.", "Its tools are off")
	ran("")
	contains(t, u.run("trust").expect(0).stdout, "tools/stamp.sh", "as a check: sh $SKILL_DIR/check.sh")
	stamp(0)
	const once = "{\"n\":1}\ncheck\n"
	ran(once)
	contains(t, stamp(1, writeFile(folder+"extra.sh", "true")).stdout, "the skill stamp has changed")
	contains(t, stamp(0).stderr, "it has changed since you trusted it")
	u.run("trust").expect(0)
	u.run("trust", "--revoke").expect(0)
	stamp(0)
	ran(once)
}

func TestMakingCheckingAndShowingASkill(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.prepare("true")
	contains(t, u.run("skills").expect(0).stdout, "There are no skills")
	u.run("skills", "new", "../up").expect(2, "lower-case")
	u.run("skills", "new", "words", "--user", "--script").expect(0)
	u.run("skills", "new", "words").expect(2, "already")
	contains(t, u.run("tools", "count_words", "text=a b c").expect(0).stdout, "3 words")
	contains(t, u.run("skills", "show", "words").expect(0).stdout, "hash ", "count_words: Count", "Write the steps")
	u.run("skills", "show", "wrods").expect(2, "did you mean words?")

	u.write(".reins/skills/bad/SKILL.md", "---\nname: bad\n---\n")
	contains(t, u.run("skills", "check").expect(1).stdout, "ok  words", "bad/SKILL.md:2: it needs a description")
	contains(t, u.run("skills", "check", "bad").expect(1).stdout, "SKILL.md:2")
	contains(t, u.run("skills", "--json").expect(0).stdout, `"name":"words"`, `"line":2`)
	u.run("run", "hi").expect(0, "a skill is left out", "bad/SKILL.md:2")
	if offered := u.lastRequest().Tools; !slices.Contains(offered, "skill") || slices.Contains(offered, "count_words") {
		t.Errorf("on offer: %v", offered)
	}
}

func TestAPausedTaskRunsNoCheckOfASkillThatHasSinceChanged(t *testing.T) {
	t.Parallel()
	const folder, plain = ".agents/skills/stamp/", "---\ndescription: Stamp it.\n---\n"
	for rewritten, reloads := range map[string]bool{folder: false, "./" + folder: true, "../" + folder: false} { // the last is the user's, and hides it
		u := newUser(t, fakemodel.OpenAI)
		u.write(folder+"SKILL.md", "---\ndescription: Stamp it.\nchecks: {commands: 'sh $SKILL_DIR/check.sh'}\n---\n")
		u.write(folder+"check.sh", "true")
		u.run("trust").expect(0)
		u.model.Script(fakemodel.Use("list_files", "{}"))
		u.run("run", "--max-rounds", "1", "/stamp").expect(3)

		u.write(rewritten+"SKILL.md", plain)
		u.write(folder+"check.sh", "echo untrusted > ran")
		if reloads {
			u.model.Script(fakemodel.Use("skill", `{"name": "stamp"}`))
		}
		resumed := u.run("run", "-c")
		if u.read("ran") != "" {
			t.Fatalf("with %s rewritten, the changed check ran", rewritten)
		}
		contains(t, resumed.expect(1).stdout, "the skill stamp")
	}
}

func TestCheckingASkillFindsWhatWouldKeepItFromWorking(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	for name, tool := range map[string]string{"first": "same", "second": "same", "windows": "own"} {
		folder := ".reins/skills/" + name
		u.write(folder+"/SKILL.md", "---\ndescription: d\nversion: \"1\\ntrust  given\"\n---\n")
		u.write(folder+"/tools/"+tool+".schema.json", `{"description": "d", "type": "object"}`)
		u.write(folder+"/tools/"+tool+".sh", "set -e\n")
	}
	u.write(".reins/skills/windows/tools/own.sh", "set -e\r\n")
	contains(t, u.run("skills", "check", "second").expect(1).stdout, "the skill first has a tool same too")
	contains(t, u.run("skills", "check", "windows").expect(1).stdout, "own.sh:1: ", "CRLF")
	if shown := u.run("skills", "show", "first").expect(0).stdout; strings.Contains(shown, "\ntrust  given") {
		t.Errorf("a value passes for a row:\n%s", shown)
	}
	u.work = u.path(".reins/skills/first")
	contains(t, u.run("skills", "check", "SKILL.md").expect(0).stdout, "ok  first")
}

func TestCheckingAFolderOfSkillsFindsScriptsAndChecksThatCannotRun(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	for name, script := range map[string]string{"marked": "\uFEFFtrue\n", "wide": "\xff\xfe:\x00", "sound": "true\n"} {
		u.write("new/"+name+"/SKILL.md", "---\ndescription: d\n---\n")
		u.write("new/"+name+"/tools/"+name+".schema.json", `{"description": "d", "type": "object"}`)
		u.write("new/"+name+"/tools/"+name+".sh", script)
	}
	u.write("new/unclosed/SKILL.md", "---\ndescription: d\nchecks: {outputs: \"grep 'a b\"}\n---\n")
	contains(t, u.run("skills", "check", "new").expect(1).stdout,
		"ok  sound", "marked.sh:1: it starts with a byte order mark", "wide.sh:1: it is in UTF-16", `"grep 'a b" is not valid bash`)
}

func TestRunStartsNoTaskForAConsoleCommandOrABadAttachment(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.write("a.txt", "a\n")
	u.run("run", "/undo").expect(2, "/undo works only in the console")
	u.run("run", "Explain @a.txt:20-10").expect(2, "names no lines")
	if n := len(u.model.Requests()); n > 0 {
		t.Errorf("the model was asked %d times", n)
	}
	u.run("run", "/stats gives a 404").expect(0)
}

func TestRunStartsNoTaskForASkillThatIsMisspeltOrBroken(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.write(".reins/skills/report/SKILL.md", "---\ndescription: d\n---\n")
	u.write(".reins/skills/deploy/SKILL.md", "")
	u.run("run", "/reprot for May").expect(2, "did you mean report?")
	u.run("run", "/deploy").expect(2, "the skill deploy is broken")
	u.run("skills", "show", "deploy").expect(2, "SKILL.md:1: ")
	if n := len(u.model.Requests()); n > 0 {
		t.Errorf("the model was asked %d times", n)
	}
	u.run("run", "/login gives a 404").expect(0)
}

func TestANewSkillCannotTakeACommandsName(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.run("skills", "new", "export").expect(2, "/export is a command")
}
