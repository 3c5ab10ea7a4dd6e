package dashboard

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/store/journal"
	"agent/reins/themes"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/screen"
	"agent/reins/ui/internal/tui/widgets"
	"agent/reins/ui/internal/tui/widgets/approval"
	"agent/reins/ui/internal/tui/widgets/diffview"
	"agent/reins/ui/internal/worktree"
)

// worktreeReview shows what a task has changed in its worktree, and offers to apply or discard that.
type worktreeReview struct {
	ctx    context.Context
	theme  *themes.Theme
	host   Host
	status *widgets.Status
	task   journal.Summary
}

// open reads the changes, and shows them if that is still wanted. It takes at least approval.Hold, so that a word
// typed on the dashboard, whose next letter cancels it, cannot reach the review's yes.
func (r worktreeReview) open(discard bool, stillWanted func() bool) tea.Cmd {
	if !r.host.Worktrees.Holds(r.task.Workspace) {
		r.status.Set("This task has no worktree; open it and use /diff to see what it changed.", nil)
		return nil
	}
	r.status.Set("Reading its changes…", nil)
	var tree worktree.Tree
	earliest := time.Now().Add(approval.Hold)
	return screen.After(func() (changes worktree.Changes, err error) {
		if tree, err = r.host.Worktrees.Find(r.task.Workspace); err == nil {
			changes, err = tree.Changes(r.ctx)
		}
		time.Sleep(time.Until(earliest))
		return changes, err
	}, func(changes worktree.Changes, err error) tea.Cmd {
		switch {
		case !stillWanted():
		case err != nil:
			r.status.Set("", err)
		case changes.Files == nil && !discard:
			r.status.Set("There are no changes to apply; "+discardKey.Hint("discards the worktree."), nil)
		default:
			r.status.Set("", nil)
			return screen.Show{Screen: r.diffScreen(tree, changes, discard)}.Send
		}
		return nil
	})
}

func (r worktreeReview) diffScreen(tree worktree.Tree, changes worktree.Changes, discard bool) screen.Screen {
	files := make([]diffview.File, len(changes.Files))
	for i, f := range changes.Files {
		files[i] = diffview.File{Path: f.Path, Diff: f.Diff, Note: f.Note, Added: f.Added, Removed: f.Removed}
	}
	view, origin := diffview.New(r.theme, goal(r.task), files), label.Folder(tree.Origin)
	if discard {
		view.Remark = "The repository keeps a hidden commit of these changes. Files that git ignores are deleted, and the session cannot go on."
		view.Question = "Discard this worktree?"
		view.Yes = r.unlessBusy(func() (string, error) {
			ref, err := tree.Remove(r.ctx)
			return fmt.Sprintf("Discarded. To see it again: git show %s", ref), err
		})
		return view
	}
	view.Remark = "They are merged with your own changes, and left uncommitted. A conflict changes nothing."
	view.Question = "Apply these changes to " + origin + "?"
	view.Yes = r.unlessBusy(func() (string, error) {
		done := fmt.Sprintf("Applied %s to %s. The worktree stays; %s", label.Plural(len(files), "file"), origin, discardKey.Hint("discards it."))
		return done, tree.Apply(r.ctx, changes)
	})
	return view
}

// unlessBusy runs do outside Update, unless a task is at work in the worktree.
func (r worktreeReview) unlessBusy(do func() (status string, err error)) tea.Cmd {
	return screen.After(func() (string, error) {
		tasks, err := r.host.History.Overview(0).Read()
		if err != nil {
			return "", err
		}
		if slices.ContainsFunc(tasks, func(t journal.Summary) bool { return t.State.Active() && t.Workspace == r.task.Workspace }) {
			return "", errors.New("nothing was done, as a task is still at work in this worktree; pause it or let it finish")
		}
		return do()
	}, func(status string, err error) tea.Cmd {
		r.status.Set(status, err)
		return nil
	})
}
