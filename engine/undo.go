package engine

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"agent/reins/store/journal"
	"agent/reins/tools"
)

// Undo puts back the files that still hold what a task left in them. If the task is undone already, it takes that back.
// The ID is as for Changes. The result is how things then stand: each file with an empty Left has been rewritten.
func (s *Session) Undo(task string) (changes Changes, err error) {
	s.lockSettled()
	defer s.control.Unlock()
	if s.running.Load() != nil {
		return changes, errors.New("a task is running in this session; pause it first")
	}
	if err := s.own(); err != nil {
		return changes, err
	}
	defer func() { err = cmp.Or(err, s.release()) }()

	undo, wasCutShort := s.log.pendingUndo()
	if wasCutShort && task != "" && task != undo.Task {
		s.finishUndo(undo)
		wasCutShort = false
	}
	changes, plan, err := s.review(task)
	if err != nil || len(plan) == 0 && !wasCutShort {
		return changes, err
	}
	if !wasCutShort {
		undo = journal.Undone{Task: changes.Task, Changes: plan, Redo: changes.Undone, Pending: true}
		if err := s.beginUndo(undo); err != nil {
			return changes, err
		}
	}
	changes.takeIn(undo, s.finishUndo(undo))
	return changes, nil
}

// beginUndo commits the intent, so that a kill leaves an undo that can be finished. The copies are kept anew, to outlast it.
func (s *Session) beginUndo(undo journal.Undone) error {
	for _, change := range undo.Changes {
		content, found, err := s.log.copyOf(change.Before)
		if err != nil {
			return err
		}
		if found && change.Before != "" {
			s.log.keep(change.Before, content)
		}
	}
	s.log.record(undo)
	if err := s.log.save(); err != nil {
		s.log.record(journal.Undone{Task: undo.Task, Redo: undo.Redo}) // so that it does not happen later, unasked
		return fmt.Errorf("nothing was undone: %w", err)
	}
	return nil
}

// finishUndo makes the changes that are still to be made, tells the model, and returns why any file was left, by path.
func (s *Session) finishUndo(undo journal.Undone) (left map[string]string) {
	done, left := journal.Undone{Task: undo.Task, Redo: undo.Redo}, map[string]string{}
	for _, change := range undo.Changes {
		if _, err := s.carryOut(change); errors.Is(err, tools.ErrChanged) {
			left[change.Path] = changedSince
		} else if err != nil {
			left[change.Path] = err.Error()
		} else {
			done.Changes = append(done.Changes, change)
		}
	}
	removeFolders(s.log.task().Workspace, done.Changes)
	s.log.record(done)
	if len(done.Changes) > 0 {
		s.log.record(undoHint(done))
	}
	return left
}

// carryOut makes a journalled change from its copy, unless the file shows that it has been made.
func (s *Session) carryOut(change journal.Change) (wasDone bool, err error) {
	workspace := s.log.task().Workspace
	if wasDone = holds(workspace, change.Path, change.After); !wasDone {
		content, found, err := s.log.copyOf(change.After)
		if !found {
			return false, cmp.Or(err, errors.New("there is no copy of it"))
		}
		if err := tools.Replace(workspace, change.Path, change.Before, content, change.After == ""); err != nil {
			return false, err
		}
	}
	if change.Before == "" && change.Mode != 0 {
		_ = os.Chmod(inWorkspace(workspace, change.Path), fs.FileMode(change.Mode)) // not every file system has modes
	}
	return wasDone, nil
}

// removeFolders removes those that were made for files that have now gone, if they are empty.
func removeFolders(workspace string, changes []journal.Change) {
	innermostFirst := func(a, b journal.Change) int { return len(b.Folder) - len(a.Folder) }
	for _, change := range slices.SortedFunc(slices.Values(changes), innermostFirst) {
		if change.After != "" || change.Folder == "" {
			continue
		}
		for folder := filepath.Dir(change.Path); len(folder) >= len(change.Folder) && folder != "."; folder = filepath.Dir(folder) {
			_ = syscall.Rmdir(inWorkspace(workspace, folder)) // it refuses one that holds anything
		}
	}
}

func undoHint(done journal.Undone) journal.Hint {
	var paths []string
	for _, change := range done.Changes[:min(len(done.Changes), mostListed)] {
		paths = append(paths, change.Path)
	}
	if more := len(done.Changes) - mostListed; more > 0 {
		paths = append(paths, fmt.Sprintf("and %d more", more))
	}
	news := "The user has undone your changes to these files, which are back as they were: %s. Do not make those changes again unless asked."
	if done.Redo {
		news = "The user has taken back the undo, so these files hold your changes again: %s."
	}
	return journal.Hint{Text: fmt.Sprintf(news, strings.Join(paths, ", "))}
}

// takeIn brings a review up to date with an undo.
func (c *Changes) takeIn(undo journal.Undone, left map[string]string) {
	tried, state := byPath(undo.Changes), FilePutBack
	if undo.Redo {
		state = FileChanged
	}
	for i := range c.Files {
		file := &c.Files[i]
		if _, wasTried := tried[file.Path]; !wasTried {
			file.Left = cmp.Or(file.Left, changedSince)
		} else if file.Left = left[file.Path]; file.Left == "" {
			file.State, c.Undone = state, !undo.Redo
		}
	}
}

// pendingUndo returns the undo that a kill cut short, if there is one.
func (l *log) pendingUndo() (journal.Undone, bool) {
	for _, event := range slices.Backward(l.past()) {
		if undo, isUndo := event.Body.(journal.Undone); isUndo {
			return undo, undo.Pending
		}
	}
	return journal.Undone{}, false
}
