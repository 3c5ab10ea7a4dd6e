package agent

import (
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"agent/reins/engine/internal/guard"
	"agent/reins/engine/internal/lists"
	"agent/reins/engine/internal/mention"
	"agent/reins/store/journal"
	"agent/reins/tools/shell"
)

// This file holds a guided model to a command that has failed. It tends to get a path wrong, give up, and answer.

const (
	failureNote = "the last command failed"
	failureHint = "Your last command failed, so that is not done. If you can, put it right now. If not, give your answer again."
)

// lastFailedCommand returns the model's last try at a wanted change, if that was a command that failed and the task has no check.
// It looks back as far as the latest message or step.
func (s *state) lastFailedCommand() (command string, found bool) {
	session := s.Log.State()
	if !s.isGuided() || s.Config.Guards.EarlyStop <= 0 || session.Request.Wants != journal.ChangeFiles || session.Required.Settles() || session.FoundCheck() != "" {
		return "", false
	}
	for _, step := range slices.Backward(session.Steps[session.JobStart:]) {
		if guard.TriedToChange(step) {
			return step.Subject, step.Name == "shell" && step.Result.Outcome == journal.Errored
		}
	}
	return "", false
}

// listAfterFailure shows the files of a small workspace as they now are, if such a command has just failed.
func (s *state) listAfterFailure(ctx context.Context) {
	session := s.Log.State()
	command, fails := s.lastFailedCommand()
	if !fails || !guard.TriedToChange(session.Steps[len(session.Steps)-1]) || !session.Prefix.Offers("list_files") {
		return
	}
	if listed := listFiles(ctx, session.Task.Workspace); listed.isWhole {
		s.Log.Record(journal.Hint{Text: listing(listed) + mistakenPaths(command, session, listed)})
	}
}

// mistakenPaths gives the real place of each file or folder that a command looks for in the wrong one. The list alone does not put a small model right.
func mistakenPaths(command string, session journal.Session, listed fileList) (text string) {
	places := map[string][]string{} // by the last part of the path
	for _, name := range listed.names() {
		for name = path.Clean(name); name != "."; name = path.Dir(name) {
			places[path.Base(name)] = lists.Distinct(append(places[path.Base(name)], name))
		}
	}
	words := lists.Distinct(mention.Words(command))
	for _, word := range words {
		place := places[path.Base(word)]
		wasMeant := slices.ContainsFunc(session.Changes, func(change journal.Change) bool { return change.Path == path.Clean(word) }) ||
			strings.Contains(word, "/") && strings.Contains(latestMessage(session), word)
		if _, err := os.Lstat(mention.Path(session.Task.Workspace, word)); err != nil && len(place) == 1 && !wasMeant && !slices.Contains(words, place[0]) {
			text += fmt.Sprintf("\nThere is no %s, but there is %s.", word, place[0])
		}
	}
	return text
}

// judgeFailure sends an answer back once for each message or step. After that it pauses the task, since later steps may
// rest on this one. A script that fails may be meant to, so that pauses nothing.
func (v *verifier) judgeFailure() guard.Verdict {
	command, fails := v.lastFailedCommand()
	session := v.Log.State()
	job := [2]int{len(session.Messages), session.Part}
	switch isSure := session.Request.Surely(journal.ChangeFiles) || session.PartForm.Surely(journal.ChangeFiles); {
	case fails && v.remindedOf != job:
		v.remindedOf = job
		return guard.Verdict{Guard: guard.EarlyStopKey, Note: failureNote, Hint: failureHint}
	case fails && isSure && len(shell.Scripts(command)) == 0:
		return guard.Verdict{Guard: guard.EarlyStopKey, Note: "a change was wanted, and " + failureNote, Pause: true, Reason: journal.Unproven}
	}
	return guard.Verdict{}
}
