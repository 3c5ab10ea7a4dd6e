package guard

import (
	"slices"

	"agent/reins/store/journal"
)

// Needless names the tools that the next reply can do without, if a schema holds it: a small model edits whatever it has just read.
// The form may be wrong, so shell stays, and they come back once the model has used it for more than reading.
func (s *Set) Needless(session journal.Session) []string {
	request := session.Request
	if request.Wants == "" || request.Wants == journal.ChangeFiles || request.Unsure || request.Formed < len(session.Messages) ||
		!session.Required.IsEmpty() || len(session.TaskSkills()) > 0 || !session.Prefix.Offers("shell") || slices.ContainsFunc(session.Steps, hasHiddenEffect) {
		return nil
	}
	return []string{"edit_file", "write_file"}
}
