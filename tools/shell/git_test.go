//go:build unix

package shell_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

// newRepository has one change, one file that only seems changed, and a program named ./trap that leaves a mark.
func newRepository(t *testing.T) *scene {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	s := newScene(t)
	s.arrange(`printf '#!/bin/sh\ntouch "$HOME/sprung"\n' > trap; chmod +x trap; echo '* diff=x filter=x' > .gitattributes
		git init -q; git add .; git commit -qm first; git remote add origin https://example.com/a.git
		echo changed > a.txt; touch -t 200101010000 src/b.txt`)
	return s
}

func (s *scene) sprung() bool {
	_, err := os.Stat(s.workspace + "/../outside/sprung")
	return err == nil
}

func TestGitReads(t *testing.T) {
	s := newRepository(t)
	for text, want := range map[string]string{
		"git status --short": " M a.txt", "git --no-pager diff HEAD -- a.txt": "+changed", "git log --oneline -5": "first",
		"git show HEAD~0:a.txt": "one", "cd src && git ls-files": "b.txt", "git branch -av": "first", "git blame -L1,1 src/b.txt": "two",
	} {
		if output := s.read(text); !strings.Contains(output, want) {
			t.Errorf("%s: %s", text, output)
		}
	}
	s.risky("runs git",
		"git", "git commit", "git st", "git config x y", "git -c core.pager=./trap log", "git -C src status", "git -p log", "git branch new", "git branch -D x",
		"git diff --output=x", "git log --grep -- --output=x", "git diff --ext-diff", "git show --textconv", "git log --show-signature", "git log --format=%G?", "git status --help",
	)
	s.workspace += "/src"
	s.risky("outside the workspace", "git log -p")
}

func TestGitWithNoRepositoryIsARead(t *testing.T) {
	s := newRepository(t)
	s.arrange("rm -rf .git")
	if output := s.read("git status"); !strings.Contains(output, "not a git repository") {
		t.Error(output)
	}
}

func TestARepositoryCannotMakeAReadRunAProgram(t *testing.T) {
	t.Parallel()
	const reading = "git diff; git status; git log -p"
	for setup, why := range map[string]string{
		"git config core.fsmonitor ./trap":                                          "",
		"mkdir -p .git/hooks; cp trap .git/hooks/post-index-change":                 "",
		"cp trap src/post-index-change; git config core.hooksPath src":              "",
		"git config diff.external ./trap":                                           "diff.external",
		"git config diff.x.textconv ./trap":                                         "diff.x.textconv",
		"git config filter.x.clean ./trap":                                          "filter.x.clean",
		"git config -f more diff.x.command ./trap; git config include.path ../more": "include.path",
		`git clone -q . sub; git add sub 2>/dev/null; cd sub; git config filter.x.clean ./trap; touch -t 200101010000 a.txt`: "filter.x.clean",
	} {
		s := newRepository(t)
		s.arrange(setup)
		if why == "" {
			s.read(reading)
		} else {
			s.risky(why, reading)
		}
		if s.sprung() {
			t.Errorf("the program ran after: %s", setup)
		}
		if s.arrange("touch -t 200202020000 src/b.txt; (" + reading + ") || true"); !s.sprung() {
			t.Errorf("even plain git runs nothing after: %s", setup)
		}
	}
}

func TestOtherRepositoriesAreRisky(t *testing.T) {
	s := newRepository(t)
	s.arrange("git clone -q --bare . bare; git config core.worktree ../../outside")
	s.risky("outside the workspace", "git status")
	s.arrange("git config --unset core.worktree")
	s.risky("cannot be checked", "cd bare && git log")
}
