package agent

import (
	"context"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"agent/reins/engine/internal/mention"
	"agent/reins/engine/internal/model"
	"agent/reins/store/journal"
)

// This file holds a guided model to the files that a request wants written. Left alone, it edits whichever it has just read, and stops.

const maxTargetChoices = 12

// listTargets has the model pick the files to write, if the request names several, or one that is not there yet.
// named is those that are there.
func (s *state) listTargets(ctx context.Context, named []string) {
	session := s.Log.State()
	request := session.Request.Latest
	mayWrite := request.Surely(journal.ChangeFiles) || request.Kind == journal.KindRun // a small model says "run" of whatever takes a query or a command
	if s.Config.Guards.EarlyStop <= 0 || !mayWrite || request.ArrangesFiles() || checkCommands(session.Work) != nil && !session.Baseline.Passed {
		return
	}
	absent := mention.Absent(session.Messages[len(session.Messages)-1], session.Task.Workspace, named)
	if request.Kind == journal.KindRun {
		named = nil
	}
	choices := slices.Concat(named, absent)
	if len(named) < 2 && absent == nil || len(choices) > maxTargetChoices {
		return
	}
	defer s.Log.Busy("Reading the request")()
	targets, reply, err := s.model.ListTargets(ctx, model.Question{Prefix: session.Prefix, Conversation: session.Conversation}, choices)
	if err != nil { // the model is then held to none
		return
	}
	s.recordSideRequest(journal.SideRequest{Purpose: "files", Targets: targets}, reply)
	if targets != nil {
		s.Log.Record(journal.Hint{Text: "Files to write: " + strings.Join(targets, ", ")})
	}
}

// namesNewFile reports whether the latest message names a file that is not there.
func namesNewFile(session journal.Session) bool {
	return mention.Absent(session.Messages[len(session.Messages)-1], session.Task.Workspace, slices.Collect(maps.Keys(session.Seen))) != nil
}

// unwrittenTargets returns the targets that no change has touched. A bare name may be in any folder.
func unwrittenTargets(work journal.Work) []string {
	return slices.DeleteFunc(slices.Clone(work.Targets), func(target string) bool {
		return slices.ContainsFunc(work.Changes, func(change journal.Change) bool { return change.Path == target || path.Base(change.Path) == target })
	})
}

// awaitsNewFiles reports whether there are targets, and none of them exists yet.
func awaitsNewFiles(session journal.Session) bool {
	return len(session.Targets) > 0 && len(unwrittenTargets(session.Work)) == len(session.Targets) && !slices.ContainsFunc(session.Targets, func(target string) bool {
		_, err := os.Lstat(mention.Path(session.Task.Workspace, target))
		return err == nil
	})
}

// remindOfTargets sends an answer back if a target is unwritten, and reports whether it did.
// The model may have picked wrongly, so this happens once, and never stops the task.
func (s *state) remindOfTargets() bool {
	unwritten := strings.Join(unwrittenTargets(s.Log.State().Work), ", ")
	if unwritten == "" {
		return false
	}
	s.Log.Record(journal.Hint{
		Guard: "early_stop", Note: "not written yet: " + unwritten, DropsTargets: true,
		Text: "You have not written " + unwritten + ". If the request asks for that, do it now. If not, or if you cannot, give your answer again.",
	})
	return true
}
