package engine

import (
	"context"
	"time"

	"agent/reins/engine/internal/check"
	"agent/reins/store/journal"
	"agent/reins/tools"
)

// slowRead is how long a read may run before other terminals are told of it.
const slowRead = 250 * time.Millisecond

// execute records the intent and runs the action. It returns a result even with an error, and any further step.
func (t *task) execute(ctx context.Context, call string, action tools.Action, intent journal.Intent) (journal.Result, *tools.Action, error) {
	if action.Effect != tools.Read {
		for _, baseline := range check.Baselines(ctx, t.log.session(), action, t.env()) {
			t.log.record(baseline)
		}
	}
	if c := action.Change; c != nil {
		intent.Change = &journal.Change{Path: c.Path, Before: c.Before, After: c.After, Added: c.Added, Removed: c.Removed}
	}
	t.log.move(journal.Executing)
	t.log.recordFor(call, intent)
	if action.Effect == tools.Read {
		defer time.AfterFunc(slowRead, func() { _ = t.log.save() }).Stop()
	} else if err := t.commit(); err != nil { // a crash must never hide a side effect
		return notRun, nil, err
	}

	ran := action.Run(ctx)
	result := journal.Result{Outcome: journal.OK, Output: ran.Output, Note: ran.Note, Seen: ran.Seen, Kept: ran.Kept}
	if ran.Plan != nil {
		result.Plan = []journal.PlanItem{}
		for _, item := range ran.Plan {
			result.Plan = append(result.Plan, journal.PlanItem(item))
		}
	}
	switch {
	case ran.Failed && ctx.Err() != nil:
		result = outcomeUnknown
		result.Output = ran.Output + "\n" + result.Output
	case ran.Failed:
		result.Outcome = journal.Errored
	}
	return result, ran.Next, nil
}
