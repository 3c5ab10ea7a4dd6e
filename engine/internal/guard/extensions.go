package guard

import (
	"fmt"
	"path"
	"slices"

	"agent/reins/store/journal"
	"agent/reins/tools/skill"
)

// onlyLoads tells the calls that get a skill or a tool ready, and do none of the work.
func onlyLoads(step journal.Step) bool {
	return step.Name == skill.LoadSkill || step.Name == skill.LoadTool
}

// addExtension takes in a skill's script or a plugin's tool.
func (d *deeds) addExtension(step journal.Step) {
	if !hasHiddenEffect(step) && !namingTests().MatchString(step.Name) {
		return
	}
	if namingTests().MatchString(step.Name) || namingTests().MatchString(step.Result.Output) && testsPassed().MatchString(step.Result.Output) {
		step.Intent = &journal.Intent{Action: journal.Action{Subject: step.Name}}
		d.run.add(step)
	}
}

// loadedAndLeft sees a model that has got ready and then answered, as if loading were doing.
// A skill that is only advice needs no call, so this goes by its scripts.
func (s *Set) loadedAndLeft(session journal.Session, answer prose) Verdict {
	if s.deeds.called || slices.ContainsFunc(answer.sentences, isQuestion) {
		return Verdict{}
	}
	for _, step := range slices.Backward(session.Steps) {
		if !onlyLoads(step) || step.Result == nil || step.Result.Outcome != journal.OK {
			continue
		}
		name := step.Subject
		if step.Name == skill.LoadSkill {
			if name = firstScript(session, step.Subject); name == "" {
				continue
			}
		}
		if !s.firstTime("loaded") {
			break
		}
		return tooSoon(fmt.Sprintf("the model loaded %s and did not use it", step.Subject),
			fmt.Sprintf("You loaded %s, but that does none of the work. Call %s now.", step.Subject, name))
	}
	return Verdict{}
}

func firstScript(session journal.Session, name string) string {
	for _, loaded := range session.Skills {
		if loaded.Skill == name && len(loaded.Scripts) > 0 {
			return loaded.Scripts[0]
		}
	}
	return ""
}

// isSkillsProduct reports whether a skill of the task is there to write this file, which it may then replace.
func isSkillsProduct(session journal.Session, name string) bool {
	return slices.ContainsFunc(session.TaskSkills(), func(loaded journal.Skill) bool {
		return slices.ContainsFunc(loaded.Checks.Files, func(file string) bool { return path.Clean(file) == name })
	})
}
