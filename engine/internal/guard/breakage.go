package guard

import (
	"fmt"

	"agent/reins/engine/internal/check"
	"agent/reins/store/journal"
	"agent/reins/tools"
)

// mostBreakages is how often one file is defended: some changes take several edits, and do not parse in between.
const mostBreakages = 2

// Breakage is the part of the damage guard that refuses a change after which a file would not parse:
// a small model seldom mends what it has broken. The syntax error is asked for only if it matters.
func (s *Set) Breakage(session journal.Session, change *tools.Change, syntaxError func() string) Verdict {
	if change == nil || !s.config.Syntax || !s.guardsDamage(session) || s.breakages[change.Path] >= mostBreakages || check.IsGiven(change.New, session.Messages) {
		return Verdict{}
	}
	fault := syntaxError()
	if fault == "" {
		return Verdict{}
	}
	s.breakages[change.Path]++
	advice := "The file is as it was. Make the change again, in as few lines as it takes, and mind the quotes, brackets and indentation."
	if len(change.Old) == 0 {
		advice = "Call write_file again, with nothing in content but complete, working code."
	}
	return Verdict{
		Guard: damageKey, Note: fmt.Sprintf("this would break the syntax of %s", change.Path),
		Hint: fmt.Sprintf("Not written: %s would get a syntax error (%s). %s", change.Path, fault, advice),
	}
}
