package agent

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"agent/reins/engine/internal/changes"
	"agent/reins/engine/internal/check"
	"agent/reins/engine/internal/eventlog"
	"agent/reins/engine/internal/lists"
	"agent/reins/store/journal"
	"agent/reins/tools/secret"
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
		s.Log.Record(journal.Hint{About: journal.AboutChecks, Text: "The task is done only when:" + demands})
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

// runChecks runs the user's checks and the syntax check. Commands get snapshots around them, as a call does.
func (s *state) runChecks(ctx context.Context, answer string) (checks []journal.Check, err error) {
	s.Files.Settle(ctx)
	var watch changes.Watch
	if required := s.Log.State().Required; len(required.Commands)+len(required.Outputs) > 0 {
		if err := s.Log.Commit(); err != nil {
			return nil, err
		}
		if watch, err = s.Files.WatchAll(ctx, ""); err != nil {
			return nil, err
		}
		defer watch.Abandon(ctx)
	}
	var copies check.Copies
	if s.Config.Guards.Syntax {
		copies = s.Files.Workspace()
	}
	session := s.Log.State()
	session.Required = journal.MapText(session.Required, s.Log.Mask.Restore).(journal.Required) // they are the user's own
	if secret.Placeholders(strings.Join(slices.Concat(session.Required.Commands, session.Required.Outputs), "\n")) != nil {
		return nil, eventlog.Pause(journal.Unproven, "a check has a secret in it, which was not saved; give it again with --check or /check, and go on")
	}
	checks, failures := check.Run(ctx, session, answer, s.env(), copies)
	for i, c := range checks {
		if s.isGuided() && failedCommand(c) {
			checks[i].Detail = check.Excerpt(s.Log.Mask.Hide(c.Detail), session.Task.Workspace)
		}
	}
	if len(session.Required.Commands) > 0 {
		s.progress.note(session, failures)
	}
	found, err := watch.End(ctx, nil)
	if found.PutBack != "" {
		s.Log.Record(journal.Hint{Text: found.PutBack})
	}
	return checks, err
}
