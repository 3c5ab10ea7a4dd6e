package engine

import (
	"errors"

	"agent/reins/store/journal"
)

// TakeBack withdraws the messages that have yet to join the task, and returns them, oldest first.
func (s *Session) TakeBack() (messages []string, err error) {
	err = s.amend(func() {
		s.queue.Lock()
		defer s.queue.Unlock()
		if messages = s.log.session().Queued; len(messages) > 0 {
			s.log.record(journal.Withdrawn{})
		}
	})
	return messages, err
}

// Earlier returns the latest messages of the workspace's other sessions, newest first.
func (s *Session) Earlier() ([]string, error) {
	return s.engine.store.Said(s.log.task().Workspace, s.ID())
}

// admitQueued moves the waiting messages into the conversation.
func (s *Session) admitQueued() {
	s.queue.Lock()
	defer s.queue.Unlock()
	for _, text := range s.log.session().Queued {
		s.log.record(journal.Message{Text: text})
	}
}

// amend adds to the journal from outside a task, whether or not one is running.
func (s *Session) amend(record func()) error {
	s.lockSettled()
	defer s.control.Unlock()
	switch {
	case s.engine.isClosed():
		return errors.New("the engine is closed")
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
