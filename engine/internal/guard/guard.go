// Package guard watches a task for the ways in which a model goes wrong, and says when to hint and when to pause.
//
// A guard only reads the journal and returns a Verdict, which the engine acts on. It decides on facts such as calls,
// results and changed files, never on what the user's or the model's words mean: what a request wants comes from the form
// (journal.Form), which the model fills in under a schema.
//
// Each guard has a file, named after its config key. (The checks of a finished task are in package check.) To add one:
//
//  1. Write a file like breaker.go: a type that holds the guard's state, and a judge method that returns a Verdict.
//  2. Put that state in recent, if a user's message should reset it, or else in Set. Feed it from Set.addReply or Set.addResult.
//  3. Call judge from the Set method for its moment: BeforeCall, BeforeWrite, AfterRound or Answer. The engine already calls these.
//  4. Give it a field in Config, a default in DefaultGuards (engine/config.go), a row in ui/internal/config/keys.go,
//     and a line in config.example.toml and in docs/guards.md.
package guard

import (
	"cmp"
	"slices"

	"agent/reins/store/journal"
	"agent/reins/tools"
)

// Config says when each guard acts. Zero, false or "off" turns one off.
type Config struct {
	Repeat       int    // the nth identical call is not run, and gets a hint
	RepeatPause  int    // the nth pauses the task
	Stall        int    // rounds without progress before a hint
	StallPause   int    // and before a pause
	Breaker      int    // failed calls in a row before a pause
	Corrections  int    // failed corrections of a malformed call before a pause; the last is tried under a schema
	Babble       bool   // end a reply that repeats itself
	EarlyStop    int    // hints to a model whose answer is empty, or leaves out a wanted change; at 0 no form is asked for that
	Damage       string // on, off, or auto: on in guided mode
	Completion   int    // times that failed checks go back to the model before the task fails; at 0 the first failure ends it
	Syntax       bool   // changed files must parse
	ProjectCheck bool   // in guided mode, a change with no check is judged by the project's own tests
	Review       bool   // a guided model is shown what it has changed, once, after a deletion or several steps
	Steps        bool   // a guided model gets a request of several steps one step at a time
	Judge        bool   // a model reads the goal and the evidence
}

// Verdict is a guard's decision. The zero value lets the task go on.
type Verdict struct {
	Guard  string // its config key
	Note   string // one line for the user; lower case, to follow "Paused: "
	Hint   string // for the model
	Pause  bool
	Reason journal.Reason // of a pause, if it is not journal.Guarded
}

// Set is the guards of one task, from one start or resume. It is for one goroutine.
// It reads each event once, so the work for a call or a round does not grow with the task.
type Set struct {
	config Config
	read   int // the Seq of the last event taken in

	versions  fileVersions
	earlyStop earlyStop
	damage    damage
	recent    recent
}

// recent is the state that a message from the user resets.
type recent struct {
	repeat      repeat
	stall       stall
	breaker     breaker
	corrections corrections
	babble      babble
	sentBack    bool // the model was sent back for changing nothing, and has made no call since
}

func newRecent() recent { return recent{repeat: newRepeat(), stall: newStall()} }

// New makes the guards for the session's latest task, which has started.
// What it has done so far is remembered, but counts towards no loop, stall or run of failures.
func New(config Config, session journal.Session) *Set {
	s := &Set{config: config, versions: fileVersions{}, damage: newDamage(), recent: newRecent()}
	if n := len(session.Conversation); n > 0 {
		s.read = session.Conversation[n-1].Seq
	}
	for _, step := range session.Steps {
		if isModelCall(step) {
			s.versions.add(step)
		}
	}
	return s
}

// Constrain reports whether the next reply should be held to a schema, as the last correction of malformed calls.
func (s *Set) Constrain(session journal.Session) bool {
	s.catchUp(session)
	return s.config.Corrections > 0 && s.recent.corrections.rounds >= s.config.Corrections
}

// RepeatedTools returns the tools that repeated themselves in the last round. The next reply's schema leaves them out.
func (s *Set) RepeatedTools(session journal.Session) []string {
	s.catchUp(session)
	if s.config.Repeat <= 0 {
		return nil
	}
	return slices.Clone(s.recent.repeat.stale)
}

// UnneededTools names the tools that the next reply's schema leaves out, because the request wants no file changed.
func (s *Set) UnneededTools(session journal.Session) []string { return needlessTools(session) }

// Babbling returns a detector for one streamed reply, or nil if the guard is off.
// It is called with all the text and reasoning so far, and reports whether either ends in repetition.
func (s *Set) Babbling() func(text, reasoning string) bool {
	if !s.config.Babble {
		return nil
	}
	var inText, inReasoning detector
	return func(text, reasoning string) bool { return inText.babbles(text) || inReasoning.babbles(reasoning) }
}

// BeforeCall judges a call before it is prepared. If there is a Hint, the call is not run, and the hint is its result.
func (s *Set) BeforeCall(session journal.Session, call journal.Call) (verdict Verdict) {
	s.catchUp(session)
	if s.config.Repeat > 0 && !stepOf(session, call.ID).Staged {
		verdict = s.recent.repeat.judge(s.config, call)
	}
	return verdict
}

// BeforeWrite judges a file tool's prepared change. If there is a Hint, that is the call's result, unless the user lets it through.
// It cannot pause the task. It calls request, which may cost a model request, only if the form matters.
func (s *Set) BeforeWrite(session journal.Session, call journal.Call, change *tools.Change, request func() journal.Request) (verdict Verdict) {
	if change != nil && guardsDamage(s.config, session) {
		verdict = cmp.Or(s.damage.judgeLoss(session, call, *change, request), s.damage.judgeCopy(session, call, *change))
	}
	return verdict
}

// Breakage is like BeforeWrite, for a change after which the file would not parse. It calls syntaxError only if that matters.
func (s *Set) Breakage(session journal.Session, change *tools.Change, syntaxError func() string) Verdict {
	if change == nil || !s.config.Syntax || !guardsDamage(s.config, session) {
		return Verdict{}
	}
	return s.damage.judgeSyntax(session, *change, syntaxError)
}

// AfterRound judges a round that did not end in an answer. A pause comes before any hint.
func (s *Set) AfterRound(session journal.Session) Verdict {
	s.catchUp(session)
	r := &s.recent
	verdicts := []Verdict{
		r.corrections.judge(s.config, session.Task.Mode),
		r.babble.judge(),
		r.breaker.judge(s.config, r.corrections),
		r.stall.judge(s.config),
	}
	if i := slices.IndexFunc(verdicts, func(v Verdict) bool { return v.Pause }); i >= 0 {
		return verdicts[i]
	}
	verdict := cmp.Or(verdicts...)
	if verdict.Guard == stallKey {
		r.stall.hinted = true
	}
	return verdict
}

// Answer judges a reply that has no calls. If there is a Hint, the model is asked again.
func (s *Set) Answer(session journal.Session, reply journal.Reply) Verdict {
	return s.earlyStop.judge(s.config, session, reply)
}

// Unchanged judges an answer to a request that wants files changed, when none has been.
func (s *Set) Unchanged(session journal.Session) Verdict {
	if s.config.EarlyStop <= 0 || !session.Request.Surely(journal.ChangeFiles) || mayHaveChanged(session.Work) {
		return Verdict{}
	}
	s.catchUp(session)
	verdict := s.earlyStop.judgeUnchanged(s.config, s.recent.sentBack)
	s.recent.sentBack = s.recent.sentBack || !verdict.Pause
	return verdict
}

// catchUp takes in the events since it was last called.
func (s *Set) catchUp(session journal.Session) {
	first := len(session.Conversation)
	for first > 0 && session.Conversation[first-1].Seq > s.read {
		first--
	}
	for _, event := range session.Conversation[first:] {
		s.read = event.Seq
		switch body := event.Body.(type) {
		case journal.Message:
			s.recent = newRecent()
		case journal.Reply:
			if !body.Staged && !body.Interrupted {
				s.addReply(body)
			}
		case journal.Result:
			if step := stepOf(session, event.Call); isModelCall(step) {
				s.addResult(step, session.Digest)
			}
		}
	}
}

func (s *Set) addReply(reply journal.Reply) {
	r := &s.recent
	r.repeat.stale = nil
	r.corrections.addReply(reply)
	r.babble.addReply(reply)
	r.stall.addReply(reply)
}

func (s *Set) addResult(step journal.Step, compactedUpTo int) {
	result := toolResultOf(step)
	result.changed = s.versions.add(step)
	r := &s.recent
	r.sentBack = false
	r.repeat.add(result, s.config.Repeat)
	r.breaker.add(result, r.stall.isNew(result))
	r.stall.add(result)
	r.stall.addRefetch(result, s.read, compactedUpTo)
	r.corrections.add(result)
}
