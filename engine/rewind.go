package engine

import (
	"fmt"
	"time"

	"agent/reins/store/journal"
)

// Checkpoint is one of the user's messages, as a place to go back to.
type Checkpoint struct {
	Message int // counted from 1
	Text    string
	Time    time.Time
	Changed journal.Tally // by tasks, between it and the next message; with no lines if not all were counted
}

// Checkpoints lists the session's messages, oldest first.
func (s *Session) Checkpoints() (all []Checkpoint) {
	var changes [][]journal.Change
	uncounted := map[int]bool{}
	var assumed assumedChanges
	for _, event := range s.settledPast() {
		made := assumed.madeBy(event)
		switch body := event.Body.(type) {
		case journal.Message:
			all, changes = append(all, Checkpoint{Message: len(all) + 1, Text: body.Text, Time: event.Time}), append(changes, nil)
		case journal.Changed:
			made, uncounted[len(all)-1] = body.Changes, uncounted[len(all)-1] || body.Uncounted
		}
		if last := len(all) - 1; last >= 0 {
			changes[last] = append(changes[last], made...)
		}
	}
	for i := range all {
		if all[i].Changed = journal.TallyOf(changes[i]); uncounted[i] {
			all[i].Changed.Added, all[i].Changed.Removed = 0, 0
		}
	}
	return all
}

// PreviewRewind describes what the session has done to files since just before a message, and what Rewind would leave.
func (s *Session) PreviewRewind(message int) (Changes, error) {
	later, err := changesSince(s.settledPast(), message)
	if err != nil {
		return Changes{}, err
	}
	r, err := s.reviewOf(later, nil, false)
	return Changes{Goal: rewindGoal(message), Rewind: message, Files: s.describe(r)}, err
}

// Rewind puts the files back as they were just before a message, and leaves the conversation as it is.
// The result is as Undo's. If any file was put back, its Task is an ID by which Undo takes the rewind back.
func (s *Session) Rewind(message int) (changes Changes, err error) {
	err = s.whileIdle(func() error {
		if err := s.finishAnyUndo(); err != nil {
			return err
		}
		later, err := changesSince(s.log.past(), message)
		if err == nil {
			changes, err = s.rewind(message, later)
		}
		return err
	})
	return changes, err
}

// ForkWithFiles is Fork and Rewind together. The rewind is the fork's, so that is where it can be undone.
func (s *Session) ForkWithFiles(message int) (fork *Session, changes Changes, err error) {
	var later []journal.Change
	err = s.whileIdle(func() error {
		if err = s.finishAnyUndo(); err == nil {
			fork, later, err = s.fork(message, "")
		}
		return err
	})
	if err != nil {
		return nil, changes, err
	}
	err = fork.whileIdle(func() error {
		changes, err = fork.rewind(message, later)
		return err
	})
	return fork, changes, err
}

func (s *Session) rewind(message int, later []journal.Change) (Changes, error) {
	changes, undo := Changes{Goal: rewindGoal(message), Rewind: message}, journal.Undone{Task: randomID(16), Rewind: message}
	r, err := s.reviewOf(later, nil, false)
	if err != nil {
		return changes, err
	}
	made, err := s.carryOut(undo, &r)
	if changes.Files = s.describe(r); made > 0 {
		changes.Task = undo.Task
	}
	return changes, err
}

func changesSince(events []journal.Event, message int) ([]journal.Change, error) {
	history, _, err := historyBefore(events, message)
	return changesIn(events[len(history):]), err
}

func rewindGoal(message int) string {
	return fmt.Sprintf("Rewind to before message %d", message)
}
