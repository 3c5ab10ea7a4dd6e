package guard

import (
	"fmt"

	"agent/reins/store/journal"
)

// failures is the breaker guard, which pauses a task after a run of failed calls.
// A call that a guard refused neither adds to the run nor ends it.
type failures struct {
	calls       int
	first, last int // rounds
}

func (f *failures) add(result toolResult, isNew bool) {
	switch result.Result.Outcome {
	case journal.OK:
		*f = failures{}
	case journal.Errored, journal.Invalid, journal.Denied:
		if isNew && editedThenRan(result.Step) {
			*f = failures{}
		}
		if f.calls == 0 {
			f.first = result.Round
		}
		f.calls, f.last = f.calls+1, result.Round
	}
}

// editedThenRan reports whether one command held both an edit and the test of it.
func editedThenRan(step journal.Step) bool {
	return hasHiddenEffect(step) && step.Intent.Command && step.Changed()
}

func (f *failures) judge(config Config, malformed malformed) Verdict {
	oneRound := f.first == f.last // so the model has not seen the errors yet
	beingCorrected := config.Corrections > 0 && malformed.rounds > 0
	if config.Breaker <= 0 || f.calls < config.Breaker || oneRound || beingCorrected {
		return Verdict{}
	}
	return Verdict{Guard: "breaker", Note: fmt.Sprintf("%d calls in a row failed", f.calls), Pause: true}
}
