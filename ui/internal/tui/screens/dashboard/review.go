package dashboard

import (
	"errors"
	"fmt"
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"agent/reins/store/journal"
	"agent/reins/ui/internal/label"
	"agent/reins/ui/internal/tui/screen"
	"agent/reins/ui/internal/tui/widgets/approval"
	"agent/reins/ui/internal/tui/widgets/diffview"
	"agent/reins/ui/internal/worktree"
)

// review is a worktree's changes, as they were read.
type review struct {
	task    journal.Summary
	tree    worktree.Tree
	changes worktree.Changes
}

// review shows a worktree's changes, unless another key follows: a word that is typed here must not reach its yes.
func (m *Model) review(task journal.Summary, discard bool) tea.Cmd {
	if !m.host.Worktrees.Holds(task.Workspace) {
		m.say("This task has no worktree; open it and use /diff to see what it changed.", nil)
		return nil
	}
	pressed := m.lastKey
	m.say("Reading its changes…", nil)
	return screen.After(func() (r review, err error) {
		defer func() { time.Sleep(time.Until(pressed.Add(approval.Hold))) }()
		r.task = task
		if r.tree, err = m.host.Worktrees.Find(task.Workspace); err == nil {
			r.changes, err = r.tree.Changes(m.ctx)
		}
		return r, err
	}, func(r review, err error) tea.Cmd {
		if m.lastKey != pressed || m.stopPolling == nil {
			return nil
		}
		if m.say("", err); err != nil {
			return nil
		}
		if r.changes.Files == nil && !discard {
			m.say("There are no changes to apply; "+discardKey.Hint("discards the worktree."), nil)
			return nil
		}
		show := screen.Show{Screen: m.reviewScreen(r, discard)}
		return func() tea.Msg { return show }
	})
}

func (m *Model) reviewScreen(r review, discard bool) screen.Screen {
	files := make([]diffview.File, len(r.changes.Files))
	for i, f := range r.changes.Files {
		files[i] = diffview.File{Path: f.Path, Diff: f.Diff, Note: f.Note, Added: f.Added, Removed: f.Removed}
	}
	view, origin := diffview.New(m.theme, goal(r.task), files), label.Folder(r.tree.Origin)
	if discard {
		view.Remark = "The repository keeps a hidden commit of these changes. Files that git ignores are deleted, and the session cannot go on."
		view.Question = "Discard this worktree?"
		view.Yes = m.change(r, func() (string, error) {
			ref, err := r.tree.Remove(m.ctx)
			return fmt.Sprintf("Discarded. To see it again: git show %s", ref), err
		})
		return view
	}
	view.Remark = "They are merged with your own changes, and left uncommitted. A conflict changes nothing."
	view.Question = "Apply these changes to " + origin + "?"
	view.Yes = m.change(r, func() (string, error) {
		done := fmt.Sprintf("Applied %s to %s. The worktree stays; %s", label.Plural(len(files), "file"), origin, discardKey.Hint("discards it."))
		return done, r.tree.Apply(m.ctx, r.changes)
	})
	return view
}

// change applies or removes a worktree, unless a task is at work in it.
func (m *Model) change(r review, do func() (status string, err error)) tea.Cmd {
	return screen.After(func() (string, error) {
		tasks, err := m.host.History.Tasks(mostTasks)
		if err != nil {
			return "", err
		}
		if slices.ContainsFunc(tasks, func(t journal.Summary) bool { return t.State.Active() && t.Workspace == r.task.Workspace }) {
			return "", errors.New("nothing was done, as a task is still at work in this worktree; pause it or let it finish")
		}
		return do()
	}, func(status string, err error) tea.Cmd {
		m.say(status, err)
		return nil
	})
}
