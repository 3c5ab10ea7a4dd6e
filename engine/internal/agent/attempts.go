package agent

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"agent/reins/engine"
	"agent/reins/engine/internal/check"
	"agent/reins/engine/internal/guard"
	"agent/reins/store/journal"
)

// This file starts a task afresh when the model has failed to mend its work. A small model seldom leaves its first
// wrong idea, but often gets a new try right.

const (
	guidedAttempts = 16
	maxSetbacks    = 2 // changes that come to nothing, in an attempt that is not the last
)

// maxAttempts is how many the task may make in all.
func (s *state) maxAttempts() int {
	if s.Config.Attempts == 0 && s.Config.Guards.Completion > 0 && s.isGuided() {
		return guidedAttempts
	}
	return max(s.Config.Attempts, 1)
}

// skipsRepairs is true after a guided model's first attempt. Its repair takes twice as long as a new try, whose prompt is cached.
func (s *state) skipsRepairs() bool { return s.isGuided() && s.Log.Task().Attempt > 1 }

// maxRepairs is how often an answer that fails a check is sent back before the task starts afresh.
func (s *state) maxRepairs() int {
	if s.skipsRepairs() {
		return 0
	}
	return min(1, s.Config.Guards.Completion)
}

// isAttemptSpent reports whether the model's changes have come to nothing too often. With no repair to come, one function is enough.
func (s *state) isAttemptSpent() bool {
	if s.maxAttempts() == 1 {
		return false
	}
	session := s.Log.State()
	count := setbacks(session)
	return count >= maxSetbacks || count > 0 && s.skipsRepairs() && session.Steps[len(session.Steps)-1].Name == "edit_function"
}

// hasWrittenAfresh reports whether a function has just been written from its description, in an attempt that gets no repair.
// The server has then lost the conversation from its cache, so an answer would take longer than the attempt has.
func (s *state) hasWrittenAfresh(reply journal.Reply) bool {
	session := s.Log.State()
	return reply.Block.Alone && len(reply.Calls) > 0 && session.Steps[len(session.Steps)-1].Changed() && s.mayRestart(session) && checkCommands(session.Work) != nil
}

// mayRestart is false in an attempt that is known to be the last.
func (s *state) mayRestart(session journal.Session) bool {
	return nextAttempt(session) <= s.maxAttempts() && !s.cannotRestart
}

func nextAttempt(session journal.Session) int { return max(session.Task.Attempt, 1) + 1 }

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
	start, next := session.Start, nextAttempt(session)
	commands := checkCommands(session.Work)
	if next > s.maxAttempts() || commands == nil && !session.Required.Settles() || start.Seq == 0 || len(session.Queued) > 0 || ctx.Err() != nil {
		return false
	}
	if s.cannotRestart = s.Files.HasJobs() || !s.takeBack(session, commands); s.cannotRestart {
		return false
	}
	s.Log.Record(journal.Restarted{Attempt: next, Of: s.maxAttempts(), From: start.Seq, Why: why})
	if session.Digest >= start.Seq {
		s.Log.Record(journal.Hint{Text: "Your changes for this request did not work, and have been put back. Start again."})
	}
	for _, event := range session.Conversation {
		if hint, _ := event.Body.(journal.Hint); event.Seq >= start.Seq && hint.About == journal.AboutChecks {
			s.Log.Record(hint)
		}
	}
	s.guards, s.failedChecks, s.failedAt = guard.New(s.Config.Guards, s.Log.State()), 0, nil
	return true
}

// takeBack undoes the attempt's calls, if it can undo all of them. What changed while a check ran stays, as the user may have saved it.
func (s *state) takeBack(session journal.Session, checks []string) bool {
	var made []journal.Change
	for _, step := range session.Steps[session.Start.Steps:] {
		isCheck := step.Name == "shell" && slices.Contains(checks, step.Subject)
		if isFinal(step, isCheck && (session.Required.Settles() || check.RunsTests(step.Subject))) {
			return false
		}
		if !isCheck {
			if slices.ContainsFunc(journal.Visible(journal.Net(step.Changes)), func(net journal.NetChange) bool { return mayBeUsers(net, step) }) {
				return false
			}
			made = append(made, step.Changes...)
		}
	}
	whole, err := s.Files.TakeBack(made)
	if err != nil {
		s.Log.NoticeOnce("The files could not be put back for another attempt: ", err)
	}
	return whole
}

// mayBeUsers is true of a file that changed during a command which does not name it. Undo would take it for the command's,
// but undo has a preview and can be undone.
func mayBeUsers(net journal.NetChange, step journal.Step) bool {
	return !net.ByTool && net.After.Kind == journal.Regular && !strings.Contains(step.Subject, path.Base(net.Path))
}

// isFinal reports whether a step ends the right to start again: it cannot be taken back, or it holds the user's own decision.
// A test may be repeated on a system with no sandbox too.
func isFinal(step journal.Step, isTest bool) bool {
	switch {
	case step.Result == nil, step.Result.Outcome == journal.Denied, step.Declined:
		return true
	case step.Intent == nil:
		return false
	case step.Intent.Escapes, step.Intent.Rule == string(engine.Edited):
		return true
	}
	return !isTest && guard.MayActUnseen(step) || step.Intent.Change != nil && len(step.Intent.Uncovered) > 0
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
