package guard

import (
	"fmt"

	"agent/reins/store/journal"
)

// breaker is the guard that pauses a task after a run of failed calls.
// A call that a guard refused neither adds to the run nor ends it.
type breaker struct {
	calls       int
	first, last int // rounds
}

func (b *breaker) add(result toolResult, isNew bool) {
	switch result.Result.Outcome {
	case journal.OK:
		*b = breaker{}
	case journal.Errored, journal.Invalid, journal.Denied:
		if isNew && editedThenRan(result.Step) {
			*b = breaker{}
		}
		if b.calls == 0 {
			b.first = result.Round
		}
		b.calls, b.last = b.calls+1, result.Round
	}
}

// editedThenRan reports whether one command held both an edit and the test of it.
func editedThenRan(step journal.Step) bool {
	return hasHiddenEffect(step) && step.Intent.Command && step.Changed()
}

func (b *breaker) judge(config Config, malformed corrections) Verdict {
	oneRound := b.first == b.last // so the model has not seen the errors yet
	beingCorrected := config.Corrections > 0 && malformed.rounds > 0
	if config.Breaker <= 0 || b.calls < config.Breaker || oneRound || beingCorrected {
		return Verdict{}
	}
	return Verdict{Guard: "breaker", Note: fmt.Sprintf("%d calls in a row failed", b.calls), Pause: true}
}
