package ui_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agent/reins/engine/testdata/fakemodel"
)

func TestAFalseClaimStandsBesideTheEvidence(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.model.Script(shell("exit 4"), fakemodel.Say("Fine."))
	o := u.run("run", "--approve", "all", "hi").expect(0)
	lines := strings.Split(strings.TrimSpace(o.stderr), "\n")
	contains(t, lines[len(lines)-1], "no files changed", "exit 4", "not checked")

	_, result := u.run("run", "--json", "hi").expect(0).events()
	has(t, result, object{"checked": false, "mode": "native"})
	if got := fmt.Sprint(result["evidence"]); got != "map[checks:[] command: files:[] git:false status: uncovered:[] unsure:[]]" {
		t.Errorf("got %s", got)
	}
}

func TestChecksSendATaskBackUntilTheyPass(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.configure("checks.commands = ['true']")
	u.model.Script(fakemodel.Say("Fine."), writeFile("a,b.txt", "x"))
	all, result := u.run("run", "--json", "--approve", "edits", "--expect", "a,b.txt", "--check", "test -d .", "--check-output", "cat a,b.txt", "hi").expect(0).events()
	var kinds []string
	for _, event := range all {
		if event["type"] == "checked" || event["guard"] == "completion" {
			kinds = append(kinds, event["type"].(string))
		}
	}
	evidence := result["evidence"].(object)
	if fmt.Sprint(kinds, result["checked"], evidence["files"], len(evidence["checks"].([]any))) != "[checked hint checked] true [a,b.txt] 4" {
		t.Errorf("got %v, then %v", kinds, result)
	}
	u.run("run", "--expect", "never.md", "hi").expect(1, "✗ file check never.md (it does not exist)", "reins: failed")
}

func TestWithASchemaStdoutIsJSONOrNothing(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.write("s.json", "\ufeff"+`{"required": ["n"]}`)
	u.model.Script(fakemodel.Say("{}"), fakemodel.Say("```json\n{\"n\": \"\u202e\"}\n```"))
	if o := u.run("run", "--schema", "s.json", "hi").expect(0, "missing property 'n'"); o.stdout != `{"n": "\u202e"}`+"\n" {
		t.Errorf("got %q", o.stdout)
	}
	if o := u.run("run", "--schema", "s.json", "hi").expect(1, "not JSON"); o.stdout != "" {
		t.Errorf("got %q", o.stdout)
	}
	if o := u.run("run", "-c", "--schema", "s.json", "hi").expect(1, "not JSON"); o.stdout != "" {
		t.Errorf("another try printed %q", o.stdout)
	}
}

func TestRepairsHintsEscalationAndCostAreShown(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI, fakemodel.WithModels("m", "big"))
	u.configure("budget.max_cost = 1000\n[model]\nname = 'm'\nlarge = 'big'\nprices.m = { input = 100, output = 100 }")
	same := call("bash", map[string]string{"command": "echo hi"})
	u.model.Script(same, same, same, same, same)
	u.run("run", "hi").expect(0, `does not count "big"`, "; repaired: ", "✗ shell", "reins: moving to big: ", " · cost ")
}

func TestAWorkspacesCommandsRunOnlyWhileItIsTrusted(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.run("trust").expect(2, "there is no "+u.path(".reins/config.toml"))
	u.write(".reins/config.toml", "ui.mouse = true")
	contains(t, u.run("trust").expect(0).stdout, "nothing that needs trust")

	const checks = "checks.commands = ['echo x >> ran # \u202e']\n"
	u.write(".reins/config.toml", checks)
	u.run("run", "hi").expect(0, "checks.commands is ignored", "`reins trust`")
	contains(t, u.run("trust").expect(0).stdout, `checks.commands = ['echo x >> ran # \u202e']`)
	u.run("run", "hi").expect(0)

	u.write("copy/.reins/config.toml", checks)
	u.run("run", "-C", "copy", "hi").expect(0, "you have not trusted")
	u.write(".reins/config.toml", checks+"ui.mouse = true")
	u.run("run", "hi").expect(0, "has changed since you trusted it")
	u.run("trust").expect(0)
	u.run("trust", "--revoke").expect(0)
	u.run("run", "hi").expect(0, "you have not trusted")
	if got := u.read("ran") + u.read("copy/ran"); got != "x\n" {
		t.Errorf("the command wrote %q, want one line", got)
	}
}

func TestDebugSaysWhereTheTrafficIs(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	o := u.run("run", "--debug", "hi").expect(0, "kept in "+filepath.Join(u.home, "debug"))
	_, rest, _ := strings.Cut(o.stderr, "kept in ")
	folder, _, _ := strings.Cut(rest, "\n")
	if files, err := os.ReadDir(folder); len(files) == 0 {
		t.Errorf("nothing in %s: %v", folder, err)
	}
}
