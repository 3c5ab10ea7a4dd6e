package engine

import (
	"context"
	"strings"
	"time"

	"agent/reins/store"
	"agent/reins/store/journal"
	"agent/reins/tools"
)

// slowRead is how long a read may run before other terminals are told of it.
const slowRead = 250 * time.Millisecond

// execute records the intent and runs the action. It returns a result even with an error, and any further step.
func (t *task) execute(ctx context.Context, call string, action tools.Action, intent journal.Intent) (journal.Result, *tools.Action, error) {
	watch, err := t.watchCall(ctx, call, action, &intent)
	if err != nil {
		return notRun, nil, err
	}
	defer watch.abandon()
	t.log.move(journal.Executing)
	t.log.recordFor(call, intent)
	if action.Effect == tools.Read {
		defer time.AfterFunc(slowRead, func() { _ = t.log.save() }).Stop()
	} else if err := t.commit(); err != nil { // a crash must never hide a side effect
		return notRun, nil, err
	}

	ran := action.Run(ctx)
	found, err := watch.end(ctx, ran.Job)
	result := resultOf(ran)
	switch {
	case ran.Failed && action.Change != nil && store.OutOfRoom(ran.Output):
		return result, nil, &ending{journal.Paused, journal.StoreFault, "the disk is full, so " + action.Change.Path + " could not be written; make room, and go on"}
	case ran.Failed && action.Change == nil && ctx.Err() != nil: // a write is made whole or not at all
		result = cutShort(found.changes)
		result.Output = ran.Output + "\n" + result.Output
	case found.putBack != "":
		result.Outcome, result.Note = journal.Errored, "changed a protected path"
		result.Output, result.ExitCode, ran.Next = strings.TrimSuffix(result.Output, "\n")+"\n"+found.putBack, nil, nil
	case ran.Silent && !ran.Failed && action.Effect != tools.Read && err == nil:
		result.Output += "\n" + effectOf(found.changes, len(intent.Uncovered) > 0)
	}
	return result, ran.Next, err
}

// startOfDiff keeps the journal small: the whole of a change is in the copies.
func startOfDiff(diff string) string {
	const most = 8 << 10
	if len(diff) <= most {
		return diff
	}
	return diff[:strings.LastIndexByte(diff[:most], '\n')+1] + "\\ The rest is left out here\n"
}

func resultOf(ran tools.Result) journal.Result {
	result := journal.Result{Outcome: journal.OK, Output: ran.Output, Note: ran.Note, Seen: ran.Seen, Kept: ran.Kept, Image: (*journal.Image)(ran.Image)}
	result.Shown, result.ExitCode, result.Silent = (*journal.Shown)(ran.Shown), ran.ExitCode, ran.Silent
	result.Needs, result.Quotes = ran.Needs, ran.Quotes
	if ran.Failed {
		result.Outcome = journal.Errored
	}
	if ran.Plan != nil {
		result.Plan = []journal.PlanItem{}
		for _, item := range ran.Plan {
			result.Plan = append(result.Plan, journal.PlanItem(item))
		}
	}
	return result
}
