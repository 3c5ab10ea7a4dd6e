package engine

import "agent/reins/store/journal"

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
