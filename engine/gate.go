package engine

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"time"

	"agent/reins/engine/internal/check"
	"agent/reins/engine/internal/guard"
	"agent/reins/store/journal"
	"agent/reins/tools"
)

const (
	mostOutput    = 30_000 // bytes of one result, however large the window
	bytesPerToken = 4

	// slowRead is how long a read may run before other terminals are told of it.
	slowRead = 250 * time.Millisecond
)

var cutOffCall = journal.Result{
	Outcome: journal.Invalid, Note: "cut off",
	Output: "This call was cut off by the output limit, so it was not run. Make it again, shorter: do the work in several small calls.",
}

// gate is the one way from a model's call to its effect: validate, decide, approve, record the intent,
// run, cap the output, record the result. An error stops the task, which closes the calls left open.
func (t *task) gate(ctx context.Context, call journal.Call, cutOff bool) error {
	if err := t.mayGoOn(ctx, t.budget.beforeCall); err != nil {
		return err
	}
	if cutOff {
		t.observe(call, cutOffCall)
		return nil
	}
	if verdict := t.guards.Repeat(t.log.session(), call); verdict.Guard != "" {
		t.observe(call, refusal(verdict))
		if verdict.Pause {
			return t.heed(ctx, guard.Verdict{Guard: verdict.Guard, Note: verdict.Note, Pause: true})
		}
		return nil
	}
	action, err := t.session.engine.tools.Prepare(ctx, t.env(), call.Name, call.Arguments)
	if err != nil {
		t.observe(call, unusable(err))
		return nil
	}
	damage := t.guards.Damage(t.log.session(), call, action)
	denial, err := t.decide(ctx, call, action, damage)
	switch {
	case err != nil:
		return err
	case denial != nil:
		t.observe(call, *denial)
		return nil
	}
	return t.execute(ctx, call, action, damage.Note)
}

func unusable(err error) journal.Result {
	if errors.Is(err, tools.ErrInvalidCall) {
		return journal.Result{Outcome: journal.Invalid, Output: err.Error()}
	}
	return journal.Result{Outcome: journal.Errored, Output: err.Error()}
}

func refusal(verdict guard.Verdict) journal.Result {
	return journal.Result{Outcome: journal.Refused, Note: verdict.Note, Output: cmp.Or(verdict.Hint, "Not run: "+verdict.Note)}
}

func (t *task) execute(ctx context.Context, call journal.Call, action tools.Action, objection string) error {
	if action.Effect != tools.Read {
		for _, baseline := range check.Baselines(ctx, t.log.session(), action, t.env()) {
			t.log.record(baseline)
		}
	}
	intent := journal.Intent{Action: describe(call, action)}
	intent.Objection = objection
	if c := action.Change; c != nil {
		intent.Change = &journal.Change{Path: c.Path, Before: c.Before, After: c.After, Added: c.Added, Removed: c.Removed}
	}
	t.log.move(journal.Executing)
	t.log.recordFor(call.ID, intent)
	if action.Effect == tools.Read {
		defer time.AfterFunc(slowRead, func() { _ = t.log.save() }).Stop()
	} else if err := t.commit(); err != nil { // a crash must never hide a side effect
		t.observe(call, notRun)
		return err
	}

	ran := action.Run(ctx)
	result := journal.Result{Outcome: journal.OK, Output: ran.Output, Note: ran.Note, Seen: ran.Seen}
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
	t.observe(call, result)
	return nil
}

func (t *task) observe(call journal.Call, result journal.Result) {
	result.Output = tools.Cap(hideKey(result.Output, t.config.Model), t.outputLimit())
	t.log.move(journal.Observing)
	t.log.recordFor(call.ID, result)
}

func (t *task) env() tools.Env {
	session := t.log.session()
	return tools.Env{
		Workspace: session.Task.Workspace, Environ: environWithoutKey(t.config.Model),
		Timeout: t.config.ToolTimeout, MaxOutput: t.outputLimit(), Seen: maps.Clone(session.Seen),
	}
}

// outputLimit is an eighth of the window, in bytes.
func (t *task) outputLimit() int {
	if window := t.log.task().Window; window > 0 {
		return min(mostOutput, window/8*bytesPerToken)
	}
	return mostOutput
}

func describe(call journal.Call, action tools.Action) journal.Action {
	return journal.Action{Tool: call.Name, Subject: action.Subject, Effect: string(action.Effect), Why: action.Why, Command: action.Command}
}
