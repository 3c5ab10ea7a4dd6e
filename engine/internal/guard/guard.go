// Package guard watches a task for the ways in which a model goes wrong, and says when to hint and when to pause.
//
// A guard only reads the journal: the engine acts on its Verdict, and journals that. Each event is read once,
// so the work for a call or a round does not grow with the task. None reads what the user or the model has said:
// what a request wants comes from the form.
package guard

import (
	"cmp"
	"regexp"
	"slices"
	"sync"

	"agent/reins/store/journal"
)

// Verdict is what a guard makes of the task. The zero value lets it go on.
type Verdict struct {
	Guard  string // its config key
	Note   string // one line for the user; lower case, to follow "Paused: "
	Hint   string // for the model
	Pause  bool
	Reason journal.Reason // of a pause, if it is not journal.Guarded
}

// Set is the guards of one task, from one start or resume. It is for one goroutine.
type Set struct {
	config Config
	read   int // the Seq of the last event taken in

	versions versions
	runs     runs

	earlyHints int
	raised     map[string]bool // see firstTime
	breakages  map[string]int  // see Breakage
}

// runs is what has been going on lately. A message from the user ends it all.
type runs struct {
	loop      loop
	stall     stall
	failures  failures
	malformed malformed
	babbled   int // replies in a row
	reply     journal.Reply
	sentBack  bool // for having changed nothing, and it has made no call since
}

// New makes the guards for the session's latest task, which has started.
// What it has done so far is remembered, but counts towards no loop, stall or run of failures.
func New(config Config, session journal.Session) *Set {
	s := &Set{
		config: config, versions: versions{}, runs: newRuns(),
		raised: map[string]bool{}, breakages: map[string]int{},
	}
	if n := len(session.Conversation); n > 0 {
		s.read = session.Conversation[n-1].Seq
	}
	for _, step := range session.Steps {
		if isModels(step) {
			s.versions.add(step)
		}
	}
	return s
}

func newRuns() runs { return runs{loop: newLoop(), stall: newStall()} }

// AfterRound judges a round that did not end in an answer. A pause comes before any hint.
func (s *Set) AfterRound(session journal.Session) Verdict {
	s.follow(session)
	verdicts := []Verdict{s.correction(session), s.babble(), s.breaker(), s.stalled()}
	if i := slices.IndexFunc(verdicts, func(v Verdict) bool { return v.Pause }); i >= 0 {
		return verdicts[i]
	}
	verdict := cmp.Or(verdicts...)
	if verdict.Guard == stallKey {
		s.runs.stall.hinted = true
	}
	return verdict
}

// follow takes in what has happened since it was last called.
func (s *Set) follow(session journal.Session) {
	first := len(session.Conversation)
	for first > 0 && session.Conversation[first-1].Seq > s.read {
		first--
	}
	for _, event := range session.Conversation[first:] {
		s.read = event.Seq
		switch body := event.Body.(type) {
		case journal.Message:
			s.runs = newRuns()
		case journal.Reply:
			if !body.Staged && !body.Interrupted {
				s.runs.begin(body)
			}
		case journal.Result:
			if step := stepOf(session, event.Call); isModels(step) {
				s.observe(step, session.Digest)
			}
		}
	}
}

func (r *runs) begin(reply journal.Reply) {
	r.reply, r.loop.stale = reply, nil
	r.malformed.begin(reply)
	if r.babbled++; !reply.Babbled {
		r.babbled = 0
	}
	if len(reply.Calls) > 0 || reply.Garbled != "" || reply.Babbled {
		r.stall.rounds++
	}
}

func (s *Set) observe(step journal.Step, compactedUpTo int) {
	seen := sightingOf(step)
	s.runs.sentBack = false
	seen.changed = s.versions.add(step)
	s.runs.loop.add(seen, s.config.Repeat)
	s.runs.failures.add(seen, s.runs.stall.isNew(seen))
	s.runs.stall.add(seen)
	s.runs.stall.regain(seen, s.read, compactedUpTo)
	s.runs.malformed.add(seen)
}

func stepOf(session journal.Session, call string) journal.Step {
	for _, step := range slices.Backward(session.Steps) {
		if step.ID == call {
			return step
		}
	}
	return journal.Step{}
}

// isModels reports whether the model made the call, and it came to something.
func isModels(step journal.Step) bool {
	return !step.Staged && step.Result != nil && step.Result.Outcome != journal.Skipped
}

// firstTime reports whether this is the first time that a thing has come up in the task.
func (s *Set) firstTime(thing string) bool {
	first := !s.raised[thing]
	s.raised[thing] = true
	return first
}

// pattern is a regular expression that ignores case, and is compiled when first used.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?i)" + expression) })
}
