package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"agent/reins/store"
	"agent/reins/store/journal"
)

// recoverTask closes what a dead owner left open. A write is settled by looking at its file; no command is run again.
func (s *Session) recoverTask() {
	at := s.log.task().Updated // the last moment at which it is known to have run
	s.scanIfBusy()
	s.collect(at)
	session := s.log.session()
	for _, step := range session.Steps {
		if step.Result != nil || step.Intent == nil {
			continue
		}
		if earlier := s.log.resultSoFar(step.ID); earlier != nil {
			s.log.add(journal.Event{Time: at, Call: step.ID, Body: *earlier})
		} else if step.Intent.Change != nil {
			s.log.add(journal.Event{Time: at, Call: step.ID, Body: s.recoverWrite(at, step)})
		}
	}
	s.log.stopAt(at, crashed)
}

// resultSoFar is nil unless the call has asked to take a further step, and has not begun it.
func (l *log) resultSoFar(call string) *journal.Result {
	for _, event := range slices.Backward(l.past()) {
		if event.Call != call {
			continue
		}
		switch body := event.Body.(type) {
		case journal.Asked:
			return body.Earlier
		case journal.Intent:
			return nil
		}
	}
	return nil
}

func (s *Session) recoverWrite(at time.Time, call journal.Step) journal.Result {
	change := *call.Intent.Change
	ctx, cancel := context.WithTimeout(context.Background(), filesPatience)
	defer cancel()
	step, wasMade, err := s.files().FinishWrite(ctx, s.caller(call.ID), change)
	if s.collect(at); wasMade && len(call.Changes) == 0 { // its span is lost, so only the intent can tell of it
		s.log.add(journal.Event{Time: at, Call: call.ID, Body: journal.Changed{Changes: []journal.Change{change}}})
	}
	switch {
	case step.Overtaken:
		return journal.Result{
			Outcome: journal.Unknown, Note: "overtaken",
			Output: fmt.Sprintf("This call was interrupted, and something else has changed %s since. Read it before you change it.", change.Path),
		}
	case !step.Made && err != nil:
		return outcomeUnknown
	case !step.Made:
		return notRun
	}
	result := journal.Result{
		Outcome: journal.OK, Output: fmt.Sprintf("Wrote %s.", change.Path), Note: fmt.Sprintf("+%d −%d", change.Added, change.Removed),
		Shown: &journal.Shown{Path: change.Path, Hash: change.After.Hash, From: change.Before.Hash},
	}
	if !wasMade {
		result.Note += ", finished after a crash"
	}
	if last := s.log.session().Seen[change.Path]; last == "" || last == change.Before.Hash { // else parts of it are still unseen
		result.Seen = map[string]string{change.Path: change.After.Hash}
	}
	return result
}

// recoverJournal lets a session go on from its last good event. What came after it is unknown, so no open call is settled.
func (s *Session) recoverJournal(fault error) error {
	path, err := s.engine.store.SetTailAside(s.ID())
	if err != nil {
		return err
	}
	if len(s.log.past()) == 0 {
		if err := s.reopen(); err != nil {
			return err
		}
	}
	if session := s.log.session(); session.Task.State.Active() {
		for _, step := range session.Steps {
			if step.Result == nil {
				s.log.add(journal.Event{Time: session.Task.Updated, Call: step.ID, Body: outcomeUnknown})
			}
		}
		s.log.stopAt(session.Task.Updated, &ending{journal.Paused, journal.Interrupted, "the record of its later steps is damaged"})
	}
	notice := fmt.Sprintf("Opened at the last good event, as %v.", fault)
	if path != "" {
		notice += " The rest is kept in " + path
	}
	s.log.record(journal.Notice{Text: notice})
	if len(s.log.session().Conversation) > 0 {
		s.log.record(journal.Hint{Text: "The record of what you did after this point was lost. Check the files before you repeat any step."})
	}
	return nil
}

// reopen begins a journal again when even its first event is lost. Its summary still names the workspace.
func (s *Session) reopen() error {
	row, err := s.engine.store.Session(s.ID())
	if errors.Is(err, store.ErrNoSession) {
		return fmt.Errorf("nothing of session %s can be read; start another", s.ID())
	} else if err == nil {
		s.log.record(journal.Opened{Workspace: row.Workspace})
	}
	return err
}

// tellOfRepairs passes on what the store has had to mend.
func (s *Session) tellOfRepairs() {
	if notice := s.engine.store.TakeNotice(); notice != "" {
		s.log.record(journal.Notice{Text: notice})
	}
}
