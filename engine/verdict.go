package engine

import (
	"context"
	"encoding/json"
	"slices"

	"agent/reins/engine/internal/check"
	"agent/reins/store/journal"
	"agent/reins/tools"
)

// This file holds an answer against what the form says that the request wants.

// checkRequest makes the checks that the form adds to some that have passed. The user's own leave it nothing to say, but on tests.
func (t *task) checkRequest(ctx context.Context) (checks []journal.Check, err error) {
	required := t.log.session().Required
	passed := slices.Concat(required.Commands, required.Outputs)
	if required.IsEmpty() && t.config.Guards.EarlyStop > 0 {
		if request := t.request(ctx); request.Surely(journal.ChangeFiles) && request.Check != "" {
			if checks, err = t.runRequestsCheck(ctx, request.Check); len(checks) > 0 && checks[0].Passed {
				passed = []string{request.Check}
			}
		}
	}
	if len(passed) > 0 && err == nil {
		if altered := check.AlteredTests(ctx, t.log.session(), passed, t.env(), t.session.files()); altered != nil && t.request(ctx).KeepsTests() {
			checks = append(checks, altered...)
		}
	}
	return checks, err
}

// runRequestsCheck passes the command through the gate, unless it has just run. If it may not run, there is no check.
func (t *task) runRequestsCheck(ctx context.Context, command string) ([]journal.Check, error) {
	result := standingResult(t.log.session().Steps, command)
	if result == nil && t.log.session().Prefix.Offers("shell") {
		encoded, _ := json.Marshal(command) // a string always encodes
		call := journal.Call{ID: newCallID(), Name: "shell", Arguments: `{"command": ` + string(encoded) + `}`}
		t.log.record(journal.Reply{Staged: true, Calls: []journal.Call{call}})
		if err := t.gate(ctx, call, false); err != nil {
			return nil, err
		}
		t.log.move(journal.Reflecting)
		steps := t.log.session().Steps
		result = steps[len(steps)-1].Result
	}
	if result == nil || result.Outcome != journal.OK && result.Outcome != journal.Errored {
		return nil, nil
	}
	return []journal.Check{check.OfResult(command, *result)}, nil
}

// standingResult is that of the command's last run if it was denied, or if nothing can have changed since. Else it is nil.
func standingResult(steps []journal.Step, command string) *journal.Result {
	outdated := false
	for _, step := range slices.Backward(steps) {
		if result := step.Result; step.Name == "shell" && step.Subject == command && result != nil {
			if result.Outcome == journal.Denied || !outdated && result.ExitCode != nil {
				return result
			}
		}
		outdated = outdated || step.Intent != nil && step.Intent.Effect != string(tools.Read)
	}
	return nil
}
