package guard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"agent/reins/store/journal"
	"agent/reins/tools/skill"
)

const earlyStopKey = "early_stop"

// Answer judges a reply that has no calls, by all but its words. With a Hint, the model is asked again.
func (s *Set) Answer(session journal.Session, reply journal.Reply) Verdict {
	verdict := noAnswer(reply)
	switch {
	case s.config.EarlyStop <= 0:
		return Verdict{}
	case s.earlyHints >= s.config.EarlyStop:
		verdict.Hint, verdict.Pause = "", verdict.Guard != ""
		return verdict
	case verdict.Guard == "":
		verdict = s.loadedAndLeft(session)
	}
	if verdict.Guard != "" {
		s.earlyHints++
	}
	return verdict
}

func tooSoon(note, hint string) Verdict { return Verdict{Guard: earlyStopKey, Note: note, Hint: hint} }

func noAnswer(reply journal.Reply) Verdict {
	switch {
	case reply.CutOff:
		return tooSoon("the reply was cut off by the output limit or the context window",
			"Your reply was too long, and was cut off. Make your next tool call, or give the whole answer in fewer words.")
	case strings.TrimSpace(reply.Text) == "":
		return tooSoon("the model's reply was empty", "Your reply was empty. Make your next tool call, or give your answer.")
	}
	return Verdict{}
}

// Unchanged judges an answer to a request that wants files changed. The model is sent back for as long as it tries anything
// new. If it stands by its answer, the task pauses: that answer may be a reason, or a fair question.
func (s *Set) Unchanged(session journal.Session) Verdict {
	if s.config.EarlyStop <= 0 || !session.Request.Surely(journal.ChangeFiles) || mayHaveChanged(session.Work) {
		return Verdict{}
	}
	const note = "a change was wanted, and no file has changed"
	s.follow(session)
	if s.earlyHints >= s.config.EarlyStop || s.runs.sentBack {
		return Verdict{Guard: earlyStopKey, Note: note, Pause: true, Reason: journal.Unchanged}
	}
	s.earlyHints, s.runs.sentBack = s.earlyHints+1, true
	return tooSoon(note, "No file has changed: text in a reply is not saved. If the request needs a change, make it now with your tools. "+
		"If it needs none, or you cannot go on, give your answer again.")
}

// mayHaveChanged is false only if the task has surely left everything as it was.
func mayHaveChanged(work journal.Work) bool {
	return slices.ContainsFunc(journal.Net(work.Changes), func(net journal.NetChange) bool { return net.IsWork() }) ||
		slices.ContainsFunc(work.Steps, func(step journal.Step) bool { return step.Result != nil && actedOutOfSight(step) })
}

// loadedAndLeft sees a model that has got a skill's script or a tool ready and then answered, as if loading were doing.
func (s *Set) loadedAndLeft(session journal.Session) Verdict {
	onlyLoads := func(step journal.Step) bool { return step.Name == skill.LoadSkill || step.Name == skill.LoadTool }
	if slices.ContainsFunc(session.Steps, func(step journal.Step) bool { return isModels(step) && !onlyLoads(step) }) {
		return Verdict{}
	}
	for _, step := range slices.Backward(session.Steps) {
		if !onlyLoads(step) || step.Result == nil || step.Result.Outcome != journal.OK {
			continue
		}
		name := step.Subject
		if step.Name == skill.LoadSkill {
			name = firstScript(session, step.Subject)
		}
		if name != "" && s.firstTime("loaded") {
			return tooSoon(fmt.Sprintf("the model loaded %s and did not use it", step.Subject),
				fmt.Sprintf("You loaded %s, but that does none of the work. If the task needs it, call %s now.", step.Subject, name))
		}
	}
	return Verdict{}
}

// firstScript is empty for a skill that is only advice, and so needs no call.
func firstScript(session journal.Session, name string) (script string) {
	for _, loaded := range session.Skills {
		if loaded.Skill == name {
			script = cmp.Or(loaded.Scripts...)
		}
	}
	return script
}
