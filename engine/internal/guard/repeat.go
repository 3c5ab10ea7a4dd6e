package guard

import (
	"fmt"
	"slices"

	"agent/reins/store/journal"
)

const longestCycle = 4

// Repeat judges a call before it is prepared. With a Hint, the call is not run and that is its Refused result.
func (s *Set) Repeat(session journal.Session, call journal.Call) Verdict {
	s.follow(session)
	if s.config.Repeat <= 0 || stepOf(session, call.ID).Staged {
		return Verdict{}
	}
	times, earlier := s.runs.loop.count(digestOf(call))
	pause := s.config.RepeatPause > 0 && times >= s.config.RepeatPause
	if times < s.config.Repeat && !pause || earlier.outcome == journal.Invalid && s.config.Corrections > 0 {
		return Verdict{}
	}
	advice := "Use the result that you have. Take a different step, or give your answer."
	switch earlier.outcome {
	case journal.Errored, journal.Invalid:
		advice = "It will fail again. Read the error, then change the arguments or use another tool."
	case journal.Denied, journal.Refused:
		advice = "It is not allowed. Do the task another way, or tell the user what is left."
	}
	return Verdict{
		Guard: "repeat", Pause: pause,
		Note: fmt.Sprintf("the model made the same %.40s call %d times, with nothing changed", call.Name, times),
		Hint: fmt.Sprintf("Not run: you already made this %.40s call, and nothing has changed since. %s", call.Name, advice),
	}
}

// Stale returns the tools that repeated themselves in the last round.
func (s *Set) Stale(session journal.Session) []string {
	s.follow(session)
	if s.config.Repeat <= 0 {
		return nil
	}
	return slices.Clone(s.runs.loop.stale)
}

// loop follows the calls since a file last changed.
type loop struct {
	recent []lap                 // the latest first; longestCycle at most
	echoes [longestCycle + 1]int // for each length of cycle, how many calls in a row have equalled the one that far back
	known  map[digest]digest     // each call's result, since anything may have changed
	stale  []string
}

// lap is one call of a possible cycle. One refused as a repeat takes the result of the call that it repeats.
type lap struct {
	call, result digest
	outcome      journal.Outcome
	acted        bool
	refusedAt    int // its count, if it was refused as a repeat
}

func newLoop() loop { return loop{known: map[digest]digest{}} }

// count says how many times the call will have been made in a loop, and what it repeats. It is 0 for a fresh call.
func (l *loop) count(call digest) (times int, earlier lap) {
	actedSince := false
	for i, past := range l.recent {
		if length := i + 1; past.call == call {
			n := 0
			if !actedSince {
				n = max(2, past.refusedAt+1)
			}
			if l.echoes[length] >= length {
				n = max(n, l.echoes[length]/length+2)
			}
			if n > times {
				times, earlier = n, past
			}
		}
		actedSince = actedSince || past.acted
	}
	return times, earlier
}

func (l *loop) add(seen sighting, limit int) {
	now := lap{call: seen.call, result: seen.result, outcome: seen.Result.Outcome, acted: seen.acted()}
	if times, earlier := l.count(seen.call); now.outcome == journal.Refused && limit > 0 && times >= limit {
		now = earlier
		now.acted, now.refusedAt = false, times
	}
	// One append sent over and over changes its file each time, and is a loop all the same.
	if seen.changed && (len(l.recent) == 0 || l.recent[0].call != now.call) {
		*l = newLoop()
	}
	l.noteStale(seen.Name, now)
	for i, past := range l.recent {
		if l.echoes[i+1]++; past.call != now.call || past.result != now.result {
			l.echoes[i+1] = 0
		}
	}
	l.recent = slices.Insert(l.recent[:min(len(l.recent), longestCycle-1)], 0, now)
}

func (l *loop) noteStale(tool string, now lap) {
	result, made := l.known[now.call]
	switch repeated := now.refusedAt > 0 || made && result == now.result; {
	case now.outcome == journal.Invalid: // the model needs the tool in order to put the call right
	case repeated && !slices.Contains(l.stale, tool):
		l.stale = append(l.stale, tool)
	case !repeated && now.acted:
		l.known = map[digest]digest{}
	}
	l.known[now.call] = now.result
}
