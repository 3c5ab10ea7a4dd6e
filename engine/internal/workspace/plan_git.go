package workspace

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"agent/reins/engine/internal/workspace/snapshot"
	"agent/reins/store/journal"
)

// keepRepositoriesWhole restores each git folder's index, HEAD and refs together or not at all. Restoring only some would
// give a state that the repository never had.
func (p planner) keepRepositoriesWhole() {
	repositories := map[string][]*Step{}
	for i := range p.steps {
		if folder, _ := p.scanner.InGit(p.steps[i].Path); folder != "" {
			repositories[folder] = append(repositories[folder], &p.steps[i])
		}
	}
	unrestored := ""
	if i := slices.IndexFunc(p.steps, func(s Step) bool { return !s.ByProduct && s.Left != "" && s.After.Kind == journal.Regular }); i >= 0 {
		unrestored = p.steps[i].Path
	}
	for folder, steps := range repositories {
		why, unsure := p.whyLeaveRepository(folder, steps)
		goes := p.willBeRemoved(folder) && why == ""
		if why != "" && p.filesDependOn(steps) {
			p.leaveWorkingFiles(folder, "it goes with git's own files, which are left")
		}
		for _, step := range steps {
			switch _, rest := p.scanner.InGit(step.Path); {
			case snapshot.IsObjects(rest): // a later commit may use one that the task made
				step.skipped = !step.After.Exists() && !goes
				if step.skipped {
					step.Left = ""
				}
			case why != "" && (step.Due() || step.Overtaken || step.Already) && !isHook(rest) && (rest != "config" || !step.Before.Exists() || !step.After.Exists()):
				step.Left, step.Unsure, step.Made, step.Already = why, unsure, false, false
			case isStash(rest) && p.isOutsideWorkspace(folder) && p.dropsAStash(folder):
				p.leaveUnsure(step, "the stash may hold changes to files outside the workspace")
			case unrestored != "" && (isStash(rest) && p.dropsAStash(folder) || p.isOtherRemovedBranch(folder, rest)):
				p.leaveUnsure(step, "a stash or a branch may hold the earlier "+unrestored)
			}
		}
	}
}

func (p planner) willBeRemoved(folder string) bool {
	step := p.byPath[folder]
	return step != nil && step.Due() && !step.After.Exists()
}

// whyLeaveRepository says why a repository's state must not be restored, or returns "".
func (p planner) whyLeaveRepository(folder string, steps []*Step) (why string, unsure bool) {
	const usedSince = "the repository has been used since"
	for _, step := range steps {
		if _, rest := p.scanner.InGit(step.Path); step.Overtaken && isGitState(rest) {
			return usedSince, false
		} else if step.Left != "" && isGitState(rest) {
			why, unsure = step.Left, step.Unsure
		}
	}
	switch {
	case why != "":
	case p.willBeRemoved(folder) && p.hasUnplannedFiles(folder), slices.ContainsFunc(steps, p.isStaleIndex), p.deletesCheckedOutBranch(folder), p.hasBeenPacked(folder, steps):
		why = usedSince
	case p.lacksObjects(folder, steps):
		why = "git has since deleted a commit that they need"
	}
	return why, unsure
}

// deletesCheckedOutBranch reports whether the steps would delete a branch that has been checked out since.
func (p planner) deletesCheckedOutBranch(folder string) bool {
	heads, _ := fs.Glob(os.DirFS(p.scanner.Abs(folder)), "worktrees/*/HEAD") // the pattern is valid
	return slices.ContainsFunc(append(heads, "HEAD"), func(head string) bool {
		head = path.Join(folder, head)
		content, _ := os.ReadFile(p.scanner.Abs(head)) // with none, no branch is checked out
		branch, packed := p.byPath[path.Join(folder, strings.TrimSpace(strings.TrimPrefix(string(content), "ref:")))], p.byPath[folder+"/packed-refs"]
		return branch != nil && branch.Due() && !branch.After.Exists() && !branch.IsFolder() && packed == nil &&
			p.byPath[head] == nil && p.byPath[path.Join(path.Dir(head), "logs/HEAD")] == nil && !p.isPacked(folder, branch.Path)
	})
}

// hasBeenPacked reports whether a ref that seems to have gone has only moved into packed-refs.
func (p planner) hasBeenPacked(folder string, steps []*Step) bool {
	return p.byPath[folder+"/packed-refs"] == nil && slices.ContainsFunc(steps, func(step *Step) bool {
		return step.Already && !step.After.Exists() && strings.HasPrefix(step.Path, folder+"/refs/") && p.isPacked(folder, step.Path)
	})
}

// isOtherRemovedBranch reports whether a path is the ref or the log of a branch that is to be deleted and is not checked
// out.
func (p planner) isOtherRemovedBranch(folder, rest string) bool {
	ref := strings.TrimPrefix(rest, "logs/")
	step := p.byPath[folder+"/"+ref]
	if !strings.HasPrefix(ref, "refs/heads/") || step == nil || step.After.Exists() || step.IsFolder() {
		return false
	}
	head, _ := os.ReadFile(p.scanner.Abs(folder + "/HEAD")) // with none, no branch is checked out
	return strings.TrimSpace(string(head)) != "ref: "+ref
}

func (p planner) isPacked(folder, ref string) bool {
	packed, _ := os.ReadFile(p.scanner.Abs(folder + "/packed-refs")) // there may be none
	return bytes.Contains(packed, []byte(" "+ref[len(folder)+1:]+"\n"))
}

// lacksObjects reports whether a ref would name a commit that is neither there nor about to be.
func (p planner) lacksObjects(folder string, steps []*Step) bool {
	var wanted []string
	for _, step := range steps {
		switch _, rest := p.scanner.InGit(step.Path); {
		case !step.Due() || step.After.Kind != journal.Regular:
		case strings.HasPrefix(rest, "objects/pack/"), rest == "objects/info/alternates":
			return false // they may be in that
		case strings.HasPrefix(rest, "refs/"), rest == "HEAD":
			content, _ := p.contents.read(step.After) // the step has a copy
			if id := strings.TrimSpace(string(content)); len(id) >= 40 && !strings.HasPrefix(id, "ref:") {
				wanted = append(wanted, id)
			}
		}
	}
	return slices.ContainsFunc(wanted, func(id string) bool {
		loose := p.byPath[path.Join(folder, "objects", id[:2], id[2:])]
		return (loose == nil || !loose.Due()) && !snapshot.MayHaveObject(p.scanner.Abs(folder), id)
	})
}

// filesDependOn reports whether the working files make sense only with these steps: they change the branch, or bring back a stash.
func (p planner) filesDependOn(steps []*Step) bool {
	return slices.ContainsFunc(steps, func(step *Step) bool {
		_, rest := p.scanner.InGit(step.Path)
		return path.Base(rest) == "HEAD" && !strings.Contains("/"+rest, "/logs/") && !strings.Contains(rest, "refs/") && !step.Already ||
			rest == stashLog && step.After.Size > step.Before.Size
	})
}

func (p planner) leaveWorkingFiles(folder, why string) {
	for i := range p.steps {
		if step := &p.steps[i]; !step.Git && (path.Base(folder) != ".git" || filepath.IsAbs(folder) || contains(path.Dir(folder), step.Path)) {
			p.leaveUnsure(step, why)
		}
	}
}

const stashLog = "logs/refs/stash"

func isStash(rest string) bool { return rest == stashLog || rest == "refs/stash" }

func (p planner) dropsAStash(folder string) bool {
	log := p.byPath[folder+"/"+stashLog]
	return log != nil && log.After.Size < log.Before.Size
}

// isOutsideWorkspace reports whether the workspace is only a subfolder of this repository's working tree.
func (p planner) isOutsideWorkspace(folder string) bool {
	_, err := os.Lstat(p.scanner.Abs(".git"))
	return filepath.IsAbs(folder) && err != nil
}

// isStaleIndex reports whether a step would restore an index from before a commit or a checkout that no step undoes. The
// next commit would then revert that one.
func (p planner) isStaleIndex(step *Step) bool {
	return step.Due() && step.Before.Staged != "" && step.After.Staged != "" &&
		p.byPath[path.Join(path.Dir(step.Path), "logs/HEAD")] == nil && p.scanner.Reflog(step.Path) != step.Reflog
}

func (p planner) hasUnplannedFiles(folder string) (found bool) {
	_ = fs.WalkDir(os.DirFS(p.scanner.Abs(folder)), ".", func(name string, entry fs.DirEntry, err error) error { // it returns no error
		if step := p.byPath[path.Join(folder, name)]; err != nil || step == nil && !entry.IsDir() && name != "FETCH_HEAD" && !snapshot.IsObjects(name) {
			found = true
			return fs.SkipAll
		}
		return nil
	})
	return found
}

func isGitState(rest string) bool {
	name := path.Base(rest)
	return name == "index" || name == "HEAD" && !strings.Contains("/"+rest, "/remotes/") || name == "packed-refs" ||
		strings.Contains("/"+rest, "/refs/") && !strings.Contains("/"+rest, "/refs/remotes/") || strings.Contains("/"+rest, "/reftable/")
}

func isHook(rest string) bool {
	return strings.Contains("/"+rest, "/hooks/")
}
