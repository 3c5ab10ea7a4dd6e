package engine_test

import (
	"path/filepath"
	"testing"

	"agent/reins/engine/testdata/fakemodel"
	"agent/reins/store/journal"
)

// inRepository has two commits, a stash, a staged change and one that is not staged.
func inRepository(t *testing.T) *rig {
	r := newRig(t, fakemodel.OpenAI, unguarded)
	r.sh(`git init -qb main; mkdir sub; echo 1 > a; echo 1 > sub/b; git add .; git commit -qm one; echo 2 > a; git commit -qam two
		echo stashed > a; git stash -q; echo staged > sub/b; git add sub/b; echo 3 > a`)
	return r
}

func (r *rig) gitState() string {
	return r.sh("git status --porcelain --branch; git log --all --format='%H %D'; git stash list; git diff --cached; git config --local -l; git fsck --no-dangling")
}

func TestUndoPutsARepositoryBack(t *testing.T) {
	for _, command := range []string{
		"git stash drop; git reflog expire --expire=now --all; git gc -q --prune=now", "git reset -q --hard HEAD~; git gc -q --prune=now",
		"git checkout -qb other; git commit -qam three; git branch -D main", "git config core.hooksPath x; git tag v1", "rm -rf .git; git init -q",
		"mv .git old", "git update-index --index-version 4; git rm -q --cached a",
	} {
		t.Run(command, func(t *testing.T) {
			r := inRepository(t)
			state, tree := r.gitState(), r.tree()
			r.do(command)
			equal(r, r.evidence().Git, true)
			r.sh("sleep 0.02; touch a sub/b; git status || true") // it rewrites the index
			r.undo("")
			equal(r, r.gitState(), state)
			r.hasTree(tree)
		})
	}
}

func TestReadingARepositoryChangesNothing(t *testing.T) {
	r := inRepository(t)
	r.do("sleep 0.02; touch sub/b; git status; git diff")
	equal(r, r.evidence().Git || len(r.evidence().Files) > 0, false)
}

func TestUndoLeavesTheUsersCommit(t *testing.T) {
	for command, fresh := range map[string]bool{"git add a": false, "git commit -qm mine": false, "git init -q; echo 1 > .git/x": true} {
		t.Run(command, func(t *testing.T) {
			r := inRepository(t)
			if fresh {
				r.sh("rm -rf .git")
			}
			r.do(command)
			r.sh("git add a; git commit -qm users")
			state := r.gitState()
			r.contains(r.undo(""), ".git/", " since")
			equal(r, r.gitState(), state)
		})
	}
}

func TestTheGitFolderIsCoveredFromASubfolderAndAWorktree(t *testing.T) {
	for name, enter := range map[string]func(*rig) string{
		"subfolder": func(r *rig) string { return filepath.Join(r.workspace, "sub") },
		"worktree": func(r *rig) string {
			folder := r.TempDir()
			r.sh("git worktree add -q " + folder)
			return folder
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := inRepository(t)
			r.workspace = enter(r)
			r.watch(r.engine.NewSession(r.workspace))
			state := r.gitState()
			r.do("echo 1 > new; git add new; git commit -qm three; git stash drop")
			r.undo("")
			equal(r, r.gitState(), state)
		})
	}
}

func TestUndoLeavesARepositoryThatItWouldBreak(t *testing.T) {
	for name, c := range map[string]struct{ task, user string }{
		"a branch that is checked out": {"git branch feature", "git checkout -q feature"},
		"a commit that was pruned":     {"git stash drop", "git gc -q --prune=now"},
		"a commit that was packed":     {"git gc -q; git checkout -qb new; git commit -q --allow-empty -m new", "git gc -q"},
		"a stash that was popped":      {"git reset -q --hard; git stash pop", "echo 1 > other; git add other; git stash push -q other"},
		"another branch's files":       {"git reset -q --hard; git checkout -qb old HEAD~", "git commit -q --allow-empty -m mine"},
	} {
		t.Run(name, func(t *testing.T) {
			r := inRepository(t)
			r.sh("git reset -q --hard")
			r.do(c.task)
			r.sh(c.user)
			state, tree := r.gitState(), r.tree()
			r.undo("")
			equal(r, r.gitState(), state)
			r.hasTree(tree)
		})
	}
}

func TestUndoFindsACommitThatHasBeenPacked(t *testing.T) {
	r := inRepository(t)
	r.sh("git branch old HEAD~")
	state := r.gitState()
	r.do("git branch -D old")
	r.sh("git repack -qad")
	r.undo("")
	equal(r, r.gitState(), state)
}

func TestACommitBetweenTwoCallsIsNotTakenBack(t *testing.T) {
	r, more := inRepository(t), make(chan struct{})
	held := shell(gitAlone + "git commit -q --allow-empty -m later")
	held.Text, held.Hold = "Next.", more
	r.server.Script(shell(gitAlone+"git checkout -qb work; git commit -qm early"), held)
	r.send("Work.")
	r.until(func() bool { return r.latest.Draft.Text != "" })
	r.sh("git commit -qam mine")
	close(more)
	r.ends(journal.Completed)
	state := r.gitState()
	r.contains(r.undo(""), "something else used the repository")
	equal(r, r.gitState(), state)
}

func TestAStashOfFilesOutsideTheWorkspaceIsKept(t *testing.T) {
	r := inRepository(t)
	r.watch(r.engine.NewSession(filepath.Join(r.workspace, "sub")))
	r.do("git stash -q")
	r.contains(r.undo(""), "b put back", "the stash may hold")
	equal(r, r.sh("git show stash:a"), "3\n")
}

func TestGitsLockDoesNotComeBack(t *testing.T) {
	r := inRepository(t)
	r.sh("touch .git/index.lock")
	r.do("rm .git/index.lock a")
	r.undo("")
	equal(r, r.sh("git add a; cat a"), "3\n")
}

func TestAStashOrABranchOutlastsAFileThatCannotComeBack(t *testing.T) {
	for task, holder := range map[string]string{"git stash -q": "stash", "git checkout -qb wip; git commit -qam wip; git checkout -q main": "wip"} {
		t.Run(holder, func(t *testing.T) {
			r := inRepository(t)
			r.do(task)
			r.sh("echo mine >> a")
			r.contains(r.undo(""), "may hold the earlier a")
			equal(r, r.sh("git show "+holder+":a"), "3\n")
		})
	}
}

func TestTasksAreUndoneBackToBeforeTheRepository(t *testing.T) {
	r := newRig(t, fakemodel.OpenAI, unguarded)
	r.do("git init -q; echo 1 > a; git add a; git commit -qm one")
	first := r.latest.Task.Task
	r.do("echo 2 > a; git commit -qam two")
	r.undo("")
	r.undo(first)
	equal(r, r.sh("ls -A"), "")
}
