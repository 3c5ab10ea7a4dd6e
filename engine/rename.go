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
	return s.amend(func() { s.log.record(renamed) })
}
