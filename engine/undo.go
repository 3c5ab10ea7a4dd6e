package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"agent/reins/engine/internal/workspace"
	"agent/reins/store/journal"
)

// UndoOptions says what to take back.
type UndoOptions struct {
	Task string // as for Changes

	// Unsure takes back the changes that would be left out of caution too. For a task that is undone already, it takes back only those.
	Unsure bool
}

// PreviewUndo says what Undo would do, and changes nothing.
func (s *Session) PreviewUndo(options UndoOptions) (Changes, error) {
	changes, r, err := s.reviewUndo(s.settledPast(), options)
	changes.Files = s.describe(r)
	return changes, err
}

func (s *Session) reviewUndo(events []journal.Event, options UndoOptions) (Changes, review, error) {
	l, changes, err := findLedger(events, options.Task)
	if err != nil {
		return changes, review{}, err
	}
	undone := l.undone
	if options.Unsure || l.failed {
		undone, changes.Undone = nil, false
	}
	r, err := s.reviewOf(l.changes, undone, options.Unsure)
	return changes, r, err
}

// Undo puts back the files that still hold what a task left in them. If the task is undone already, it takes that back.
// The result is how things then stand: each file with an empty Left has been rewritten.
func (s *Session) Undo(options UndoOptions) (changes Changes, err error) {
	err = s.whileIdle(func() error {
		pending, wasCutShort := s.log.pendingUndo()
		finishing := wasCutShort && pending.Rewind == 0 && (options.Task == "" || options.Task == pending.Task)
		if finishing {
			options = UndoOptions{Task: pending.Task}
		} else if err := s.finishAnyUndo(); err != nil {
			return err
		}
		var r review
		if changes, r, err = s.reviewUndo(s.log.past(), options); err != nil {
			return err
		}
		made := 0
		if finishing {
			made, err = s.carryOn(pending, &r)
		} else {
			made, err = s.carryOut(journal.Undone{Task: changes.Task, Redo: r.redo}, &r)
		}
		if changes.Files = s.describe(r); made > 0 {
			changes.Undone = !r.redo
		}
		return err
	})
	return changes, err
}

// whileIdle owns the session for some work on its files.
func (s *Session) whileIdle(work func() error) error {
	s.lockSettled()
	defer s.control.Unlock()
	if s.running.Load() != nil {
		return errors.New("a task is running in this session; pause it first")
	}
	if err := s.own(); err != nil {
		return err
	}
	s.scanIfBusy()
	s.collect(s.log.task().Updated)
	return cmp.Or(work(), s.release())
}

// carryOut commits the intent, so that a kill leaves an undo that can be finished, and then makes the review's due steps.
func (s *Session) carryOut(undo journal.Undone, r *review) (made int, err error) {
	if undo.Changes, undo.Pending = r.due(), true; len(undo.Changes) == 0 {
		return 0, nil
	}
	s.log.record(undo)
	if err := s.log.save(); err != nil {
		s.log.record(journal.Undone{Task: undo.Task, Redo: undo.Redo}) // so that it does not happen later, unasked
		return 0, fmt.Errorf("nothing was undone: %w", err)
	}
	return s.carryOn(undo, r)
}

// carryOn finishes an undo whose intent is on disk, and brings the review up to date with it.
func (s *Session) carryOn(undo journal.Undone, r *review) (made int, err error) {
	steps, err := s.finishUndo(undo)
	for _, step := range steps {
		if i, planned := r.find(step.Path); planned {
			step.Already = false // a killed try may have made it
			r.steps[i] = step
		}
		if step.Made {
			made++
		}
	}
	return made, err
}

// finishAnyUndo finishes the one that a kill cut short, if there is one.
func (s *Session) finishAnyUndo() (err error) {
	if undo, wasCutShort := s.log.pendingUndo(); wasCutShort {
		_, err = s.finishUndo(undo)
	}
	return err
}

// finishUndo makes the changes that are still to be made, and tells the model.
func (s *Session) finishUndo(undo journal.Undone) ([]workspace.Step, error) {
	ctx, cancel := context.WithTimeout(context.Background(), filesPatience)
	defer cancel()
	steps, err := s.files().Apply(ctx, s.ID(), undo.Changes)
	if steps == nil {
		return nil, fmt.Errorf("the undo is not finished, and will be at the next try: %w", err)
	}
	done := journal.Undone{Task: undo.Task, Redo: undo.Redo, Rewind: undo.Rewind}
	for _, step := range steps {
		if step.Made {
			done.Changes = append(done.Changes, step.Change)
		}
		done.Failed = done.Failed || step.Failed
	}
	s.log.record(done)
	if news := s.newsOf(done); news != "" {
		s.log.record(journal.Hint{Text: news})
	}
	return steps, err
}

// newsOf is what the model is told of an undo.
func (s *Session) newsOf(done journal.Undone) string {
	names := namesOf(done.Changes)
	isOfARewind := slices.ContainsFunc(s.log.past(), func(event journal.Event) bool {
		undo, isUndo := event.Body.(journal.Undone)
		return isUndo && undo.Task == done.Task && undo.Rewind > 0
	})
	switch {
	case names == "", done.Rewind > 0 && s.log.task().Task == "": // a new fork's history ends where the files now do
		return ""
	case done.Rewind > 0:
		return fmt.Sprintf("The user has put these files back as they were earlier in this conversation: %s. Read them before you change them.", names)
	case isOfARewind:
		return fmt.Sprintf("The user has changed these files: %s. Read them before you change them.", names)
	case done.Redo:
		return fmt.Sprintf("The user has taken back the undo, so these files hold your changes again: %s.", names)
	}
	return fmt.Sprintf("The user has undone your changes to these files, which are back as they were: %s. Do not make those changes again unless asked.", names)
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
