package engine

import (
	"context"
	"fmt"

	"agent/reins/engine/internal/guard"
	"agent/reins/store/journal"
)

// takeModel puts the task's model to work, with fresh guards: the session's, or the large one once it has taken over.
func (t *task) takeModel(ctx context.Context) error {
	t.choice = t.session.choice.Load()
	found, err := t.session.findModel(ctx, t.choice)
	if err != nil {
		return err
	}
	t.model, t.guards, t.sentBack = found, guard.New(t.config.Guards, t.log.session()), 0
	t.settlePrefix()
	return nil
}

// heed carries out a guard's verdict. The first that would pause the task hands it to the large model instead.
func (t *task) heed(ctx context.Context, verdict guard.Verdict) error {
	if verdict.Hint != "" {
		hint := journal.Hint{Guard: verdict.Guard, Text: verdict.Hint}
		if !verdict.Pause { // else the pause itself says so
			hint.Note = verdict.Note
		}
		t.log.record(hint)
	}
	if !verdict.Pause {
		return nil
	}
	pause := &ending{journal.Paused, journal.Guarded, fmt.Sprintf("%s (guards.%s)", verdict.Note, verdict.Guard)}
	if verdict.Reason != "" { // it is no fault to be mended by a setting
		pause.reason, pause.detail = verdict.Reason, verdict.Note
	}
	large, session := t.session.largeFor(t.session.choice.Load()), t.log.session()
	if large == "" || session.Escalated || large == session.Task.Model {
		return pause
	}
	if _, err := t.session.engine.links[""].model(ctx, large); err != nil {
		t.log.record(journal.Notice{Text: "The large model cannot take over: " + err.Error()})
		return pause
	}
	t.log.record(journal.Escalated{Model: large, Why: verdict.Note})
	return t.takeModel(ctx)
}
