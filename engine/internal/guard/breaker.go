package guard

import (
	"fmt"

	"agent/reins/store/journal"
)

// failures is a run of failed calls. A call that a guard refused neither adds to it nor ends it.
type failures struct {
	calls       int
	first, last int // rounds
}

func (f *failures) add(seen sighting, isNew bool) {
	switch seen.Result.Outcome {
	case journal.OK:
		*f = failures{}
	case journal.Errored, journal.Invalid, journal.Denied:
		if isNew && editedThenRan(seen.Step) {
			*f = failures{}
		}
		if f.calls == 0 {
			f.first = seen.Round
		}
		f.calls, f.last = f.calls+1, seen.Round
	}
}

// editedThenRan reports whether one command held both an edit and the test of it.
func editedThenRan(step journal.Step) bool {
	return hasHiddenEffect(step) && step.Intent.Command && step.Changed()
}

func (s *Set) breaker() Verdict {
	run := s.runs.failures
	unheard := run.first == run.last
	beingCorrected := s.config.Corrections > 0 && s.runs.malformed.rounds > 0
	if s.config.Breaker <= 0 || run.calls < s.config.Breaker || unheard || beingCorrected {
		return Verdict{}
	}
	return Verdict{Guard: "breaker", Note: fmt.Sprintf("%d calls in a row failed", run.calls), Pause: true}
}
