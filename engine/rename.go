package engine

import (
	"errors"
	"strings"

	"agent/reins/store/journal"
)

// Rename gives a stored session another title, also while its task runs here. That does not count as activity.
func (s *Session) Rename(title string) error {
	renamed := journal.RenamedTo(strings.ToValidUTF8(title, "\uFFFD"))
	if renamed.Title == "" {
		return errors.New("a title cannot be empty")
	}
	s.lockSettled()
	defer s.control.Unlock()
	if s.running.Load() != nil {
		s.log.record(renamed)
		return s.log.save()
	}
	if err := s.own(); err != nil {
		return err
	}
	s.log.record(renamed)
	return s.release()
}
