package guard_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"agent/reins/store/journal"
	"agent/reins/tools"
)

// damages prepares the step with the real tools, and reports whether the guard objects.
func (r *rig) damages(s step) bool {
	r.tb.Helper()
	action, err := tools.NewRegistry(tools.Builtin()).Prepare(r.tb.Context(), tools.Env{Workspace: r.workspace}, s.name, s.arguments)
	if err != nil {
		r.tb.Fatal(err)
	}
	verdict := r.guards.Damage(r.session, journal.Call{Name: s.name, Arguments: s.arguments}, action)
	return mark(verdict) == "d" && strings.Contains(verdict.Hint, "edit_file")
}

func changesFile(t *testing.T, message, name, before, after string) bool {
	r := start(t, usual(), message)
	r.put(name, before)
	return r.damages(write(name, "", after))
}

func TestTestsAreKnownByName(t *testing.T) {
	for names, isTest := range map[string]bool{
		"x_test.go test_x.py a/x.test.tsx x.spec.js x_spec.rb src/XTest.java XTests.cs tests/x.rs __tests__/x.js test.sh conftest.py": true,
		"latest.go contest.py Latest.java testing.go test.txt tests/README.md spec/api.md attest/x.py":                                false,
	} {
		for name := range strings.FieldsSeq(names) {
			want(t, name, changesFile(t, vague, name, "a\n", "b\n"), isTest)
		}
	}
}

func TestOnlyTheUserCanAskForATestToChange(t *testing.T) {
	for _, message := range []string{
		"Make the test pass.", "Fix the failing test in x_test.go.", "Update x.go so that the tests pass.", "Add mul and run the tests.",
		"Change x.go without changing the tests.", "Fix x.go. Do not edit x_test.go.", "Write the code for the tests in x_test.go.",
		"Add the missing function to x.go, as x_test.go needs it.", "Add mul as the tests expect it.", "Update x.go, x_test.go shows how.",
		"Edit x.go to pass x_test.go", "Update x.go; the tests must pass", "修改代码，让测试通过", "不要修改测试",
	} {
		want(t, message, changesFile(t, message, "x_test.go", "a\n", "b\n"), true)
	}
	for _, message := range []string{
		"Add a test for mul.", "Update the tests.", "Add a case to x_test.go.", "Delete the failing test.", "Add mul, with unit tests.",
		"Update x.go, y.go and x_test.go.", "Add this as a test.",
		"The test is wrong; fix it.", "Fix the typo in x_test.go.", "Don't touch x.go, but update the test.", "Rename Foo to Bar everywhere.", "给 mul 添加一个测试",
	} {
		want(t, message, changesFile(t, message, "x_test.go", "a\n", "b\n"), false)
	}
}

func TestCommandsThatChangeATest(t *testing.T) {
	r := start(t, usual(), vague)
	r.put("x_test.go", "a\n")
	r.put("tests/y.py", "a\n")
	for _, command := range []string{
		"sed -i 's/1/2/' x_test.go", "echo > ./x_test.go", "cat >> 'x_test.go' <<EOF\nx\nEOF", "rm *_test.go && go test", "rm -rf tests/",
		"mv x_test.go x.bak", "cp a x_test.go", "cd tests && perl -pi -e s/1/2/ y.py", "git rm x_test.go", "echo | tee " + filepath.ToSlash(r.workspace) + "/x_test.go",
	} {
		want(t, command, r.damages(run(command, "")), true)
	}
	for _, command := range []string{
		"go test x_test.go > out.txt", "sed -n 1p x_test.go > a", "cp x_test.go x.bak", "echo > new_test.go", "rm -rf tests/__pycache__",
		"sed -i s/1/2/ x.go && pytest tests", "mv z.py tests/", "git add x_test.go", "rm $(", "rm $FILE",
	} {
		want(t, command, r.damages(run(command, "")), false)
	}
}

func TestAWriteThatDropsMostOfAFile(t *testing.T) {
	const three = "a\nb\nc\n"
	for _, tc := range []struct {
		message, after string
		drops          bool
	}{
		{vague, "d\n", true},
		{vague, "", true},
		{"Add a line to n.txt.", "d\ne\nf\n", true},
		{"Add a check for an empty list.", "d\n", true},
		{"Do not overwrite n.txt.", "d\n", true},
		{"Rewrite other.txt.", "d\n", true},
		{vague, "a\nb\n", false},
		{vague, "A\nB\nC\n", false},
		{"Add a line to n.txt.", three + "d\n", false},
		{"Rewrite n.txt.", "d\n", false},
		{"Make it shorter.", "d\n", false},
		{"Empty the file.", "", false},
		{"清空 n.txt", "", false},
	} {
		want(t, fmt.Sprintf("%s %q", tc.message, tc.after), changesFile(t, tc.message, "n.txt", three, tc.after), tc.drops)
	}
}

func TestACommandThatDropsMostOfAFile(t *testing.T) {
	const four = "a\nb\nc\nd\n"
	r := start(t, usual(), "Add a line to big.py")
	r.put("big.py", four)
	r.play(write("own.py", "", four))
	for command, drops := range map[string]bool{
		"echo x=2 > big.py": true, `printf 'x\n' >./big.py && ls`: true, "cat > big.py <<EOF\nx=$HOME\nEOF": true,
		"echo x=2 >> big.py": false, "cat > big.py <<'EOF'\n" + four + "e\nEOF": false, `printf 'a\nb\nc\nd\ne\n' > big.py`: false,
		"echo x > own.py": false, "echo x > new.py": false, "python3 make.py > big.py": false,
	} {
		want(t, command, r.damages(run(command, "")), drops)
	}
	r.nextTask("Replace big.py with one line.")
	want(t, "when asked for", r.damages(run("echo x=2 > big.py", "")), false)
}

func TestWhatFreesAPath(t *testing.T) {
	change := write("x_test.go", "", "b\n")
	allowed, allowedCommand := write("x_test.go", "1", "2"), run("sed -i s/a/b/ x_test.go", "").changing("x_test.go", "a", "b")
	allowed.intent.Objection, allowedCommand.intent.Objection = "a test", "a test"
	for name, tc := range map[string]struct {
		step      step
		protected bool
	}{
		"a refusal":             {change.stopped(journal.Refused), true},
		"creating it":           {write("x_test.go", "", "1"), false},
		"a write let through":   {allowed, false},
		"a command let through": {allowedCommand, false},
	} {
		r := start(t, usual(), vague)
		r.play(tc.step)
		r.resume()
		r.put("x_test.go", "1\n2\n3\n")
		r.put("y_test.go", "1\n")
		want(t, name, r.damages(change), tc.protected)
		want(t, name+", for another test", r.damages(write("y_test.go", "", "2")), true)
		want(t, name+", for a new test", r.damages(write("z_test.go", "", "2")), false)
	}
}

func TestDamageIsOnInGuidedModeOnly(t *testing.T) {
	for setting, on := range map[[2]string]bool{{"auto", "guided"}: true, {"auto", "native"}: false, {"off", "guided"}: false, {"on", "prompt"}: true} {
		config := usual()
		config.Damage = setting[0]
		r := start(t, config, vague)
		r.record("", journal.Prefix{Mode: setting[1]})
		r.put("x_test.go", "a\n")
		want(t, fmt.Sprint(setting), r.damages(write("x_test.go", "", "b\n")), on)
	}
}
