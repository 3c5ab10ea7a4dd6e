package changes

import (
	"context"
	"fmt"
	"slices"

	"agent/reins/engine"
	"agent/reins/engine/internal/eventlog"
	"agent/reins/engine/internal/workspace"
	"agent/reins/store/journal"
)

// PreviewUndo implements engine.Files.
func (h History) PreviewUndo(options engine.UndoOptions) (engine.Changes, error) {
	h.tracker.ScanIfBusy()
	changes, r, err := h.reviewUndo(options)
	changes.Files = r.describe()
	return changes, err
}

func (h History) reviewUndo(options engine.UndoOptions) (engine.Changes, review, error) {
	events, err := h.tracker.Events()
	if err != nil {
		return engine.Changes{}, review{}, err
	}
	l, changes, err := findTask(events, options.Task)
	if err != nil {
		return changes, review{}, err
	}
	undone := l.undone
	if options.Unsure || l.failed {
		undone, changes.Undone = nil, false
	}
	r, err := h.tracker.planUndo(l.changes, undone, options.Unsure)
	return changes, r, err
}

// Undo implements engine.Files.
func (h History) Undo(options engine.UndoOptions) (changes engine.Changes, err error) {
	err = h.WhileIdle(func() error {
		pending, wasCutShort := h.pendingUndo()
		finishing := wasCutShort && pending.Rewind == 0 && (options.Task == "" || options.Task == pending.Task)
		if finishing {
			options = engine.UndoOptions{Task: pending.Task}
		} else if err := h.FinishUndo(); err != nil {
			return err
		}
		var r review
		if changes, r, err = h.reviewUndo(options); err != nil {
			return err
		}
		made := 0
		if finishing {
			made, err = h.finish(pending, &r)
		} else {
			made, err = h.begin(journal.Undone{Task: changes.Task, Redo: r.redo}, &r)
		}
		if changes.Files = r.describe(); made > 0 {
			changes.Undone = !r.redo
		}
		return err
	})
	return changes, err
}

// PreviewRewind implements engine.Files.
func (h History) PreviewRewind(message int) (engine.Changes, error) {
	h.tracker.ScanIfBusy()
	later, err := h.changesSince(message)
	if err != nil {
		return engine.Changes{}, err
	}
	r, err := h.tracker.planUndo(later, nil, false)
	return engine.Changes{Goal: rewindGoal(message), Rewind: message, Files: r.describe()}, err
}

// Rewind implements engine.Files.
func (h History) Rewind(message int) (changes engine.Changes, err error) {
	err = h.WhileIdle(func() error {
		if err := h.FinishUndo(); err != nil {
			return err
		}
		later, err := h.changesSince(message)
		if err == nil {
			changes, err = h.RewindOver(message, later)
		}
		return err
	})
	return changes, err
}

// RewindOver takes back the changes that came after a message. The caller is inside WhileIdle.
func (h History) RewindOver(message int, later []journal.Change) (engine.Changes, error) {
	changes, undo := engine.Changes{Goal: rewindGoal(message), Rewind: message}, journal.Undone{Task: eventlog.NewID(16), Rewind: message}
	r, err := h.tracker.planUndo(later, nil, false)
	if err != nil {
		return changes, err
	}
	made, err := h.begin(undo, &r)
	if changes.Files = r.describe(); made > 0 {
		changes.Task = undo.Task
	}
	return changes, err
}

func (h History) changesSince(message int) ([]journal.Change, error) {
	events, err := h.tracker.Events()
	if err != nil {
		return nil, err
	}
	history, _, err := EventsBefore(events, message)
	return In(events[len(history):]), err
}

func rewindGoal(message int) string {
	return fmt.Sprintf("Rewind to before message %d", message)
}

// begin commits the intent, so that a kill leaves an undo that can be finished, and then makes the review's due steps.
func (h History) begin(undo journal.Undone, r *review) (made int, err error) {
	if undo.Changes, undo.Pending = r.due(), true; len(undo.Changes) == 0 {
		return 0, nil
	}
	h.log.Record(undo)
	if err := h.log.Save(); err != nil {
		h.log.Record(journal.Undone{Task: undo.Task, Redo: undo.Redo}) // so that it does not happen later, unasked
		return 0, fmt.Errorf("nothing was undone: %w", err)
	}
	return h.finish(undo, r)
}

// finish finishes an undo whose intent is on disk, and brings the review up to date with it.
func (h History) finish(undo journal.Undone, r *review) (made int, err error) {
	steps, err := h.apply(undo)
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

// FinishUndo finishes the undo that a kill cut short, if there is one.
func (h History) FinishUndo() (err error) {
	if undo, wasCutShort := h.pendingUndo(); wasCutShort {
		_, err = h.apply(undo)
	}
	return err
}

// apply makes the changes that are still to be made, and tells the model.
func (h History) apply(undo journal.Undone) ([]workspace.Step, error) {
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	steps, err := h.tracker.Workspace().Apply(ctx, h.log.Task().Session, undo.Changes)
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
	h.log.Record(done)
	if news := newsOf(h.log, done); news != "" {
		h.log.Record(journal.Hint{Text: news})
	}
	return steps, err
}

// pendingUndo returns the undo that a kill cut short, if there is one.
func (h History) pendingUndo() (journal.Undone, bool) {
	for _, event := range slices.Backward(h.log.Recent()) {
		if undo, isUndo := event.Body.(journal.Undone); isUndo {
			return undo, undo.Pending
		}
	}
	return journal.Undone{}, false
}
