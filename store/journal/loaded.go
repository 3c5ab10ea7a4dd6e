package journal

import "slices"

// Loaded puts a skill, or tools that were offered only by name, in the model's hands for the rest of the session.
type Loaded struct {
	Skill   string   `json:"skill,omitempty"`
	Version string   `json:"version,omitempty"`
	Hash    string   `json:"hash,omitempty"`    // of all of the skill's files
	Folder  string   `json:"folder,omitempty"`  // which the model may read
	Files   []string `json:"files,omitempty"`   // some of those in it
	Text    string   `json:"text,omitempty"`    // its instructions as sent; empty if the model still has them
	Scripts []string `json:"scripts,omitempty"` // its tools, in the order that its instructions name them
	Tools   []string `json:"tools,omitempty"`   // others that are now offered whole
	Checks  Required `json:"checks,omitzero"`   // of this task
}

// Skill is one that a session has loaded.
type Skill struct {
	Loaded        // as it last was, with the latest Text
	Task   string // that last loaded it
	Seq    int    // of the Hint in Conversation that holds its Text, unless that has been compacted
}

// load makes new slices, since a watcher may still be reading the old ones.
func (s *Session) load(event Event, body Loaded) {
	s.LoadedTools = append(slices.DeleteFunc(slices.Clone(s.LoadedTools), func(name string) bool { return slices.Contains(body.Tools, name) }), body.Tools...)
	if body.Skill == "" {
		return
	}
	skill, others := Skill{body, event.Task, event.Seq}, []Skill{}
	for _, earlier := range s.Skills {
		if earlier.Skill != body.Skill {
			others = append(others, earlier)
		} else if body.Text == "" {
			skill.Text, skill.Seq = earlier.Text, earlier.Seq
		}
	}
	s.Skills = slices.Concat(others, []Skill{skill})
	if body.Text != "" {
		event.Body = Hint{Text: body.Text}
		s.Conversation = append(s.Conversation, event)
	}
}

// TaskSkills returns the skills that the latest task has loaded.
func (s *Session) TaskSkills() []Skill {
	return slices.DeleteFunc(slices.Clone(s.Skills), func(skill Skill) bool { return skill.Task != s.Task.Task })
}
