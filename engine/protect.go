package engine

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
	"time"

	"agent/reins/engine/internal/policy"
	"agent/reins/engine/internal/workspace"
	"agent/reins/store/journal"
	"agent/reins/tools"
)

// This file keeps protected paths as they are, and points out changes to files that later run outside the sandbox.

// CheckProtected says what is wrong with a pattern of protected paths, in words that follow "which".
func CheckProtected(pattern string) error { return policy.CheckProtected(pattern) }

// protection is the config's, and that of a call which was running when an earlier process ended.
func (s *Session) protection() policy.Protection {
	session, patterns := s.log.session(), s.engine.config.Protect
	for _, step := range session.Steps {
		if step.Result == nil && step.Intent != nil {
			patterns = slices.Concat(patterns, step.Intent.Protect)
		}
	}
	return policy.Protect(session.Task.Workspace, patterns)
}

// protects returns the pattern that a file tool's change would break, or "". The path counts as named and with its links followed.
func (t *task) protects(p *proposal) string {
	if p.action.Change == nil {
		return ""
	}
	named := p.call.Target()
	if inside, err := filepath.Rel(t.log.task().Workspace, named); err == nil {
		named = inside
	}
	protection := t.session.protection()
	return cmp.Or(protection.Covers(p.action.Change.Path), protection.Covers(filepath.ToSlash(named)))
}

// unguarded returns a protected path that the action could change and that has no copy to put back, as "path (why)".
func (t *task) unguarded(ctx context.Context, action tools.Action) string {
	if len(t.config.Protect) == 0 || !mayChangeAnything(action) {
		return ""
	}
	protection := t.session.protection()
	for _, gap := range t.uncovered(ctx) {
		if name := gap[:max(0, strings.LastIndex(gap, " ("))]; protection.Reaches(name) != "" {
			return gap
		}
	}
	return ""
}

// putBack takes back what a command has done to protected paths. It returns the changes that it made, and news for the model.
func (s *Session) putBack(event journal.Event) (made []journal.Change, news string) {
	changed := event.Body.(journal.Changed)
	reversals, doubtful := s.reversalsOf(changed.Changes)
	if names := namesOf(doubtful); names != "" {
		s.log.record(journal.Notice{Text: "These protected paths changed while a background command ran, and were left, as that may have been you: " + names + "."})
	}
	if len(reversals) == 0 {
		return nil, ""
	}
	aside := s.setAside(reversals)
	ctx, cancel := context.WithTimeout(context.Background(), filesPatience)
	defer cancel()
	steps, err := s.files().Apply(ctx, s.ID(), reversals)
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
	s.log.add(event)
	if names := namesOf(made); names != "" {
		s.log.record(journal.Notice{Text: strings.TrimSpace("Put back, as it is protected: " + names + ". " + aside)})
		news = "[The user has protected " + names + ", so what this did there has been put back. Leave it as it is, and work on other files.]"
	}
	if faults != nil {
		s.log.record(journal.Notice{Text: "A command changed a protected path, which could not be put back: " + firstFew(faults, 3) + "."})
		news += "[This changed a protected path, which could not be put back: " + firstFew(faults, 3) + ". Tell the user.]"
	}
	return made, news
}

// reversalsOf picks the changes to protected paths, and the loss of the folders that held them.
// It leaves, as doubtful, what the user is likely to have done.
func (s *Session) reversalsOf(changes []journal.Change) (reversals, doubtful []journal.Change) {
	protection, needed := s.protection(), map[string]bool{}
	for _, net := range slices.Backward(journal.Net(changes)) { // so a folder comes after what is in it
		switch {
		case net.ByTool, net.Doubt == workspace.AfterKill, !needed[net.Path] && protection.Covers(net.Path) == "":
		case net.Doubt == workspace.BetweenCalls && !s.engine.config.Unattended:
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
func (s *Session) setAside(reversals []journal.Change) (where string) {
	folder := filepath.Join(s.engine.store.OutputFolder(s.ID()), "protected", time.Now().Format("20060102-150405.000"))
	for _, change := range reversals {
		if change.Before.Kind != journal.Regular || change.ByProduct {
			continue
		}
		content, err := s.files().Read(change.Before)
		file := filepath.Join(folder, change.Path)
		if err == nil && errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, content, 0o600)) == nil {
			where = "The changed version is in " + folder
		}
	}
	return where
}

// pointOut tells the user when a command has changed what git or reins will later run outside the sandbox.
func (s *Session) pointOut(changes []journal.Change) {
	var names []string
	for _, change := range changes {
		_, rest, _ := s.files().InGit(change.Path)
		inGit := slices.Contains([]string{"config", "config.worktree"}, path.Base(rest)) ||
			strings.Contains("/"+rest, "/hooks/") && path.Ext(rest) != ".sample" || rest == "hooks" && change.After.Kind == journal.Link
		inReins := strings.HasPrefix(change.Path+"/", ".reins/")
		if (inGit && !strings.Contains(rest, "refs/") || inReins) && !change.ByTool && !change.IsFolder() && change.Doubt != workspace.AfterKill {
			names = append(names, change.Path)
		}
	}
	if names != nil {
		s.log.record(journal.Notice{Text: fmt.Sprintf("A command changed %s, which can make programs run outside the sandbox later. Check it, or undo the task.", firstFew(names, mostListed))})
	}
}
