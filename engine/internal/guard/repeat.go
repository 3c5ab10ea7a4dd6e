package guard

import (
	"fmt"
	"slices"

	"agent/reins/store/journal"
)

// maxCycle is the most calls in a cycle that is noticed.
const maxCycle = 4

// repeat is a guard. It follows the calls since a file last changed, and stops one that repeats, alone or in a cycle.
type repeat struct {
	recent  []pastCall        // the latest first; maxCycle at most
	matches [maxCycle + 1]int // for each length of cycle, how many calls in a row have equalled the one that far back
	known   map[digest]digest // each call's result, since anything may have changed
	stale   []string          // see Set.RepeatedTools
}

// pastCall is one call of a possible cycle. One that was refused as a repeat takes the result of the call that it repeats.
type pastCall struct {
	call, result digest
	outcome      journal.Outcome
	acted        bool
	refusedAt    int // its count, if it was refused as a repeat
}

func newRepeat() repeat { return repeat{known: map[digest]digest{}} }

func (r *repeat) judge(config Config, call journal.Call) Verdict {
	times, earlier := r.count(digestOf(call))
	pause := config.RepeatPause > 0 && times >= config.RepeatPause
	if times < config.Repeat && !pause || earlier.outcome == journal.Invalid && config.Corrections > 0 {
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

// count says how many times the call will have been made in a loop, and what it repeats. It is 0 for a fresh call.
func (r *repeat) count(call digest) (times int, earlier pastCall) {
	actedSince := false
	for i, past := range r.recent {
		if length := i + 1; past.call == call {
			n := 0
			if !actedSince {
				n = max(2, past.refusedAt+1)
			}
			if r.matches[length] >= length {
				n = max(n, r.matches[length]/length+2)
			}
			if n > times {
				times, earlier = n, past
			}
		}
		actedSince = actedSince || past.acted
	}
	return times, earlier
}

func (r *repeat) add(result toolResult, limit int) {
	now := pastCall{call: result.call, result: result.output, outcome: result.Result.Outcome, acted: result.acted()}
	if times, earlier := r.count(result.call); now.outcome == journal.Refused && limit > 0 && times >= limit {
		now = earlier
		now.acted, now.refusedAt = false, times
	}
	// One append sent over and over changes its file each time, and is a loop all the same.
	if result.changed && (len(r.recent) == 0 || r.recent[0].call != now.call) {
		*r = newRepeat()
	}
	r.noteStale(result.Name, now)
	for i, past := range r.recent {
		if r.matches[i+1]++; past.call != now.call || past.result != now.result {
			r.matches[i+1] = 0
		}
	}
	r.recent = slices.Insert(r.recent[:min(len(r.recent), maxCycle-1)], 0, now)
}

// noteStale lists a tool as stale if it has made the same call with the same result.
func (r *repeat) noteStale(tool string, now pastCall) {
	result, made := r.known[now.call]
	switch repeated := now.refusedAt > 0 || made && result == now.result; {
	case now.outcome == journal.Invalid: // the model needs the tool in order to put the call right
	case repeated && !slices.Contains(r.stale, tool):
		r.stale = append(r.stale, tool)
	case !repeated && now.acted:
		r.known = map[digest]digest{}
	}
	r.known[now.call] = now.result
}
