//go:build unix

package ui_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/ui/internal/tui/termtest"
)

// tree is each file's content and whether it can be run, and each link's target, but for git's own files.
func (u *user) tree() map[string]string {
	u.t.Helper()
	files := map[string]string{}
	err := filepath.WalkDir(u.work, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == ".git":
			return fs.SkipDir
		case entry.Type() == fs.ModeSymlink:
			files[path], err = os.Readlink(path)
		case !entry.IsDir():
			var info fs.FileInfo
			if info, err = entry.Info(); err == nil {
				files[path] = fmt.Sprint(info.Mode()&0o100 != 0, " ", u.read(path))
			}
		}
		return err
	})
	if err != nil {
		u.t.Fatal(err)
	}
	return files
}

func (u *user) hasTree(want map[string]string) {
	u.t.Helper()
	if got := u.tree(); !maps.Equal(got, want) {
		u.t.Fatalf("the files are\n%q\nwant\n%q", got, want)
	}
}

func (u *user) gitWith(input string, args ...string) {
	u.t.Helper()
	git := exec.CommandContext(u.t.Context(), "git", args...)
	git.Dir, git.Env, git.Stdin = u.work, u.env, strings.NewReader(input)
	if output, err := git.CombinedOutput(); err != nil {
		u.t.Fatalf("git %v: %v\n%s\n%s", args, err, output, input)
	}
}

// task has the model run a command, and returns the result event.
func (u *user) task(command string, flags ...string) (result object) {
	u.t.Helper()
	u.model.Script(shell(command), fakemodel.Say("Done."))
	stdout := u.run(append([]string{"run", "--json", "--approve", "all", "go"}, flags...)...).expect(0).stdout
	lines := strings.Split(strings.TrimSpace(stdout), "\n")
	if err := json.Unmarshal([]byte(lines[len(lines)-1]), &result); err != nil {
		u.t.Fatal(err)
	}
	return result
}

func TestGitAppliesTheDiffBothWays(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.run("diff").expect(1, "nothing to show")
	u.run("diff", "nosuch").expect(2, "reins sessions")
	for name, text := range map[string]string{"dos.txt": "a\r\nb", "old/moved.txt": "far\n", "run.sh": "true\n", "gone.txt": "x\n", "data.bin": "\x00\x01"} {
		u.write(name, text)
	}
	u.gitWith("", "init", "-q")
	start := u.tree()
	first := u.task(`printf '\r\n\033[2J\377' >> dos.txt; mv old new; chmod +x run.sh; rm gone.txt; printf '\0\2\3' > data.bin; ` +
		`ln -s run.sh link; mkdir empty; echo odd > "$(printf 'a b\n\033c')"; git add run.sh`)
	middle := u.tree()
	u.task("echo more >> new/moved.txt", "-c")
	end := u.tree()
	u.run("run", "a later talk").expect(0)

	roundTrip := func(before, after map[string]string, args ...string) outcome {
		t.Helper()
		diff := u.run(append([]string{"diff"}, args...)...).expect(0)
		u.gitWith(diff.stdout, "apply", "-R")
		u.hasTree(before)
		u.gitWith(diff.stdout, "apply")
		u.hasTree(after)
		return diff
	}
	roundTrip(start, end, first["session"].(string)[:6])
	u.gitWith(roundTrip(middle, end, "-C", u.work).stdout, "apply", "-R")
	roundTrip(start, middle, first["task"].(string)[:8]).expect(0, "no form for a folder: empty/", "git's own files in .git/")

	screen := termtest.Start(t, u.command("diff", first["task"].(string)), 80, 100)
	screen.Wait()
	contains(t, screen.Screen(), `+\x1b[2J\xff`, "rename to new/moved.txt")
}

func TestEachFrontEndSaysWhatACallChanged(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.write("a.txt", "one\ntwo\n")
	u.gitWith("", "init", "-q")
	u.model.Script(shell("echo 1 > a.txt; seq 3 > b.txt"), shell("git add ."), writeFile("c.txt", "c\n"))
	progress := u.run("run", "--approve", "all", "--check", "echo ran >> log", "go").expect(0).stderr
	contains(t, progress, "(exit 0 · 2 files +4 −2)", "git add . (exit 0 · git)", "c.txt (+1 −0)", "changed by the checks: 1 file +1", "and git's own files")
	id := u.sessions()[0]["id"].(string)
	for _, command := range []string{"show", "export"} {
		contains(t, u.run("sessions", command, id).expect(0).stdout, "exit 0 · 2 files +4 −2", "exit 0 · git", "changed by the checks: 1 file +1")
	}
	contains(t, u.run("sessions", "show", "--json", id).stdout, `"added"`)
	screen := termtest.Start(t, u.command("dashboard"), 160, 40)
	screen.WaitFor("exit 0 · 2 files +4 −2")
	screen.WaitFor("changed by the checks")

	u.model.Script(shell("mv b.txt d.txt"))
	contains(t, u.run("run", "--json", "--approve", "all", "go").expect(0).stdout,
		`"changed":{"files":1,"added":0,"removed":0,"unsure":0,"git":false}`, `"unsure":[],"uncovered":[],"git":false`)
	u.model.Script(shell("touch -c nothing"))
	u.run("run", "--approve", "all", "go").expect(0, "no files changed")
}

// leaveUncovered makes a file too large to be copied, which takes no room.
func (u *user) leaveUncovered(name string) {
	u.t.Helper()
	u.write(name, "")
	if err := os.Truncate(u.path(name), 8<<30); err != nil {
		u.t.Fatal(err)
	}
}

func TestUndoNeverFallsThroughToAnEarlierSession(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	good := u.task("echo good > report.md")["task"].(string)[:12]
	u.leaveUncovered("huge.db")
	contains(t, fmt.Sprint(u.task("touch -c nothing")["evidence"]), "uncovered:[huge.db (")
	for range 2 {
		contains(t, u.run("undo").expect(1, "no file was changed").stdout, "changed no file that undo covers", "Not covered by undo: huge.db (", "reins undo "+good)
	}
	contains(t, u.run("diff").expect(0).stdout, "+good")
	contains(t, u.run("undo", good).expect(0).stdout, "Removed report.md")
	if u.read("report.md") != "" {
		t.Error("report.md is still there")
	}
}

// changeInDoubt scripts a task whose background job is running while the user changes mine.txt.
func (u *user) changeInDoubt() {
	u.write("mine.txt", "before\n")
	steps := []fakemodel.Step{shell("echo 1 > sure.txt"),
		fakemodel.Use("shell", `{"command": "sleep 600", "background": true}`), shell("touch -c nothing"), fakemodel.Say("Done.")}
	u.model.Each(func(fakemodel.Request) fakemodel.Step {
		if len(steps) == 2 {
			u.write("mine.txt", "by hand\n")
		}
		step := steps[0]
		if len(steps) > 1 {
			steps = steps[1:]
		}
		return step
	})
}

func TestUndoLeavesAChangeInDoubtUntilItIsIncluded(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.changeInDoubt()
	u.run("run", "--approve", "all", "go").expect(0, "changed sure.txt · unsure who changed mine.txt", "in the background by sleep 600: 1 file +1 −1, unsure")
	contains(t, u.run("undo").expect(0).stdout, "Removed sure.txt", "Left mine.txt: it may not be this task's change", "reins undo --include-unsure")
	if got := u.read("mine.txt") + u.read("sure.txt"); got != "by hand\n" {
		t.Fatalf("the files hold %q", got)
	}
	if told := u.run("undo", "--include-unsure").expect(0).stdout; !strings.Contains(told, "Put back mine.txt") || strings.Contains(told, "Left") {
		t.Errorf("it said:\n%s", told)
	}
	if got := u.read("mine.txt") + u.read("sure.txt"); got != "before\n" {
		t.Errorf("the files hold %q", got)
	}
}

func TestALongUndoIsSummarisedButNamesEveryFileThatIsLeft(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	u.task("for n in $(seq 200); do echo $n > $n.txt; done")
	for n := 1; n <= 30; n++ {
		u.write(fmt.Sprint(n, ".txt"), "mine\n")
	}
	told := u.run("undo").expect(0).stdout
	contains(t, told, "It changed 200 files", "Put back 170 files", "Left 30 files, each because it has changed since", "Left 1.txt", "Left 30.txt")
	if lines := strings.Count(told, "\n"); lines > 45 {
		t.Errorf("it printed %d lines", lines)
	}
}

func TestAForkWithFilesCanBeUndone(t *testing.T) {
	t.Parallel()
	u := newUser(t, fakemodel.OpenAI)
	id := u.task("echo 1 > a.txt")["session"].(string)
	u.task("echo 2 > a.txt; echo 2 > b.txt", "-c")
	u.write("b.txt", "mine\n")
	u.run("sessions", "fork", id, "--files").expect(2, "--files needs the number of a message")
	u.run("sessions", "fork", id, "9", "--files").expect(2, "2 messages")

	forked := u.run("sessions", "fork", id, "2", "--files").expect(0, "Put back a.txt", "Left b.txt: it has changed since")
	fork := u.sessions()[0]["id"].(string)
	if forked.expect(0, "reins undo "+fork); forked.stdout != fork+"\n" || u.read("a.txt") != "1\n" {
		t.Fatalf("it printed %q, and a.txt holds %q", forked.stdout, u.read("a.txt"))
	}
	contains(t, u.run("undo").expect(0).stdout, "Rewind to before message 2", "To take this back: reins undo "+fork)
	contains(t, u.read("a.txt"), "2\n")
	contains(t, u.run("undo", fork).expect(0).stdout, "Changed again a.txt")

	u.task("echo 3 > c.txt", "--session", fork)
	_, rewind, _ := strings.Cut(u.run("undo").expect(0).stdout, "To undo the task before it: reins undo ")
	contains(t, u.run("undo", strings.TrimSpace(rewind)).expect(0).stdout, "Rewind to before message 2", "Put back a.txt")
}
