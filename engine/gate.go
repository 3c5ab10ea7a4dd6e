package engine

import (
	"cmp"
	"context"
	"errors"

	"agent/reins/engine/internal/guard"
	"agent/reins/store/journal"
	"agent/reins/tools"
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
	intent := journal.Intent{Action: describe(call, action)}
	intent.Objection = damage.Note
	result, _, err := t.execute(ctx, call.ID, action, intent)
	t.observe(call, result)
	return err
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

func (t *task) observe(call journal.Call, result journal.Result) {
	result.Output = tools.Cap(hideKey(result.Output, t.config.Model), t.outputLimit())
	t.log.move(journal.Observing)
	t.log.recordFor(call.ID, result)
}

func describe(call journal.Call, action tools.Action) journal.Action {
	return journal.Action{Tool: call.Name, Subject: action.Subject, Effect: string(action.Effect), Why: action.Why, Command: action.Command}
}
