package engine_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"agent/reins/engine"
	"agent/reins/engine/host"
	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/store/journal"
)

func (r *rig) inShell(script string) {
	r.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = r.workspace, append(os.Environ(), "GIT_CONFIG_GLOBAL=/dev/null", "GIT_AUTHOR_NAME=a", "GIT_AUTHOR_EMAIL=a@b", "GIT_COMMITTER_NAME=a", "GIT_COMMITTER_EMAIL=a@b")
	if output, err := cmd.CombinedOutput(); err != nil {
		r.Fatalf("%v: %s", err, output)
	}
}

// workIn starts a session in a folder of the workspace.
func (r *rig) workIn(folder string) {
	r.workspace = filepath.Join(r.workspace, folder)
	r.watch(r.engine.NewSession(r.workspace))
}

func TestANewBranchIsToldWithoutRewritingThePrompt(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI)
	r.inShell("git init -qb plums")
	year := time.Now().Format("2006-")
	r.run("Hello.", journal.Completed)
	first := r.lastRequest().Text()
	r.contains(first, "Git branch: plums", year)

	r.inShell("git checkout -qb pears")
	r.run("Again.", journal.Completed)
	r.run("Once more.", journal.Completed)
	equal(r, strings.HasPrefix(r.lastRequest().Text(), first), true)
	equal(r, strings.Count(r.lastRequest().Text(), "Git branch: pears"), 1)
}

func TestAFoldersInstructionsComeBeforeItsFirstChange(t *testing.T) {
	edit := use("edit_file", map[string]string{"path": "app/a.css", "old_string": "red", "new_string": "blue"})
	for name, c := range map[string]struct {
		steps    []fakemodel.Step
		outcomes string
	}{
		"read first":           {[]fakemodel.Step{read("app/a.css"), edit}, "ok ok"},
		"read in the same go":  {[]fakemodel.Step{together(read("app/a.css"), edit), edit}, "ok error ok"},
		"a new file, deep":     {[]fakemodel.Step{write("app/x/b.css", "b\n"), write("app/x/b.css", "b\n"), write("app/c.css", "c\n")}, "error ok ok"},
		"changed by a command": {[]fakemodel.Step{shell("touch app/d.css")}, "ok"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, fakemodel.OpenAI)
			r.put("app/AGENTS.md", "Use the palette.\n")
			r.put("lib/AGENTS.md", "Not for this task.\n")
			r.put("app/a.css", "red\n")
			r.server.Script(c.steps...)
			r.run("Work.", journal.Completed)
			equal(r, r.outcomes(), c.outcomes)
			r.contains(r.server.Requests()[1].Text(), "Use the palette.")
			equal(r, strings.Count(r.lastRequest().Text(), "Use the palette."), 1)
			equal(r, len(r.session.Instructions()), 1)
			equal(r, r.session.Instructions()[0].Name, "app/AGENTS.md")
		})
	}
}

func TestGitInASubfolderAsksOnlyToShowFilesOutsideIt(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, approving(engine.ApproveRead))
	r.put("doc/a.txt", "one\n")
	r.put("private.txt", "marker-71\n")
	r.inShell("git init -q; git add .; git commit -qm first; echo two >> doc/a.txt; echo marker-71 >> private.txt")
	r.workIn("doc")
	for command, outcome := range map[string]journal.Outcome{
		"git status": journal.OK, "git log --oneline": journal.OK, "git diff --stat": journal.OK, "git diff .": journal.OK, "git log -p -- a.txt": journal.OK,
		"git diff": journal.Denied, "git status -vv": journal.Denied, "git show": journal.Denied, "git log -p": journal.Denied, "git diff --stat -p": journal.Denied,
		"git log -p -G .": journal.Denied, "git log -p --grep .": journal.Denied, "git status -v .": journal.Denied,
		"git diff -- :/private.txt": journal.Denied, "git show HEAD:private.txt": journal.Denied, "git diff -- ..": journal.Denied,
	} {
		r.server.Script(shell(command))
		r.run("Look.", journal.Completed)
		if result := last[journal.Result](r); result.Outcome != outcome || strings.Contains(result.Output, "marker-71") {
			t.Errorf("%s: %s, not %s: %s", command, result.Outcome, outcome, result.Output)
		}
	}
}

func TestAnAddedFolderIsReadWrittenAndUndone(t *testing.T) {
	for name, added := range map[string]string{"beside": "../lib", "above": ".."} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, fakemodel.OpenAI, approving(engine.ApproveEdits), withRules("rm *", ""), func(c *engine.Config) { c.Unattended = true })
			r.put("lib/a.txt", "a\n")
			r.put("lib/b.txt", "b\n")
			r.put("app/c.txt", "c\n")
			r.inShell("git init -q")
			r.workIn("app")
			r.server.Script(read("../lib/a.txt"))
			r.run("Look.", journal.Completed)
			equal(r, r.outcomes(), "denied")

			r.must(r.session.Settings().AddFolder(added))
			r.server.Script(shell("cat ../lib/a.txt"), write("../lib/new.txt", "new\n"), shell("rm ../lib/b.txt c.txt"))
			r.run("Work.", journal.Completed)
			equal(r, r.outcomes(), "denied ok ok ok")
			equal(r, len(last[journal.Moved](r).Evidence.Files), 3)
			r.contains(r.lastRequest().Text(), "Also yours to work in: ")

			other := r.elsewhere()
			equal(r, len(other.session.Settings().Folders()), 1)
			_, err := other.session.Files().Undo(engine.UndoOptions{})
			r.must(err)
			equal(r, r.file("../lib/b.txt")+r.file("../lib/new.txt")+r.file("c.txt"), "b\nc\n")
		})
	}
}

func TestHooksGetTheChangedFilesAndTheirWorkIsUndoneToo(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, func(c *engine.Config) {
		c.AfterChange = []engine.Hook{{Command: "sh stamp.sh", Files: "*.txt"}, {Command: "sh lint.sh"}}
	})
	r.put("stamp.sh", `for f; do echo stamped >> "$f"; done`)
	r.put("lint.sh", `echo "$# to lint"; exit 1`)
	r.put("gone.txt", "x\n")
	r.server.Script(read("gone.txt"), shell(`rm gone.txt; touch -- "-it's; touch pwned .txt" b.md`))
	r.run("Work.", journal.Completed)
	equal(r, all[journal.Result](r)[0].Output, "x\n")
	equal(r, r.outcomes(), "ok ok")
	equal(r, r.file("-it's; touch pwned .txt")+r.file("b.md")+r.file("gone.txt"), "stamped\n")
	r.contains(r.lastRequest().News(), "exit status 1", "2 to lint", "hook then changed")

	_, err := r.session.Files().Undo(engine.UndoOptions{})
	r.must(err)
	entries, _ := os.ReadDir(r.workspace)
	equal(r, len(entries), 3)
}

func TestAHookMustBeAbleToTakePaths(t *testing.T) {
	for command, fits := range map[string]bool{"gofmt -w": true, "cd . && ruff check\n": true, "lint;": false, "lint # all": false, "lint >": false, "": false} {
		if err := engine.CheckHook(engine.Hook{Command: command}); (err == nil) != fits {
			t.Errorf("%q: %v", command, err)
		}
	}
}

func TestARenamedFolderKeepsItsSessionsUndoRulesAndFacts(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI)
	r.put("old/a.txt", "a\n")
	r.workIn("old")
	r.server.Script(shell("rm a.txt"))
	r.run("The crate is 9035.", journal.Completed)
	r.must(r.session.Settings().AddRule(engine.Rule{Text: "make *", Scope: engine.InWorkspace}))
	old := r.latest.Task.Workspace
	_, err := r.engine.Memory(old).Add(engine.Fact{Text: "The port is 81."}, false)
	r.must(err)

	r.workspace = filepath.Join(filepath.Dir(old), "new")
	r.must(os.Rename(old, r.workspace))
	from, err := host.FollowMove(r.config.DataDir, r.workspace)
	r.must(err)
	if noted, _ := os.ReadDir(filepath.Join(r.config.DataDir, "folders")); len(noted) == 0 {
		t.Skip("this file system does not say when a folder was made")
	}
	equal(r, from, old)

	moved := r.elsewhere()
	facts, _ := moved.engine.Memory(r.workspace).List()
	equal(r, len(facts), 1)
	equal(r, len(moved.session.Settings().Rules()), 1)
	_, err = moved.session.Files().Undo(engine.UndoOptions{})
	r.must(err)
	equal(r, r.file("a.txt"), "a\n")
	moved.run("Go on.", journal.Completed)
	r.contains(r.lastRequest().Text(), "crate is 9035", "Workspace: "+r.workspace)
}
