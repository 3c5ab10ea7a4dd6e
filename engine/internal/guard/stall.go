package guard

import "fmt"

const stallKey = "stall"

// stall counts the rounds since the task last got anywhere.
type stall struct {
	rounds         int
	hinted         bool
	results, calls map[digest]bool
	fetchedAt      map[digest]int // the Seq of each result when it first came; 0 once it has been regained
}

func newStall() stall {
	return stall{results: map[digest]bool{}, calls: map[digest]bool{}, fetchedAt: map[digest]int{}}
}

func (s *stall) isNew(seen sighting) bool { return !s.results[seen.result] }

// regain counts it as progress, once, to fetch again a result that compaction may have taken out of the window.
func (s *stall) regain(seen sighting, seq, compactedUpTo int) {
	switch at, known := s.fetchedAt[seen.result]; {
	case !seen.succeeded() || seen.wrote():
	case !known:
		s.fetchedAt[seen.result] = seq
	case at > 0 && at <= compactedUpTo:
		s.rounds, s.hinted, s.fetchedAt[seen.result] = 0, false, 0
	}
}

func (s *stall) add(seen sighting) {
	firstTime := seen.succeeded() && !s.calls[seen.call]
	learnt := seen.succeeded() && !seen.wrote() && (s.isNew(seen) || firstTime && !s.results[seen.verbatim])
	if learnt || seen.changed || firstTime && actedOutOfSight(seen.Step) {
		s.rounds, s.hinted = 0, false
	}
	s.results[seen.result], s.results[seen.verbatim] = true, true
	if seen.succeeded() {
		s.calls[seen.call] = true
	}
}

func (s *Set) stalled() Verdict {
	rounds := s.runs.stall.rounds
	verdict := Verdict{Guard: stallKey, Note: fmt.Sprintf("no progress in %d rounds", rounds)}
	switch {
	case s.config.Stall <= 0:
	case s.config.StallPause > 0 && rounds >= s.config.StallPause:
		verdict.Pause = true
		return verdict
	case rounds >= s.config.Stall && !s.runs.stall.hinted:
		verdict.Hint = fmt.Sprintf("Your last %d steps found nothing new and changed nothing. "+
			"Try a different way. If you know enough, or cannot go on, say so in your answer.", rounds)
		return verdict
	}
	return Verdict{}
}
