package agent

import (
	"context"
	"fmt"
	"slices"

	"agent/reins/engine/internal/guard"
	"agent/reins/store/journal"
)

// This file starts a task afresh when the model has failed to mend its work. A small model seldom leaves its first
// wrong idea, but often gets a new try right.

const (
	guidedAttempts = 8
	maxSetbacks    = 2 // changes that come to nothing, in an attempt that is not the last
)

// maxAttempts is how many the task may make in all.
func (s *state) maxAttempts() int {
	if s.Config.Attempts == 0 && s.Config.Guards.Completion > 0 && s.isGuided() {
		return guidedAttempts
	}
	return max(s.Config.Attempts, 1)
}

// maxRepairs is how often an answer that fails a check is sent back before the task starts afresh.
// A guided model's repair takes twice as long as a new try, whose prompt is cached, so only its first attempt gets one.
func (s *state) maxRepairs() int {
	if s.isGuided() && s.Log.Task().Attempt > 1 {
		return 0
	}
	return min(1, s.Config.Guards.Completion)
}

// checkCommands lists the commands that the task is judged by, as far as they are known.
func checkCommands(work journal.Work) []string {
	if work.Required.Settles() {
		return slices.Concat(work.Required.Commands, work.Required.Outputs)
	}
	if command := work.FoundCheck(); command != "" {
		return []string{command}
	}
	return nil
}

// restart puts the files and the conversation back for another attempt, and reports whether it could.
func (s *state) restart(ctx context.Context, why string) bool {
	s.Files.Settle(ctx)
	session := s.Log.State()
	start, next := session.Start, max(session.Task.Attempt, 1)+1
	commands := checkCommands(session.Work)
	if next > s.maxAttempts() || commands == nil && !session.Required.Settles() || start.Seq == 0 || len(session.Queued) > 0 || s.Files.HasJobs() || ctx.Err() != nil ||
		slices.ContainsFunc(session.Steps[start.Steps:], func(step journal.Step) bool { return isFinal(step, commands) }) {
		return false
	}
	whole, err := s.Files.TakeBack(session.Changes[start.Changes:])
	if err != nil {
		s.Log.NoticeOnce("The files could not be put back for another attempt: ", err)
	}
	if !whole {
		return false
	}
	s.Log.Record(journal.Restarted{Attempt: next, Of: s.maxAttempts(), From: start.Seq, Why: why})
	s.guards, s.failedChecks, s.failedAt = guard.New(s.Config.Guards, s.Log.State()), 0, nil
	return true
}

// isFinal reports whether a step ends the right to start again: it cannot be taken back, or it holds the user's own decision.
func isFinal(step journal.Step, checks []string) bool {
	switch {
	case step.Result == nil, step.Result.Outcome == journal.Denied, step.Intent != nil && step.Intent.Rule == "edited":
		return true
	case step.Intent == nil, step.Intent.Command && slices.Contains(checks, step.Subject):
		return false
	}
	return guard.MayActUnseen(step) || step.Intent.Change != nil && len(step.Intent.Uncovered) > 0
}

// setbacks counts the attempt's changes that came to nothing: a file tool failed, or the check then failed just as it had before.
func setbacks(session journal.Session) (count int) {
	commands, outputs, changed := checkCommands(session.Work), map[string]bool{}, false
	for i, step := range session.Steps {
		if step.Result == nil {
			continue
		}
		inAttempt := i >= session.Start.Steps && !step.Staged
		switch failed := step.Result.Outcome != journal.OK; {
		case step.Name == "shell" && slices.Contains(commands, step.Subject):
			if inAttempt && failed && changed && outputs[step.Result.Output] {
				count++
			}
			outputs[step.Result.Output], changed = true, false
		case inAttempt && slices.Contains(guard.FileTools, step.Name) && !step.Changed():
			count++
		default:
			changed = changed || step.Changed()
		}
	}
	return count
}

// attemptNote tells the user which attempt's work the files hold, if there were several.
func attemptNote(task journal.Summary) string {
	if task.Attempt == 0 {
		return ""
	}
	return fmt.Sprintf("%d of %d; the earlier ones were put back, so the files are as this one left them", task.Attempt, task.Attempts)
}
