package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"agent/reins/store/journal"
	"agent/reins/tools"
	"agent/reins/tools/skill"
)

const skillLead = "Load the instructions for a kind of task. If one of these fits what the user asks, call this first:"

// Skills lists those that a message can start with, as /name.
func (s *Session) Skills() []skill.Skill {
	return slices.Clone(s.engine.config.skills())
}

func (c *Config) skills() []skill.Skill {
	if !c.enables(skill.LoadSkill) {
		return nil
	}
	return c.Skills
}

func (c *Config) skill(name string) (skill.Skill, bool) {
	all := c.skills()
	if i := slices.IndexFunc(all, func(s skill.Skill) bool { return s.Name == name }); i >= 0 {
		return all[i], true
	}
	return skill.Skill{}, false
}

func (c *Config) scriptsOf(s skill.Skill) (scripts []tools.Tool) {
	if s.NeedsTrust() {
		return nil
	}
	for _, script := range s.Scripts {
		scripts = append(scripts, s.Tool(script, c.effectOf(script.Name)))
	}
	return scripts
}

// loadedScripts keeps the config's order, so that loading a skill again changes nothing.
func (s *Session) loadedScripts() (scripts []tools.Tool) {
	loaded := s.log.session().Skills
	for _, one := range s.engine.config.skills() {
		if slices.ContainsFunc(loaded, func(l journal.Skill) bool { return l.Skill == one.Name }) {
			scripts = append(scripts, s.engine.config.scriptsOf(one)...)
		}
	}
	return scripts
}

func skillMenu(skills []skill.Skill) (m menu) {
	for _, s := range skills {
		if !s.UserOnly {
			m = append(m, menuItem{s.Name, s.Description})
		}
	}
	return m
}

func offerSkills(skills []skill.Skill, prefix journal.Prefix) []journal.Tool {
	if m := skillMenu(skills); len(m) > 0 {
		return []journal.Tool{m.tool(skill.LoadSkill, skillLead, prefix)}
	}
	return nil
}

// invocation splits a message of the form "/name words".
func invocation(message string) (name, words string) {
	name, slashed := strings.CutPrefix(strings.TrimSpace(message), "/")
	if !slashed {
		return "", ""
	}
	if end := strings.IndexFunc(name, unicode.IsSpace); end >= 0 {
		return name[:end], strings.TrimSpace(name[end:])
	}
	return name, ""
}

// invoked returns the words with which the user has last named a skill in this task.
func invoked(session journal.Session, name string) (words string, found bool) {
	for _, message := range slices.Backward(session.Messages) {
		if named, words := invocation(message); named == name {
			return words, true
		}
	}
	return "", false
}

// loadInvoked makes the call for each skill that the user has named, unless the task has made it.
func (t *task) loadInvoked(ctx context.Context) error {
	for _, message := range t.log.session().Messages {
		name, _ := invocation(message)
		if _, found := t.config.skill(name); !found {
			continue
		}
		encoded, _ := json.Marshal(name) // a string always encodes
		call := journal.Call{ID: newCallID(), Name: skill.LoadSkill, Arguments: `{"name": ` + string(encoded) + `}`}
		if slices.ContainsFunc(t.log.session().Steps, func(step journal.Step) bool {
			return step.Staged && step.Name == call.Name && step.Arguments == call.Arguments && step.Result != nil && step.Result.Outcome != journal.Skipped
		}) {
			continue
		}
		t.log.record(journal.Reply{Staged: true, Calls: []journal.Call{call}})
		if err := t.gate(ctx, call, false); err != nil {
			return err
		}
	}
	return nil
}

// withSkillChecks adds those of the skills that the task has loaded.
func withSkillChecks(required journal.Required, session journal.Session) journal.Required {
	for _, loaded := range session.TaskSkills() {
		required.Commands = distinct(slices.Concat(required.Commands, loaded.Checks.Commands))
		required.Outputs = distinct(slices.Concat(required.Outputs, loaded.Checks.Outputs))
		required.Files = distinct(slices.Concat(required.Files, loaded.Checks.Files))
	}
	return required
}

// vouchForChecks stops a task whose checks would run what the user has not trusted.
// It goes by every load, since a check outlasts a later load of the skill without it.
func (t *task) vouchForChecks() error {
	required := t.log.session().Required
	due := slices.Concat(required.Commands, required.Outputs)
	if len(due) == 0 {
		return nil
	}
	for _, event := range t.log.past() {
		loaded, is := event.Body.(journal.Loaded)
		if !is || !slices.ContainsFunc(slices.Concat(loaded.Checks.Commands, loaded.Checks.Outputs), func(c string) bool { return slices.Contains(due, c) }) {
			continue
		}
		s, found := t.config.skill(loaded.Skill)
		err := s.Verify()
		if !found || s.Folder != loaded.Folder || s.FromWorkspace && !s.Runs() {
			err = fmt.Errorf("the skill %s is no longer there as it was", loaded.Skill)
		}
		if err != nil {
			return &ending{journal.Failed, journal.Unproven, "the task cannot be checked: " + err.Error()}
		}
	}
	return nil
}
