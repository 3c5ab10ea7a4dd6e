package toolset

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"agent/reins/engine/internal/eventlog"
	"agent/reins/engine/internal/prompt/window"
	"agent/reins/engine/internal/tokens"
	"agent/reins/store/journal"
	"agent/reins/tools"
	"agent/reins/tools/skill"
)

const skillLead = "Load the instructions for a kind of task. If one of these fits what the user asks, call this first:"

const (
	mostSkillFiles = 60 // that a guided model can choose from
	mostNamedFiles = 10 // that are named with the instructions
	mostSkillWords = 200
	leastOfSkill   = 150 // tokens, however crowded the window
)

func skillMenu(skills []skill.Skill) (m menu) {
	for _, one := range skills {
		if !one.UserOnly {
			m = append(m, menuItem{one.Name, one.Description})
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

// loadedScripts keeps the config's order, so that loading a skill again changes nothing.
func (s *Set) loadedScripts() (scripts []tools.Tool) {
	loaded := s.log.State().Skills
	for _, one := range s.catalog.Skills() {
		if slices.ContainsFunc(loaded, func(l journal.Skill) bool { return l.Skill == one.Name }) {
			scripts = append(scripts, s.catalog.scriptsOf(one)...)
		}
	}
	return scripts
}

// OpenSkillFolders lets the model read the files of the skills that it has loaded.
func (s *Set) OpenSkillFolders() {
	var folders []tools.Folder
	for _, loaded := range s.log.State().Skills {
		if one, found := s.catalog.skill(loaded.Skill); found {
			folders = append(folders, tools.Folder{Path: one.Folder, Files: loaded.Files})
		}
	}
	s.State.SetFolders(folders)
}

// InvokedSkills returns the skills that the task's messages start with, as /name.
func (s *Set) InvokedSkills() (names []string) {
	for _, message := range s.log.State().Messages {
		name, _ := invocation(message)
		if _, found := s.catalog.skill(name); found {
			names = append(names, name)
		}
	}
	return names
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

func (s *Set) prepareSkill(name string) (tools.Action, error) {
	one, found := s.catalog.skill(name)
	words, byUser := invoked(s.log.State(), name)
	if !found || one.UserOnly && !byUser {
		return tools.Action{}, skillMenu(s.catalog.Skills()).notFound("skill", name)
	}
	needed, err := s.needsOf(one)
	if err != nil {
		return tools.Action{}, err
	}
	return tools.Action{Effect: tools.Read, Subject: one.Name, Run: func(context.Context) tools.Result {
		contents, err := one.Contents()
		if err != nil {
			return tools.Result{Output: fmt.Sprintf("Not loaded: %v.", err), Note: "not loaded", Failed: true}
		}
		return s.loadSkill(one, contents, needed, tokens.Head(words, mostSkillWords))
	}}, nil
}

// needsOf returns the tools that a skill names, which are then offered whole.
func (s *Set) needsOf(one skill.Skill) (needed []string, err error) {
	available := s.catalog.builtin.With(s.plugins().tools()).With(s.catalog.scriptsOf(one)).Tools()
	for _, pattern := range one.Needs {
		before := len(needed)
		for _, tool := range available {
			if tools.Matches(pattern, tool.Name) {
				needed = append(needed, tool.Name)
			}
		}
		if len(needed) == before {
			return nil, fmt.Errorf("Not loaded: the skill %s needs the tool %s, which is not available. "+
				"Tell the user: it may be off in tools.enabled, or its plugin may not be running.", one.Name, pattern)
		}
	}
	return needed, nil
}

// loadSkill journals the instructions beside the call's result, which is capped and which compaction shortens.
func (s *Set) loadSkill(one skill.Skill, contents skill.Contents, needed []string, words string) tools.Result {
	loaded := journal.Loaded{
		Skill: one.Name, Version: one.Version, Hash: contents.Hash, Folder: one.Folder, Tools: needed,
		Files: contents.Files[:min(len(contents.Files), mostSkillFiles)], Checks: journal.Required{Files: one.Checks.Files},
	}
	note, caveat := strings.TrimSpace(one.Version+" loaded"), ""
	if err := one.Verify(); err != nil {
		note, caveat = "loaded, but not trusted", fmt.Sprintf("\nIts tools are off: %v.", err)
	} else {
		loaded.Scripts = one.ScriptsInOrder()
		for _, command := range one.Checks.Commands {
			loaded.Checks.Commands = append(loaded.Checks.Commands, one.Command(command))
		}
		for _, command := range one.Checks.Outputs {
			loaded.Checks.Outputs = append(loaded.Checks.Outputs, one.Command(command))
		}
	}
	output := fmt.Sprintf("Loaded. Follow the instructions of %s, above.", one.Name)
	if text := s.log.Mask.Hide(one.Text(words)); !s.stillHas(loaded, text) {
		loaded.Text = fmt.Sprintf("Instructions of the skill %s:\n\n%s%s", one.Name, s.fitSkill(one, text), skillFiles(loaded, text))
		output = "Loaded. Follow these instructions, one step at a time."
	}
	s.log.Record(loaded)
	s.loaded = true
	return tools.Result{Output: output + caveat, Note: note}
}

// stillHas reports whether the model has these very instructions, and has had them lately.
func (s *Set) stillHas(loaded journal.Loaded, text string) bool {
	session := s.log.State()
	return slices.ContainsFunc(session.Skills, func(earlier journal.Skill) bool {
		inWindow := slices.ContainsFunc(session.Conversation, func(event journal.Event) bool { return event.Seq == earlier.Seq && event.Seq != session.Digest })
		return earlier.Hash == loaded.Hash && inWindow && (earlier.Task == session.Task.Task || strings.Contains(earlier.Text, text))
	})
}

// fitSkill leaves the task at least half of the room that it has: the instructions are never compacted while it lasts.
func (s *Set) fitSkill(one skill.Skill, text string) string {
	session := s.log.State()
	session.Prefix.Window = windowOf(session.Prefix)
	limit := max((s.router.Room(session.Prefix.Window).Most()-window.Pinned(session))/2, leastOfSkill)
	size := tokens.Count(text)
	if size <= limit {
		return text
	}
	s.log.Notice(fmt.Sprintf("The skill %s is about %d tokens, and only the first %d fit the window. The model can read the rest.", one.Name, size, limit))
	head := tokens.Head(text, limit)
	if end := strings.LastIndexByte(head, '\n'); end > len(head)/2 {
		head = head[:end]
	}
	return fmt.Sprintf("%s\n[For the rest, read %s with offset %d.]", head, one.File(), one.FirstLine+strings.Count(head, "\n"))
}

// skillFiles says where the skill's own files are, if it has any, and names a few that its text does not.
func skillFiles(loaded journal.Loaded, text string) string {
	if len(loaded.Files) == 0 {
		return ""
	}
	about := "\n\nThe skill's own files are in " + loaded.Folder
	if others := slices.DeleteFunc(slices.Clone(loaded.Files), func(name string) bool { return strings.Contains(text, name) }); len(others) > 0 {
		about += ", among them: " + strings.Join(others[:min(len(others), mostNamedFiles)], ", ")
	}
	return about
}

// CheckTrust stops a task whose checks would run what the user has not trusted.
// It goes by every load, since a check outlasts a later load of the skill without it.
func (s *Set) CheckTrust() error {
	required := s.log.State().Required
	due := slices.Concat(required.Commands, required.Outputs)
	if len(due) == 0 || len(s.log.State().Skills) == 0 {
		return nil
	}
	events, _, err := s.log.Whole()
	if err != nil {
		return eventlog.Pause(journal.StoreFault, err.Error())
	}
	for _, event := range events {
		loaded, is := event.Body.(journal.Loaded)
		if !is || !slices.ContainsFunc(slices.Concat(loaded.Checks.Commands, loaded.Checks.Outputs), func(c string) bool { return slices.Contains(due, c) }) {
			continue
		}
		one, found := s.catalog.skill(loaded.Skill)
		err := one.Verify()
		if !found || one.Folder != loaded.Folder || one.FromWorkspace && !one.Runs() {
			err = fmt.Errorf("the skill %s is no longer there as it was", loaded.Skill)
		}
		if err != nil {
			return eventlog.Fail(journal.Unproven, "the task cannot be checked: "+err.Error())
		}
	}
	return nil
}
