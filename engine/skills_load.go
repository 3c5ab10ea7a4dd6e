package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"agent/reins/engine/internal/tokens"
	"agent/reins/engine/internal/window"
	"agent/reins/store/journal"
	"agent/reins/tools"
	"agent/reins/tools/skill"
)

const (
	mostSkillFiles = 60 // that a guided model can choose from
	mostNamedFiles = 10 // that are named with the instructions
	mostSkillWords = 200
	leastOfSkill   = 150 // tokens, however crowded the window
)

func (t *task) prepareSkill(name string) (tools.Action, error) {
	s, found := t.config.skill(name)
	words, byUser := invoked(t.log.session(), name)
	if !found || s.UserOnly && !byUser {
		return tools.Action{}, skillMenu(t.config.skills()).lacks("skill", name)
	}
	needed, err := t.needsOf(s)
	if err != nil {
		return tools.Action{}, err
	}
	return tools.Action{Effect: tools.Read, Subject: s.Name, Run: func(context.Context) tools.Result {
		contents, err := s.Contents()
		if err != nil {
			return tools.Result{Output: fmt.Sprintf("Not loaded: %v.", err), Note: "not loaded", Failed: true}
		}
		return t.loadSkill(s, contents, needed, tokens.Head(words, mostSkillWords))
	}}, nil
}

// needsOf returns the tools that a skill names, which are then offered whole.
func (t *task) needsOf(s skill.Skill) (needed []string, err error) {
	available := t.session.engine.tools.With(t.session.engine.pluginTools(t.log.task().Workspace)).With(t.config.scriptsOf(s)).Tools()
	for _, pattern := range s.Needs {
		before := len(needed)
		for _, tool := range available {
			if tools.Matches(pattern, tool.Name) {
				needed = append(needed, tool.Name)
			}
		}
		if len(needed) == before {
			return nil, fmt.Errorf("Not loaded: the skill %s needs the tool %s, which is not available. "+
				"Tell the user: it may be off in tools.enabled, or its plugin may not be running.", s.Name, pattern)
		}
	}
	return needed, nil
}

// loadSkill journals the instructions beside the call's result, which is capped and which compaction shortens.
func (t *task) loadSkill(s skill.Skill, contents skill.Contents, needed []string, words string) tools.Result {
	loaded := journal.Loaded{
		Skill: s.Name, Version: s.Version, Hash: contents.Hash, Folder: s.Folder, Tools: needed,
		Files: contents.Files[:min(len(contents.Files), mostSkillFiles)], Checks: journal.Required{Files: s.Checks.Files},
	}
	note, caveat := strings.TrimSpace(s.Version+" loaded"), ""
	if err := s.Verify(); err != nil {
		note, caveat = "loaded, but not trusted", fmt.Sprintf("\nIts tools are off: %v.", err)
	} else {
		loaded.Scripts = s.ScriptsInOrder()
		for _, command := range s.Checks.Commands {
			loaded.Checks.Commands = append(loaded.Checks.Commands, s.Command(command))
		}
		for _, command := range s.Checks.Outputs {
			loaded.Checks.Outputs = append(loaded.Checks.Outputs, s.Command(command))
		}
	}
	output := fmt.Sprintf("Loaded. Follow the instructions of %s, above.", s.Name)
	if text := t.log.mask.Hide(s.Text(words)); !t.stillHas(loaded, text) {
		loaded.Text = fmt.Sprintf("Instructions of the skill %s:\n\n%s%s", s.Name, t.fitSkill(s, text), skillFiles(loaded, text))
		output = "Loaded. Follow these instructions, one step at a time."
	}
	t.log.record(loaded)
	t.equip()
	return tools.Result{Output: output + caveat, Note: note}
}

// stillHas reports whether the model has these very instructions, and has had them lately.
func (t *task) stillHas(loaded journal.Loaded, text string) bool {
	session := t.log.session()
	return slices.ContainsFunc(session.Skills, func(earlier journal.Skill) bool {
		inWindow := slices.ContainsFunc(session.Conversation, func(event journal.Event) bool { return event.Seq == earlier.Seq && event.Seq != session.Digest })
		return earlier.Hash == loaded.Hash && inWindow && (earlier.Task == session.Task.Task || strings.Contains(earlier.Text, text))
	})
}

// fitSkill leaves the task at least half of the room that it has: the instructions are never compacted while it lasts.
func (t *task) fitSkill(s skill.Skill, text string) string {
	session := t.log.session()
	session.Prefix.Window = windowOf(session.Prefix)
	limit := max((t.session.room(session).Most()-window.Pinned(session))/2, leastOfSkill)
	size := tokens.Count(text)
	if size <= limit {
		return text
	}
	t.log.record(journal.Notice{Text: fmt.Sprintf("The skill %s is about %d tokens, and only the first %d fit the window. The model can read the rest.", s.Name, size, limit)})
	head := tokens.Head(text, limit)
	if end := strings.LastIndexByte(head, '\n'); end > len(head)/2 {
		head = head[:end]
	}
	return fmt.Sprintf("%s\n[For the rest, read %s with offset %d.]", head, s.File(), s.FirstLine+strings.Count(head, "\n"))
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
