package agent

import (
	"context"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"agent/reins/engine/internal/guard"
	"agent/reins/engine/internal/mention"
	"agent/reins/engine/internal/model"
	"agent/reins/store/journal"
)

// This file holds a guided model to the files that a request wants written. Left alone, it edits whichever it has just read, and stops.

const maxTargetChoices = 12

// listTargets has the model pick the files to write, if the request names several, or one that is not there yet.
// named is those that are there.
func (c *contextLoader) listTargets(ctx context.Context, named []string, listed fileList) {
	session := c.Log.State()
	request := session.Request.Latest
	if c.Config.Guards.EarlyStop <= 0 || !request.Surely(journal.ChangeFiles) || checkCommands(session.Work) != nil && !session.Baseline.Passed {
		return
	}
	absent := mention.Absent(latestMessage(session), session.Task.Workspace, named)
	if request.ArrangesFiles() {
		if named == nil && len(absent) > 1 && request.Steps < 2 && len(session.Changes) == 0 { // an earlier step might make the source
			c.noteMissingSource(ctx, absent, listed)
		}
		return
	}
	if absent == nil && len(named) < 2 {
		return
	}
	if targets := c.sortFiles(ctx, slices.Concat(named, absent), true).Written; targets != nil {
		c.Log.Record(journal.Hint{Text: "Files to write: " + strings.Join(targets, ", ")})
	}
}

// noteMissingSource tells the model if it is to copy or move from a file that is nowhere. It would make the content up.
func (c *contextLoader) noteMissingSource(ctx context.Context, absent []string, listed fileList) {
	if missing := slices.DeleteFunc(c.sortFiles(ctx, absent, false).Read, listed.mayHave); len(missing) > 0 {
		c.Log.Record(journal.Hint{About: journal.AboutMissingFile, Text: "The request needs a file that is not there: " + strings.Join(missing, ", ") + ". Say so."})
	}
}

// sortFiles asks what the request wants done with each file. If there are too many, or the model cannot be asked, that is unknown.
func (s *state) sortFiles(ctx context.Context, files []string, setsTargets bool) model.FileUses {
	if len(files) > maxTargetChoices {
		return model.FileUses{}
	}
	defer s.Log.Busy("Reading the request")()
	session := s.Log.State()
	uses, reply, err := s.model.SortFiles(ctx, model.Question{Prefix: session.Prefix, Conversation: withoutOpenCalls(session)}, files)
	if err != nil {
		return model.FileUses{}
	}
	request := journal.SideRequest{Purpose: "files"}
	if setsTargets {
		request.Targets = uses.Written
	}
	s.recordSideRequest(request, reply)
	return uses
}

// lacksSource reports whether the model has just been told of a missing file, and so may only answer.
// If the file is not needed after all, the verdict sends the model back with its tools.
func lacksSource(session journal.Session) bool {
	hint, _ := session.Conversation[len(session.Conversation)-1].Body.(journal.Hint)
	return hint.About == journal.AboutMissingFile
}

func latestMessage(session journal.Session) string { return session.Messages[len(session.Messages)-1] }

// namesNewFile reports whether the latest message names a file that is not there.
func namesNewFile(session journal.Session) bool {
	return mention.Absent(latestMessage(session), session.Task.Workspace, slices.Collect(maps.Keys(session.Seen))) != nil
}

// isTarget reports whether a path is that of a target. A bare name may be in any folder.
func isTarget(name, target string) bool {
	return path.Clean(name) == target || path.Base(name) == target
}

// unwrittenTargets returns the targets that no change has touched.
func unwrittenTargets(targets []string, changes []journal.Change) []string {
	return slices.DeleteFunc(slices.Clone(targets), func(target string) bool {
		return slices.ContainsFunc(changes, func(change journal.Change) bool { return isTarget(change.Path, target) })
	})
}

// awaitsNewFiles reports whether there are targets, and none of them exists yet.
func awaitsNewFiles(session journal.Session) bool {
	return len(session.Targets) > 0 && len(unwrittenTargets(session.Targets, session.Changes)) == len(session.Targets) && !slices.ContainsFunc(session.Targets, func(target string) bool {
		_, err := os.Lstat(mention.Path(session.Task.Workspace, target))
		return err == nil
	})
}

// remindOfTargets sends an answer back if a target is unwritten, and reports whether it did.
// The model may have picked wrongly, so this happens once.
func (v *verifier) remindOfTargets() bool {
	session := v.Log.State()
	unwritten := strings.Join(unwrittenTargets(session.Targets, session.Changes), ", ")
	if unwritten == "" {
		return false
	}
	v.Log.Record(journal.Hint{
		Guard: guard.EarlyStopKey, Note: "not written yet: " + unwritten, DropsTargets: true,
		Text: "You have not written " + unwritten + ". If the request asks for that, do it now. If not, or if you cannot, give your answer again.",
	})
	return true
}

// judgeTargets pauses the task over a target that is unwritten after the reminder, if the model has tried to write it and failed.
// So it was not picked by mistake. With no change at all, the usual verdict says so.
func judgeTargets(session journal.Session) guard.Verdict {
	for _, target := range unwrittenTargets(session.Reminded, session.Changes) {
		if len(session.Changes) > 0 && !session.Required.Settles() && lastWriteFailed(session.Steps[session.JobStart:], target) {
			return guard.Verdict{Guard: guard.EarlyStopKey, Note: "a change to " + target + " was wanted, and the last try at it failed", Pause: true, Reason: journal.Unchanged}
		}
	}
	return guard.Verdict{}
}

func lastWriteFailed(steps []journal.Step, target string) bool {
	for _, step := range slices.Backward(steps) {
		if slices.Contains(guard.FileTools, step.Name) && step.Result != nil && isTarget(pathOf(step.Call), target) {
			return step.Result.Outcome == journal.Errored
		}
	}
	return false
}
