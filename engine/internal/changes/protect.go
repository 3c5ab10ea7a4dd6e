package changes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"agent/reins/engine/internal/eventlog"
	"agent/reins/engine/internal/lists"
	"agent/reins/engine/internal/policy"
	"agent/reins/engine/internal/workspace"
	"agent/reins/store/journal"
	"agent/reins/tools"
)

// Protection keeps protected paths as they are, and points out changes to files that later run outside the sandbox.
type Protection struct {
	log        *eventlog.Log
	patterns   []string
	unattended bool
	folder     string // for the contents that it replaces

	mu      sync.Mutex
	builtOf []string // the task and its patterns
	built   policy.Protection
}

// Any reports whether any path is protected.
func (p *Protection) Any() bool { return len(p.patterns)+len(p.log.State().Protect) > 0 }

// current is the config's, and what the task had in an earlier process. It is built once for each task, since that
// searches for links, and so that a command cannot end a path's protection by removing its link.
func (p *Protection) current() policy.Protection {
	session := p.log.State()
	patterns := lists.Distinct(slices.Concat(p.patterns, session.Protect))
	p.mu.Lock()
	defer p.mu.Unlock()
	if of := append([]string{session.Task.Task}, patterns...); !slices.Equal(of, p.builtOf) {
		p.builtOf, p.built = of, policy.Protect(session.Task.Workspace, patterns)
	}
	return p.built
}

// Forbids returns the pattern that a file tool's change would break, or "". The path counts as named and with its links followed.
func (p *Protection) Forbids(named string, change *tools.Change) string {
	if change == nil {
		return ""
	}
	if inside, err := filepath.Rel(p.log.Task().Workspace, named); err == nil {
		named = inside
	}
	protection := p.current()
	return cmp.Or(protection.Covers(change.Path), protection.Covers(filepath.ToSlash(named)))
}

// Among returns the first protected one of the paths that snapshots do not cover. Each is given as "path (why)".
func (p *Protection) Among(uncovered []string) string {
	protection := p.current()
	for _, gap := range uncovered {
		if name := gap[:max(0, strings.LastIndex(gap, " ("))]; protection.Reaches(name) != "" {
			return gap
		}
	}
	return ""
}

// putBack takes back what a command has done to protected paths. It returns the changes that it made, and news for the model.
func (p *Protection) putBack(files *workspace.Workspace, event journal.Event) (made []journal.Change, news string) {
	changed := event.Body.(journal.Changed)
	reversals, doubtful := p.reversalsOf(changed.Changes)
	if names := namesOf(doubtful); names != "" {
		p.log.Notice("These protected paths changed while a background command ran, and were left, as that may have been you: " + names + ".")
	}
	if len(reversals) == 0 {
		return nil, ""
	}
	aside := p.setAside(files, reversals)
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	steps, err := files.Apply(ctx, p.log.Task().Session, reversals)
	var faults []string
	for _, step := range steps {
		if step.Made {
			made = append(made, step.Change)
		} else if step.Left != "" && !step.ByProduct {
			faults = append(faults, step.Name()+" ("+step.Left+")")
		}
	}
	if err != nil {
		faults = append(faults, err.Error())
	}
	event.Body = journal.Changed{Task: changed.Task, Changes: made}
	p.log.Add(event)
	if names := namesOf(made); names != "" {
		p.log.Notice(strings.TrimSpace("Put back, as it is protected: " + names + ". " + aside))
		news = "[The user has protected " + names + ", so what this did there has been put back. Leave it as it is, and work on other files.]"
	}
	if faults != nil {
		p.log.Notice("A command changed a protected path, which could not be put back: " + lists.FirstFew(faults, 3) + ".")
		news += "[This changed a protected path, which could not be put back: " + lists.FirstFew(faults, 3) + ". Tell the user.]"
	}
	return made, news
}

// reversalsOf picks the changes to protected paths, and the loss of the folders that held them.
// It leaves, as doubtful, what the user is likely to have done.
func (p *Protection) reversalsOf(changes []journal.Change) (reversals, doubtful []journal.Change) {
	protection, needed := p.current(), map[string]bool{}
	for _, net := range slices.Backward(journal.Net(changes)) { // so a folder comes after what is in it
		switch {
		case net.ByTool, net.Doubt == workspace.AfterKill, !needed[net.Path] && protection.Covers(net.Path) == "":
		case net.Doubt == workspace.BetweenCalls && !p.unattended:
			doubtful = append(doubtful, net.Change)
		default:
			if net.Before.Exists() {
				needed[path.Dir(net.Path)] = true
			}
			net.Doubt = ""
			reversals = append(reversals, net.Reversed())
		}
	}
	return reversals, doubtful
}

// setAside saves the contents that are about to be replaced, since the user may have saved one while the command ran.
// It returns a sentence that says where.
func (p *Protection) setAside(files *workspace.Workspace, reversals []journal.Change) (where string) {
	folder := filepath.Join(p.folder, "protected", time.Now().Format("20060102-150405.000"))
	for _, change := range reversals {
		if change.Before.Kind != journal.Regular || change.ByProduct {
			continue
		}
		content, err := files.Read(change.Before)
		file := filepath.Join(folder, change.Path)
		if err == nil && errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, content, 0o600)) == nil {
			where = "The changed version is in " + folder
		}
	}
	return where
}

// pointOut tells the user when a command has changed what git or reins will later run outside the sandbox.
func (p *Protection) pointOut(files *workspace.Workspace, changes []journal.Change) {
	var names []string
	for _, change := range changes {
		_, rest, _ := files.InGit(change.Path)
		inGit := slices.Contains([]string{"config", "config.worktree"}, path.Base(rest)) ||
			strings.Contains("/"+rest, "/hooks/") && path.Ext(rest) != ".sample" || rest == "hooks" && change.After.Kind == journal.Link
		inReins := strings.HasPrefix(change.Path+"/", ".reins/")
		if (inGit && !strings.Contains(rest, "refs/") || inReins) && !change.ByTool && !change.IsFolder() && change.Doubt != workspace.AfterKill {
			names = append(names, change.Path)
		}
	}
	if names != nil {
		p.log.Notice(fmt.Sprintf("A command changed %s, which can make programs run outside the sandbox later. Check it, or undo the task.", lists.FirstFew(names, lists.MostNamed)))
	}
}
