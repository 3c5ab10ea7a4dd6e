package agent

import (
	"context"
	"fmt"

	"agent/reins/engine"
	"agent/reins/engine/internal/eventlog"
	"agent/reins/engine/internal/guard"
	"agent/reins/engine/internal/model"
	"agent/reins/engine/internal/router"
	"agent/reins/engine/internal/taskmemory"
	"agent/reins/engine/internal/toolset"
	"agent/reins/store/journal"
)

// state is what the parts of a running task share.
type state struct {
	*Session
	ctx    context.Context
	budget *budget
	memory *taskmemory.Memory
	acting chan struct{} // holds a token while a call runs that must not be cut short by a hand-over

	// These change together, when another model takes over.
	choice       *router.Choice
	model        *model.Model
	guards       *guard.Set
	failedChecks int  // how many answers have been rejected because a check failed
	failedAt     *int // how many steps the task had made when the user's checks last failed

	onlyRead bool // the approval mode was read when the tools were last chosen

	progress      progress
	cannotRestart bool // the present attempt could not be taken back, so it is the last
}

// loadModel puts the session's present model to work, with fresh guards.
func (s *state) loadModel(ctx context.Context) error {
	s.choice = s.Router.Choice()
	found, err := s.Router.Main(ctx)
	if err != nil {
		return err
	}
	s.model, s.guards, s.failedChecks = found, guard.New(s.Config.Guards, s.Log.State()), 0
	s.onlyRead = s.Settings.Approval() == engine.ApproveRead
	s.Prompt.Update(ctx, found)
	return nil
}

func (s *state) isGuided() bool { return s.Log.State().Prefix.Mode == toolset.Guided }

// updateTools brings the tools on offer, and the folders that may be read, up to date with skills, plugins and the approval mode.
func (s *state) updateTools() {
	onlyReads := s.Settings.Approval() == engine.ApproveRead
	if len(s.Config.Skills)+len(s.Config.Plugins) == 0 && onlyReads == s.onlyRead {
		return
	}
	s.onlyRead = onlyReads
	s.Tools.OpenSkillFolders()
	s.Tools.ReportPlugins()
	if s.model != nil {
		s.Prompt.Update(s.ctx, s.model)
	}
}

// applyGuard carries out a guard's verdict. One that would pause the task first starts it afresh, or hands it to the large model.
func (s *state) applyGuard(ctx context.Context, verdict guard.Verdict) error {
	if verdict.Hint != "" {
		hint := journal.Hint{Guard: verdict.Guard, Text: verdict.Hint}
		if !verdict.Pause { // else the pause itself says so
			hint.Note = verdict.Note
		}
		s.Log.Record(hint)
	}
	switch {
	case !verdict.Pause:
		return nil
	case verdict.Reason == "" && s.restart(ctx, verdict.Note):
		return nil
	case s.Router.Escalate(ctx, verdict.Note):
		return s.loadModel(ctx)
	case verdict.Reason != "": // no setting would mend it, so none is named
		return eventlog.Pause(verdict.Reason, verdict.Note)
	}
	return eventlog.Pause(journal.Guarded, fmt.Sprintf("%s (guards.%s)", verdict.Note, verdict.Guard))
}
