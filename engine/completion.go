package engine

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"agent/reins/engine/internal/check"
	"agent/reins/engine/internal/guard"
	"agent/reins/store/journal"
)

// announceChecks journals what the user requires, if that has changed, and tells the model.
// A resumed task keeps its own checks beside the config's, until the user sets them outright.
func (t *task) announceChecks() {
	old, now := t.log.session().Required, journal.MapText(t.session.Checks(), t.log.mask.Hide).(journal.Required)
	if t.session.checks.Load() == nil {
		now = journal.Required{
			Commands: distinct(slices.Concat(old.Commands, now.Commands)),
			Outputs:  distinct(slices.Concat(old.Outputs, now.Outputs)),
			Files:    distinct(slices.Concat(old.Files, now.Files)),
			Schema:   now.Schema,
		}
		if now.Schema == nil {
			now.Schema = old.Schema
		}
	}
	if now = withSkillChecks(now, t.log.session()); reflect.DeepEqual(old, now) {
		return
	}
	t.log.record(now)
	if demands := describeChecks(now); demands != "" {
		t.log.record(journal.Hint{Text: "The task is done only when:" + demands})
	}
}

func describeChecks(required journal.Required) string {
	var text strings.Builder
	for _, command := range required.Commands {
		fmt.Fprintf(&text, "\n- this command succeeds: %s", command)
	}
	for _, command := range required.Outputs {
		fmt.Fprintf(&text, "\n- this command prints something: %s", command)
	}
	for _, file := range required.Files {
		fmt.Fprintf(&text, "\n- this file exists and is not empty: %s", file)
	}
	if required.Schema != nil {
		fmt.Fprintf(&text, "\n- your final answer is nothing but JSON that fits this schema: %s", required.Schema)
	}
	return text.String()
}

// checkCompletion runs the checks. Failures go back to the model a few times, and then fail the task.
func (t *task) checkCompletion(ctx context.Context, answer string) (complete bool, err error) {
	t.announceChecks()
	if err := t.vouchForChecks(); err != nil {
		return false, err
	}
	checks, err := t.runChecks(ctx, answer)
	if err != nil {
		return false, err
	}
	if !slices.ContainsFunc(checks, failed) && ctx.Err() == nil {
		more, err := t.checkRequest(ctx)
		if checks = append(checks, more...); err != nil {
			return false, err
		}
	}
	var unchanged guard.Verdict
	if !slices.ContainsFunc(checks, failed) && t.log.session().Required.IsEmpty() {
		unchanged = t.guards.Unchanged(t.log.session())
	}
	if !slices.ContainsFunc(checks, failed) && unchanged.Guard == "" {
		checks = append(checks, t.judgeCompletion(ctx, checks)...)
	}
	if ctx.Err() != nil {
		return false, context.Cause(ctx)
	}
	if len(checks) > 0 || len(t.log.session().Checks) > 0 {
		t.log.record(journal.Checked{Checks: checks})
	}
	if !slices.ContainsFunc(checks, failed) {
		return unchanged.Guard == "", t.heed(ctx, unchanged)
	}
	t.log.record(journal.Hint{Guard: "completion", Text: check.Hint(checks)})
	if t.sentBack++; t.sentBack > t.config.Guards.Completion {
		return false, &ending{journal.Failed, journal.Unproven, "the model has answered, but " + failures(checks)}
	}
	return false, nil
}

// runChecks treats those that are commands as a call: they may take minutes, and may change files.
func (t *task) runChecks(ctx context.Context, answer string) (checks []journal.Check, err error) {
	t.session.settle(ctx)
	var watch watch
	if required := t.log.session().Required; len(required.Commands)+len(required.Outputs) > 0 {
		if err := t.commit(); err != nil {
			return nil, err
		}
		if watch, err = t.watchAll(ctx, ""); err != nil {
			return nil, err
		}
		defer watch.abandon()
	}
	var copies check.Copies
	if t.config.Guards.Syntax {
		copies = t.session.files()
	}
	session := t.log.session()
	session.Required = journal.MapText(session.Required, t.log.mask.Restore).(journal.Required) // they are the user's own
	checks = check.Run(ctx, session, answer, t.env(), copies)
	found, err := watch.end(ctx, nil)
	if found.putBack != "" {
		t.log.record(journal.Hint{Text: found.putBack})
	}
	return checks, err
}

func failed(c journal.Check) bool {
	return !c.Passed
}

func failures(checks []journal.Check) string {
	var names []string
	for _, c := range checks {
		if failed(c) {
			names = append(names, strings.TrimSpace(strings.Replace(c.Kind, "test", "lines are missing from the test", 1)+" "+c.Subject))
		}
	}
	if len(names) == 1 {
		return "this check still fails: " + names[0]
	}
	return "these checks still fail: " + strings.Join(names, "; ")
}
