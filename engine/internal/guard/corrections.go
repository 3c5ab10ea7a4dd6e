package guard

import (
	"fmt"
	"strings"

	"agent/reins/store/journal"
)

// malformed counts the rounds in a row in which no call could be understood.
type malformed struct {
	rounds int
}

// begin counts a reply with calls as malformed, until one of them proves sound.
func (m *malformed) begin(reply journal.Reply) {
	if m.rounds++; reply.Garbled == "" && len(reply.Calls) == 0 {
		m.rounds = 0
	}
}

func (m *malformed) add(seen sighting) {
	if seen.Result.Outcome != journal.Invalid {
		m.rounds = 0
	}
}

// Constrain reports whether the next reply should be held to a schema, as the last correction.
func (s *Set) Constrain(session journal.Session) bool {
	s.follow(session)
	return s.config.Corrections > 0 && s.runs.malformed.rounds >= s.config.Corrections
}

func (s *Set) correction(session journal.Session) Verdict {
	const key = "corrections"
	rounds, garbled := s.runs.malformed.rounds, s.runs.reply.Garbled
	if s.config.Corrections > 0 && rounds > s.config.Corrections {
		return Verdict{Guard: key, Note: fmt.Sprintf("the model's calls were malformed in %d replies in a row", rounds), Pause: true}
	}
	if garbled == "" {
		return Verdict{} // an invalid call's result is its correction
	}
	how := "Send it again in the form that the system message shows, as complete JSON."
	if session.Task.Mode == "native" {
		how = "Send it again as a real tool call, not as text, with its arguments as one complete JSON object."
	}
	return Verdict{
		Guard: key, Note: "the model's call could not be read",
		Hint: fmt.Sprintf("Your call was not run. %s.\n%s", strings.TrimRight(garbled, ". \n"), how),
	}
}
