package workspace

import (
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
	byFolder := map[string][]*Step{}
	for i := range p.steps {
		if folder, _ := p.scanner.InGit(p.steps[i].Path); folder != "" {
			byFolder[folder] = append(byFolder[folder], &p.steps[i])
		}
	}
	unrestored := ""
	if i := slices.IndexFunc(p.steps, func(s Step) bool { return !s.ByProduct && s.Left != "" && s.After.Kind == journal.Regular }); i >= 0 {
		unrestored = p.steps[i].Path
	}
	for folder, steps := range byFolder {
		repository{plan: p, folder: folder, steps: steps}.keepWhole(unrestored)
	}
}

// repository is the part of a plan that lies in one git folder.
type repository struct {
	plan   planner
	folder string // as in a Step's Path
	steps  []*Step
}

// step returns the step for a path within the git folder, or nil.
func (r repository) step(name ...string) *Step {
	return r.plan.byPath[path.Join(r.folder, path.Join(name...))]
}

// name returns a step's path within the git folder.
func (r repository) name(step *Step) string {
	_, rest := r.plan.scanner.InGit(step.Path)
	return rest
}

// read returns what a file in the git folder holds now, or "" if there is none.
func (r repository) read(name string) string {
	content, _ := os.ReadFile(r.plan.scanner.Abs(path.Join(r.folder, name)))
	return string(content)
}

// keepWhole leaves the steps that would damage the repository. unrestored names a working file that the plan leaves, if any.
func (r repository) keepWhole(unrestored string) {
	why, unsure := r.whyLeave()
	removed := r.willBeRemoved() && why == ""
	if why != "" && r.isTiedToWorkingFiles() {
		r.leaveWorkingFiles("it goes with git's own files, which are left")
	}
	for _, step := range r.steps {
		switch rest := r.name(step); {
		case snapshot.IsObjects(rest): // a later commit may use one that the task made
			step.skipped = !step.After.Exists() && !removed
			if step.skipped {
				step.Left = ""
			}
		case why != "" && (step.Due() || step.Overtaken || step.Already) && !isHook(rest) && (rest != "config" || !step.Before.Exists() || !step.After.Exists()):
			step.Left, step.Unsure, step.Made, step.Already = why, unsure, false, false
		case isStash(rest) && r.isOutsideWorkspace() && r.dropsAStash():
			r.plan.leaveUnsure(step, "the stash may hold changes to files outside the workspace")
		case unrestored != "" && (isStash(rest) && r.dropsAStash() || r.isOtherRemovedBranch(rest)):
			r.plan.leaveUnsure(step, "a stash or a branch may hold the earlier "+unrestored)
		}
	}
}

func (r repository) willBeRemoved() bool {
	step := r.step(".")
	return step != nil && step.Due() && !step.After.Exists()
}

// whyLeave says why the repository's state must not be restored, or returns "".
func (r repository) whyLeave() (why string, unsure bool) {
	const usedSince = "the repository has been used since"
	for _, step := range r.steps {
		if isState := isGitState(r.name(step)); step.Overtaken && isState {
			return usedSince, false
		} else if step.Left != "" && isState {
			why, unsure = step.Left, step.Unsure
		}
	}
	switch {
	case why != "":
	case r.willBeRemoved() && r.hasUnplannedFiles(), slices.ContainsFunc(r.steps, r.isStaleIndex), r.deletesCheckedOutBranch(), r.hasBeenPacked():
		why = usedSince
	case r.lacksObjects():
		why = "git has since deleted a commit that they need"
	}
	return why, unsure
}

// deletesCheckedOutBranch reports whether the steps would delete a branch that has been checked out since.
func (r repository) deletesCheckedOutBranch() bool {
	heads, _ := fs.Glob(os.DirFS(r.plan.scanner.Abs(r.folder)), "worktrees/*/HEAD") // the pattern is valid
	return slices.ContainsFunc(append(heads, "HEAD"), func(head string) bool {
		branch := r.step(strings.TrimSpace(strings.TrimPrefix(r.read(head), "ref:")))
		return branch != nil && branch.Due() && !branch.After.Exists() && !branch.IsFolder() && r.step("packed-refs") == nil &&
			r.step(head) == nil && r.step(path.Dir(head), "logs/HEAD") == nil && !r.isPacked(branch.Path)
	})
}

// hasBeenPacked reports whether a ref that seems to have gone has only moved into packed-refs.
func (r repository) hasBeenPacked() bool {
	return r.step("packed-refs") == nil && slices.ContainsFunc(r.steps, func(step *Step) bool {
		return step.Already && !step.After.Exists() && strings.HasPrefix(step.Path, r.folder+"/refs/") && r.isPacked(step.Path)
	})
}

// isOtherRemovedBranch reports whether a path is the ref or the log of a branch that is to be deleted and is not checked
// out.
func (r repository) isOtherRemovedBranch(rest string) bool {
	ref := strings.TrimPrefix(rest, "logs/")
	step := r.step(ref)
	if !strings.HasPrefix(ref, "refs/heads/") || step == nil || step.After.Exists() || step.IsFolder() {
		return false
	}
	return strings.TrimSpace(r.read("HEAD")) != "ref: "+ref
}

func (r repository) isPacked(ref string) bool {
	return strings.Contains(r.read("packed-refs"), " "+ref[len(r.folder)+1:]+"\n")
}

// lacksObjects reports whether a ref would name a commit that is neither there nor about to be.
func (r repository) lacksObjects() bool {
	var wanted []string
	for _, step := range r.steps {
		switch rest := r.name(step); {
		case !step.Due() || step.After.Kind != journal.Regular:
		case strings.HasPrefix(rest, "objects/pack/"), rest == "objects/info/alternates":
			return false // they may be in that
		case strings.HasPrefix(rest, "refs/"), rest == "HEAD":
			content, _ := r.plan.contents.read(step.After) // the step has a copy
			if id := strings.TrimSpace(string(content)); len(id) >= 40 && !strings.HasPrefix(id, "ref:") {
				wanted = append(wanted, id)
			}
		}
	}
	return slices.ContainsFunc(wanted, func(id string) bool {
		loose := r.step("objects", id[:2], id[2:])
		return (loose == nil || !loose.Due()) && !snapshot.MayHaveObject(r.plan.scanner.Abs(r.folder), id)
	})
}

// isTiedToWorkingFiles reports whether the working files make sense only with these steps: they change the branch, or bring back a stash.
func (r repository) isTiedToWorkingFiles() bool {
	return slices.ContainsFunc(r.steps, func(step *Step) bool {
		rest := r.name(step)
		return path.Base(rest) == "HEAD" && !strings.Contains("/"+rest, "/logs/") && !strings.Contains(rest, "refs/") && !step.Already ||
			rest == stashLog && step.After.Size > step.Before.Size
	})
}

func (r repository) leaveWorkingFiles(why string) {
	for i := range r.plan.steps {
		if step := &r.plan.steps[i]; !step.Git && (path.Base(r.folder) != ".git" || filepath.IsAbs(r.folder) || Contains(path.Dir(r.folder), step.Path)) {
			r.plan.leaveUnsure(step, why)
		}
	}
}

const stashLog = "logs/refs/stash"

func isStash(rest string) bool { return rest == stashLog || rest == "refs/stash" }

func (r repository) dropsAStash() bool {
	log := r.step(stashLog)
	return log != nil && log.After.Size < log.Before.Size
}

// isOutsideWorkspace reports whether the workspace is only a subfolder of this repository's working tree.
func (r repository) isOutsideWorkspace() bool {
	_, err := os.Lstat(r.plan.scanner.Abs(".git"))
	return filepath.IsAbs(r.folder) && err != nil
}

// isStaleIndex reports whether a step would restore an index from before a commit or a checkout that no step undoes. The
// next commit would then revert that one.
func (r repository) isStaleIndex(step *Step) bool {
	return step.Due() && step.Before.Staged != "" && step.After.Staged != "" &&
		r.plan.byPath[path.Join(path.Dir(step.Path), "logs/HEAD")] == nil && r.plan.scanner.Reflog(step.Path) != step.Reflog
}

func (r repository) hasUnplannedFiles() (found bool) {
	_ = fs.WalkDir(os.DirFS(r.plan.scanner.Abs(r.folder)), ".", func(name string, entry fs.DirEntry, err error) error { // it returns no error
		if step := r.step(name); err != nil || step == nil && !entry.IsDir() && name != "FETCH_HEAD" && !snapshot.IsObjects(name) {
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
