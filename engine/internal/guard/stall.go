package guard

import (
	"fmt"

	"agent/reins/store/journal"
)

const stallKey = "stall"

// stall is the guard that hints, and then pauses, after rounds with no progress: no new result, and no new change.
type stall struct {
	rounds         int // since the last progress
	hinted         bool
	results, calls map[digest]bool
	fetchedAt      map[digest]int // the Seq of each result when it first came; 0 once it has been fetched again
}

func newStall() stall {
	return stall{results: map[digest]bool{}, calls: map[digest]bool{}, fetchedAt: map[digest]int{}}
}

func (s *stall) addReply(reply journal.Reply) {
	if len(reply.Calls) > 0 || reply.Garbled != "" || reply.Babbled {
		s.rounds++
	}
}

func (s *stall) isNew(result toolResult) bool { return !s.results[result.output] }

func (s *stall) add(result toolResult) {
	firstTime := result.succeeded() && !s.calls[result.call]
	learned := result.succeeded() && !result.wrote() && (s.isNew(result) || firstTime && !s.results[result.verbatim])
	if learned || result.changed || firstTime && actedUnseen(result.Step) {
		s.rounds, s.hinted = 0, false
	}
	s.results[result.output], s.results[result.verbatim] = true, true
	if result.succeeded() {
		s.calls[result.call] = true
	}
}

// addRefetch counts it as progress, once, to fetch again a result that compaction may have taken out of the window.
func (s *stall) addRefetch(result toolResult, seq, compactedUpTo int) {
	switch at, known := s.fetchedAt[result.output]; {
	case !result.succeeded() || result.wrote():
	case !known:
		s.fetchedAt[result.output] = seq
	case at > 0 && at <= compactedUpTo:
		s.rounds, s.hinted, s.fetchedAt[result.output] = 0, false, 0
	}
}

func (s *stall) judge(config Config) Verdict {
	rounds := s.rounds
	verdict := Verdict{Guard: stallKey, Note: fmt.Sprintf("no progress in %d rounds", rounds)}
	switch {
	case config.Stall <= 0:
	case config.StallPause > 0 && rounds >= config.StallPause:
		verdict.Pause = true
		return verdict
	case rounds >= config.Stall && !s.hinted:
		verdict.Hint = fmt.Sprintf("Your last %d steps found nothing new and changed nothing. "+
			"Try a different way. If you know enough, or cannot go on, say so in your answer.", rounds)
		return verdict
	}
	return Verdict{}
}
