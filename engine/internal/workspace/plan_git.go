package workspace

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"agent/reins/engine/internal/workspace/snapshot"
)

// keepRepositoriesWhole has each git folder's index, HEAD and refs go back together or not at all: a part would be a state
// that the repository never had.
func (p planner) keepRepositoriesWhole() {
	repositories := map[string][]*Step{}
	for i := range p.steps {
		if folder, _ := p.scanner.InGit(p.steps[i].Path); folder != "" {
			repositories[folder] = append(repositories[folder], &p.steps[i])
		}
	}
	for folder, steps := range repositories {
		why := p.whyLeave(folder, steps)
		goes := p.isToGo(folder) && why == ""
		for _, step := range steps {
			switch _, rest := p.scanner.InGit(step.Path); {
			case snapshot.IsObjects(rest): // a later commit may use one that the task made
				step.needless = !step.After.Exists() && !goes
				if step.needless {
					step.Left = ""
				}
			case why != "" && step.Due() && !isHook(rest) && (rest != "config" || !step.Before.Exists() || !step.After.Exists()):
				step.Left = why
			}
		}
	}
}

func (p planner) isToGo(folder string) bool {
	step := p.byPath[folder]
	return step != nil && step.Due() && !step.After.Exists()
}

// whyLeave is empty if the repository is still as the changes expect it.
func (p planner) whyLeave(folder string, steps []*Step) string {
	const usedSince = "the repository has been used since"
	for _, step := range steps {
		if _, rest := p.scanner.InGit(step.Path); step.Overtaken && isGitState(rest) {
			return usedSince
		} else if step.Left != "" && isGitState(rest) {
			return step.Left
		}
	}
	if p.isToGo(folder) && p.holdsOthers(folder) || slices.ContainsFunc(steps, p.isOutdated) {
		return usedSince
	}
	return ""
}

// isOutdated reports whether a step is for an index from before a commit or a checkout that no step knows of.
// Such an index would have the next commit revert that one.
func (p planner) isOutdated(step *Step) bool {
	return step.Due() && step.Before.Staged != "" && step.After.Staged != "" &&
		p.byPath[path.Join(path.Dir(step.Path), "logs/HEAD")] == nil && p.scanner.Reflog(step.Path) != step.Reflog
}

func (p planner) holdsOthers(folder string) (found bool) {
	_ = fs.WalkDir(os.DirFS(p.scanner.Abs(folder)), ".", func(name string, entry fs.DirEntry, err error) error { // it returns no error
		if step := p.byPath[path.Join(folder, name)]; err != nil || step == nil && !entry.IsDir() && name != "FETCH_HEAD" {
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
