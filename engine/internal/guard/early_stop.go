package guard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"agent/reins/store/journal"
	"agent/reins/tools/skill"
)

// EarlyStopKey names the guard, also in the reminders that the engine gives under it.
const EarlyStopKey = "early_stop"

// earlyStop is the guard that sends back a model that has answered too soon.
type earlyStop struct {
	hints        int  // given in this task
	hintedUnused bool // see judgeUnused, which hints only once
}

func (e *earlyStop) judge(config Config, session journal.Session, reply journal.Reply) Verdict {
	verdict := noAnswer(reply)
	switch {
	case config.EarlyStop <= 0:
		return Verdict{}
	case e.hints >= config.EarlyStop:
		verdict.Hint, verdict.Pause = "", verdict.Guard != ""
		return verdict
	case verdict.Guard == "":
		verdict = e.judgeUnused(session)
	}
	if verdict.Guard != "" {
		e.hints++
	}
	return verdict
}

func earlyStopHint(note, hint string) Verdict {
	return Verdict{Guard: EarlyStopKey, Note: note, Hint: hint}
}

func noAnswer(reply journal.Reply) Verdict {
	switch {
	case reply.CutOff:
		return earlyStopHint("the reply was cut off by the output limit or the context window",
			"Your reply was too long, and was cut off. Make your next tool call, or give the whole answer in fewer words.")
	case strings.TrimSpace(reply.Text) == "":
		return earlyStopHint("the model's reply was empty", "Your reply was empty. Make your next tool call, or give your answer.")
	}
	return Verdict{}
}

// judgeUnchanged sends the model back for as long as it tries anything new. If it stands by its answer,
// the task pauses: that answer may be a reason, or a fair question.
func (e *earlyStop) judgeUnchanged(config Config, standsBy bool) Verdict {
	const note = "a change was wanted, and no file has changed"
	if e.hints >= config.EarlyStop || standsBy {
		return Verdict{Guard: EarlyStopKey, Note: note, Pause: true, Reason: journal.Unchanged}
	}
	e.hints++
	return earlyStopHint(note, "No file has changed: text in a reply is not saved. If the request needs a change, make it now with your tools. "+
		"If it needs none, or you cannot go on, give your answer again.")
}

// mayHaveChanged is false only if the task has surely left everything as it was.
func mayHaveChanged(work journal.Work) bool {
	changes := work.Changes
	for _, step := range work.Steps {
		if step.Staged && step.Round == 0 && step.Name == "shell" { // what a check left before the model began, such as a lock file
			left := map[journal.Change]bool{}
			for _, change := range step.Changes {
				left[change] = true
			}
			changes = slices.DeleteFunc(slices.Clone(changes), func(change journal.Change) bool { return left[change] })
		}
	}
	return slices.ContainsFunc(journal.Net(changes), func(net journal.NetChange) bool { return net.IsWork() }) ||
		slices.ContainsFunc(work.Steps, func(step journal.Step) bool { return step.Result != nil && actedUnseen(step) })
}

// judgeUnused sends back a model that has loaded a skill's script or a tool, and then answered without calling it.
func (e *earlyStop) judgeUnused(session journal.Session) Verdict {
	onlyLoads := func(step journal.Step) bool { return step.Name == skill.LoadSkill || step.Name == skill.LoadTool }
	if slices.ContainsFunc(session.Steps, func(step journal.Step) bool { return isModelCall(step) && !onlyLoads(step) }) {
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
		if name != "" && !e.hintedUnused {
			e.hintedUnused = true
			return earlyStopHint(fmt.Sprintf("the model loaded %s and did not use it", step.Subject),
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
