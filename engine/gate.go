package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"agent/reins/engine/internal/check"
	"agent/reins/engine/internal/guard"
	"agent/reins/store/journal"
	"agent/reins/tools"
)

// mostSteps bounds one call, with the further steps that it leads to.
const mostSteps = 10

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
	t.log.mask.RereadFiles()
	action, err := t.registry().Prepare(ctx, t.env(), call.Name, call.Arguments)
	if err == nil {
		err = t.strayPlaceholder(action)
	}
	if errors.Is(err, tools.ErrInvalidCall) && IsPluginTool(call.Name) {
		t.loadTools(call.Name) // it has guessed at one that it knows only by name
	}
	if err != nil {
		t.observe(call, unusable(err))
		return nil
	}
	return t.pass(ctx, proposal{call: call, action: action, objection: t.objection(ctx, call, action)})
}

func (t *task) objection(ctx context.Context, call journal.Call, action tools.Action) guard.Verdict {
	request := func() journal.Request { return t.request(ctx) }
	if verdict := t.guards.Damage(t.log.session(), call, action.Change, request); verdict.Guard != "" {
		return verdict
	}
	return t.guards.Breakage(t.log.session(), action.Change, func() string { return check.Breaks(ctx, *action.Change, t.env()) })
}

// pass decides on a prepared call, runs it and any further steps that are allowed, and records its one result.
func (t *task) pass(ctx context.Context, p proposal) error {
	ruling, err := t.decide(ctx, &p)
	if err != nil {
		return err
	}
	if ruling.denial != nil {
		t.observe(p.call, p.withEdit(*ruling.denial))
		return nil
	}
	result, next, err := t.execute(ctx, p.call.ID, p.action, p.intent(ruling))
	for steps := 1; next != nil && err == nil && ctx.Err() == nil && steps < mostSteps; steps++ {
		step := proposal{call: p.call, action: *next, earlier: new(t.fitted(p.withEdit(result)))}
		result, next, err = t.takeStep(ctx, step, result)
	}
	t.observe(p.call, p.withEdit(result))
	return err
}

// takeStep goes on from an earlier result, which stands unless the step runs.
func (t *task) takeStep(ctx context.Context, p proposal, earlier journal.Result) (journal.Result, *tools.Action, error) {
	if p.action.Escapes {
		if t.config.Unattended {
			return earlier, nil, nil
		}
		p.action.Why += lastWords(p.earlier.Output)
	}
	ruling, err := t.decide(ctx, &p)
	if err != nil || ruling.denial != nil {
		earlier.Output += saying(ruling.reason)
		return earlier, nil, err
	}
	result, next, err := t.execute(ctx, p.call.ID, p.action, p.intent(ruling))
	if err != nil {
		return earlier, nil, err
	}
	return p.withEdit(result), next, nil
}

// lastWords quotes the end of a command's own output, for a user who has not seen it yet. What reins adds is in brackets.
func lastWords(output string) string {
	for _, line := range slices.Backward(strings.Split(output, "\n")) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "[") {
			return fmt.Sprintf("; it ended with: %.200s", line)
		}
	}
	return ""
}

func unusable(err error) journal.Result {
	if errors.Is(err, tools.ErrInvalidCall) {
		return journal.Result{Outcome: journal.Invalid, Output: err.Error()}
	}
	return resultOf(tools.Refused(err))
}

func refusal(verdict guard.Verdict) journal.Result {
	return journal.Result{Outcome: journal.Refused, Note: verdict.Note, Output: cmp.Or(verdict.Hint, "Not run: "+verdict.Note)}
}

func (t *task) observe(call journal.Call, result journal.Result) {
	t.log.move(journal.Observing)
	t.log.recordFor(call.ID, t.fitted(result))
}

// fitted makes a result fit for the journal and the model.
func (t *task) fitted(result journal.Result) journal.Result {
	output, limit := t.log.mask.Hide(result.Output), t.outputLimit()
	if len(output) > limit && result.Shown != nil && isRead(tools.Shown(*result.Shown)) {
		result.Shown = nil // some of its lines are cut here
	}
	result.Output = tools.Cap(output, limit)
	return result
}
