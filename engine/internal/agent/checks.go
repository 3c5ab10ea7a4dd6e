package agent

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"agent/reins/engine/internal/lists"
	"agent/reins/store/journal"
)

// updateChecks journals what the user requires, if that has changed, and tells the model.
// A resumed task keeps its own checks beside the config's, until the user sets them outright.
func (s *state) updateChecks() {
	old, now := s.Log.State().Required, journal.MapText(s.Settings.Checks(), s.Log.Mask.HideMessage).(journal.Required)
	if s.Settings.checks.Load() == nil {
		now = journal.Required{
			Commands: lists.Distinct(slices.Concat(old.Commands, now.Commands)),
			Outputs:  lists.Distinct(slices.Concat(old.Outputs, now.Outputs)),
			Files:    lists.Distinct(slices.Concat(old.Files, now.Files)),
			Schema:   now.Schema,
		}
		if now.Schema == nil {
			now.Schema = old.Schema
		}
	}
	if now = withSkillChecks(now, s.Log.State()); reflect.DeepEqual(old, now) {
		return
	}
	s.Log.Record(now)
	if demands := describeChecks(now); demands != "" {
		s.Log.Record(journal.Hint{Text: "The task is done only when:" + demands})
	}
}

// withSkillChecks adds those of the skills that the task has loaded.
func withSkillChecks(required journal.Required, session journal.Session) journal.Required {
	for _, loaded := range session.TaskSkills() {
		required.Commands = lists.Distinct(slices.Concat(required.Commands, loaded.Checks.Commands))
		required.Outputs = lists.Distinct(slices.Concat(required.Outputs, loaded.Checks.Outputs))
		required.Files = lists.Distinct(slices.Concat(required.Files, loaded.Checks.Files))
	}
	return required
}

func describeChecks(required journal.Required) string {
	var text strings.Builder
	for _, command := range required.Commands {
		fmt.Fprintf(&text, "\n- this command succeeds: %s", command)
	}
	for _, command := range required.Outputs {
		fmt.Fprintf(&text, "\n- this command prints something: %s", command)
	}
	for _, file := range required.Files {
		fmt.Fprintf(&text, "\n- this file exists and is not empty: %s", file)
	}
	if required.Schema != nil {
		fmt.Fprintf(&text, "\n- your final answer is nothing but JSON that fits this schema: %s", required.Schema)
	}
	return text.String()
}
