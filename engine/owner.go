package engine

import (
	"cmp"
	"errors"
	"fmt"

	"agent/reins/store"
	"agent/reins/store/journal"
)

// This file is a session's ownership: taking it, running a task under it, and letting it go.
// Every method but refresh, amend and close is called with control held.

// own claims the session, reads what others have added, and closes whatever a dead owner left open.
func (s *Session) own() error {
	if s.claim != nil {
		return s.log.save()
	}
	claim, err := s.engine.store.Claim(s.ID())
	if err != nil {
		return err
	}
	if err = s.log.catchUp(true); errors.Is(err, store.ErrBadTail) {
		err = s.recoverJournal(err)
	}
	if err != nil {
		claim.Close()
		return err
	}
	s.claim = claim
	s.log.trail.skip(s.log.past())
	if s.log.task().State.Active() {
		s.recoverTask()
	}
	s.collect(s.log.task().Updated)
	return nil
}

// release saves the session and lets it go. If saving fails the claim is kept, so that the events still fit later.
func (s *Session) release() error {
	s.trace()
	if s.log.task().State != "" { // else it has had no message, and is not to be stored
		if err := s.log.save(); err != nil {
			return err
		}
	}
	claim := s.claim
	s.claim = nil
	return claim.Close()
}

// start begins or resumes a task, in a goroutine of its own.
func (s *Session) start(text string) error {
	if err := s.own(); err != nil {
		return err
	}
	return s.launch(text, nil)
}

// launch starts a task in a session that is already owned.
func (s *Session) launch(text string, own *ownCall) error {
	if err := s.finishAnyUndo(); err != nil {
		return cmp.Or(s.release(), err)
	}
	if err := s.enter(text, own != nil); err != nil {
		return cmp.Or(s.release(), err)
	}
	s.tellOfRepairs()
	t := newTask(s)
	t.own = own
	s.running.Store(t)
	go t.run()
	return nil
}

// enter journals the message and brings a task to its first state.
func (s *Session) enter(text string, isOwnCall bool) error {
	before := s.log.session()
	if _, err := resolveWorkspace(before.Task.Workspace); err != nil {
		return err
	}
	// A task that is only the user's call asks no model, so what waits is left for the next.
	goal, admits := text, !isOwnCall || before.Task.State == journal.Paused
	if admits && len(before.Queued) > 0 {
		goal = before.Queued[0]
	} else if before.Task.State == journal.Failed {
		goal = cmp.Or(text, before.Task.Goal)
	}
	if before.Task.State != journal.Paused {
		if goal == "" {
			return ErrNothingToResume
		}
		if before.Task.Task != "" { // a commit holds one task's summary, so the last task's end goes first
			if err := s.log.save(); err != nil {
				return err
			}
		}
		s.log.record(journal.StartedBy(goal))
		if before.Task.Reason == journal.Unproven && s.log.task().Goal != before.Task.Goal {
			s.log.record(journal.Notice{Text: "This is a new task. What the last one left failing is held against it only if you set those checks again."})
		}
	}
	s.log.setRunning(true)
	s.log.record(journal.Granted{Limit: grant(s.log.task().Spent, s.engine.config.Budget)})
	s.log.move(journal.Parsing)
	if admits {
		s.admitQueued()
	}
	if text != "" {
		s.log.record(journal.Message{Text: text})
	}
	return nil
}

// finish journals how the task ended. A message that came too late to join it starts the next one.
func (s *Session) finish(end *ending) {
	s.running.Store(nil)
	s.tellOfRepairs()
	if end != nil {
		s.log.stop(end)
	} else {
		s.log.record(journal.Moved{To: journal.Completed, Evidence: new(s.log.session().Evidence())})
		if len(s.log.session().Queued) > 0 && !s.engine.isClosed() && s.start("") == nil {
			return
		}
	}
	if s.claim != nil {
		if err := s.release(); err != nil {
			s.log.record(journal.Notice{Text: fmt.Sprintf("The latest steps are not saved yet: %v", err)})
		}
	}
	s.log.setRunning(false)
}

// refresh follows a session that this engine does not own.
func (s *Session) refresh() error {
	s.control.Lock()
	defer s.control.Unlock()
	if s.claim != nil {
		return nil
	}
	err := s.log.catchUp(false)
	if !errors.Is(err, store.ErrBadTail) {
		return err
	}
	if err = s.own(); err == nil {
		return s.release()
	} else if errors.Is(err, store.ErrOwned) {
		return nil
	}
	return err
}

// close waits for the task to stop, and tries for the last time to save it.
func (s *Session) close() error {
	s.control.Lock()
	s.Pause() // under control, so that a Send in flight cannot start a task afterwards
	s.control.Unlock()
	s.lockSettled()
	defer s.control.Unlock()
	hadJobs := s.jobsOpen.Load() > 0
	s.shells.Close()
	s.jobs.Wait()
	if hadJobs && len(s.engine.config.Protect) > 0 {
		_ = s.own() // which puts back what they did to protected paths; if another process owns the session, that one will
	}
	if s.claim == nil {
		return nil
	}
	if err := s.release(); err != nil {
		return fmt.Errorf("the last steps of session %s could not be saved: %w", s.ID(), err)
	}
	return nil
}

// amend adds to the journal from outside a task, whether or not one is running.
func (s *Session) amend(record func()) error {
	s.lockSettled()
	defer s.control.Unlock()
	switch {
	case s.engine.isClosed():
		return errClosed
	case s.running.Load() != nil:
		record()
		_ = s.log.save() // the task's own next save reports the fault
		return nil
	}
	if err := s.own(); err != nil {
		return err
	}
	record()
	return s.release()
}
