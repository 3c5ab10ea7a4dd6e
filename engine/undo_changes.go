package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"agent/reins/store"
	"agent/reins/store/journal"
)

// ErrNoChanges means that there is nothing to show or to undo.
var ErrNoChanges = errors.New("no task here has changed a file")

// Changes is what a task has done to files: with the file tools, and with commands to files that it had seen or that they named.
type Changes struct {
	Task, Goal string
	Files      []FileChange // by path
	Undone     bool         // the user has undone it, so the next Undo takes that back
	Commands   int          // how many it ran that may have had other effects, which Undo leaves
	Updated    time.Time    // when it last changed a file, or was undone
	Earlier    string       // the session's latest task before it that changed files and is not undone, if any
}

// FileChange is all that a task has done to one file.
type FileChange struct {
	Path           string
	Diff           string // unified, from before the task to after it; empty if there is no copy
	Added, Removed int    // lines
	State          FileState
	Left           string // why Undo leaves it as it is; empty if it does not
	Midway         bool   // something else changed it during the task, so the diff and the undo start from there
}

// FileState is what a file that a task changed holds now.
type FileState string

// The states of a file.
const (
	FileChanged   FileState = "changed"       // what the task left
	FilePutBack   FileState = "put back"      // what it held before
	fileOvertaken FileState = "changed since" // neither
)

// Changes describes a task's changes so far, also while it runs. An empty ID means the latest task that has changed files.
func (s *Session) Changes(task string) (Changes, error) {
	changes, _, err := s.review(task)
	return changes, err
}

// review also returns the changes that Undo would make.
func (s *Session) review(task string) (changes Changes, plan []journal.Change, err error) {
	all := ledgers(s.log.past(), s.log.task().Workspace)
	i := len(all) - 1
	if task != "" {
		i = slices.IndexFunc(all, func(l *ledger) bool { return l.task == task })
	}
	if i < 0 {
		return changes, nil, ErrNoChanges
	}
	l := all[i]
	changes = Changes{Task: l.task, Goal: l.goal, Undone: l.undone != nil, Commands: l.commands, Updated: l.updated}
	for _, earlier := range all[:i] {
		if earlier.undone == nil {
			changes.Earlier = earlier.task
		}
	}
	undone := byPath(l.undone)
	for _, entry := range l.entries() {
		file, reversal, err := s.reviewFile(entry, undone)
		if err != nil {
			return changes, nil, err
		}
		if changes.Files = append(changes.Files, file); file.Left == "" {
			plan = append(plan, reversal)
		}
	}
	return changes, plan, nil
}

// reviewFile takes the changes of the undo that is to be taken back, if there is one.
func (s *Session) reviewFile(e entry, undone map[string]journal.Change) (file FileChange, reversal journal.Change, err error) {
	before, hasBefore, err := s.log.copyOf(e.Before)
	if err != nil {
		return file, reversal, err
	}
	after, hasAfter, err := s.log.copyOf(e.After)
	if file = (FileChange{Path: e.Path, State: fileOvertaken, Midway: e.midway}); hasBefore && hasAfter {
		file.compare(e.Change, before, after)
	}
	now, _, unreadable := snap(s.log.task().Workspace, e.Path)
	if unreadable == nil && now.hash == e.After {
		file.State = FileChanged
	} else if unreadable == nil && now.hash == e.Before {
		file.State = FilePutBack
	}
	last, wasUndone := undone[e.Path]
	if len(undone) == 0 {
		last = e.Change
	}
	switch {
	case file.State == fileOvertaken:
		file.Left = changedSince
	case len(undone) > 0 && !wasUndone:
		file.Left = "the undo left it too"
	case now.hash != last.After:
		file.Left = "it is that way already"
	case (!hasBefore || !hasAfter) && e.Uncopied != "":
		file.Left = "no copy was kept, as " + e.Uncopied
	case !hasBefore || !hasAfter:
		file.Left = fmt.Sprintf("its copy is gone; copies expire after %d days", store.CopyLife/(24*time.Hour))
	}
	reversal = now.to(e.Path, last.Before)
	if now.info == nil { // it is to be made again, as it was
		reversal.Mode = last.Mode
	}
	if last.Before == "" { // it is to go, with the folders that were made for it
		reversal.Folder = last.Folder
	}
	return file, reversal, err
}

const changedSince = "it has changed since"

func (f *FileChange) compare(change journal.Change, before, after []byte) {
	from, to := f.Path, f.Path
	if change.Before == "" {
		from = "/dev/null"
	}
	if change.After == "" {
		to = "/dev/null"
	}
	if old, next := string(decoded(before)), string(decoded(after)); !strings.Contains(old, "\x00") && !strings.Contains(next, "\x00") {
		edits := udiff.Lines(old, next)
		for _, edit := range edits {
			f.Added, f.Removed = f.Added+linesIn(edit.New), f.Removed+linesIn(old[edit.Start:edit.End])
		}
		f.Diff, _ = udiff.ToUnified(from, to, old, edits, udiff.DefaultContextLines) // udiff's own edits always fit
	}
	if f.Diff == "" {
		f.Diff = fmt.Sprintf("--- %s\n+++ %s\n\\ No text to compare: %d bytes, then %d\n", from, to, len(before), len(after))
	}
}

func linesIn(text string) (count int) {
	for range strings.Lines(text) {
		count++
	}
	return count
}

func byPath(changes []journal.Change) map[string]journal.Change {
	found := map[string]journal.Change{}
	for _, change := range changes {
		found[change.Path] = change
	}
	return found
}
