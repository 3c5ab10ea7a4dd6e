package agent

import (
	"context"
	"slices"

	"agent/reins/engine/internal/guard"
	"agent/reins/store/journal"
)

// This file holds a guided model to a command that has failed. It tends to get a path wrong, give up, and answer.

const (
	failureNote = "the last command failed"
	failureHint = "Your last command failed, so that is not done. If you can, put it right now. If not, give your answer again."
)

// endsInFailure reports whether the model's last try at a wanted change was a command that failed, in a task that has no check.
// It looks back as far as the last message or step. reminded says that the model has been told in that time.
func (s *state) endsInFailure() (fails, reminded bool) {
	session := s.Log.State()
	if !s.isGuided() || s.Config.Guards.EarlyStop <= 0 || session.Request.Wants != journal.ChangeFiles || session.Required.Settles() || session.FoundCheck() != "" {
		return false, false
	}
	calls := map[string]bool{}
	for _, event := range slices.Backward(session.Conversation) {
		hint, _ := event.Body.(journal.Hint)
		if _, isMessage := event.Body.(journal.Message); isMessage || hint.Part > 0 {
			break
		}
		calls[event.Call], reminded = true, reminded || hint.Text == failureHint
	}
	for _, step := range slices.Backward(session.Steps) {
		if calls[step.ID] && guard.TriedToChange(step) {
			return step.Name == "shell" && step.Result.Outcome == journal.Errored, reminded
		}
	}
	return false, reminded
}

// listAfterFailure shows the files of a small workspace as they now are, if such a command has just failed.
func (s *state) listAfterFailure(ctx context.Context) {
	session := s.Log.State()
	if fails, _ := s.endsInFailure(); !fails || !guard.TriedToChange(session.Steps[len(session.Steps)-1]) {
		return
	}
	if files, all := listedFiles(ctx, session.Task.Workspace); all {
		s.Log.Record(journal.Hint{Text: listing(withFolders(ctx, session.Task.Workspace, files), all)})
	}
}

// remindOfFailure sends an answer back once, and reports whether it did.
func (s *state) remindOfFailure() bool {
	if fails, reminded := s.endsInFailure(); !fails || reminded {
		return false
	}
	s.Log.Record(journal.Hint{Guard: "early_stop", Note: failureNote, Text: failureHint})
	return true
}

// judgeFailure pauses a task that would otherwise be complete.
func (s *state) judgeFailure() guard.Verdict {
	if fails, _ := s.endsInFailure(); !fails {
		return guard.Verdict{}
	}
	return guard.Verdict{Guard: "early_stop", Note: "a change was wanted, and " + failureNote, Pause: true, Reason: journal.Unproven}
}
