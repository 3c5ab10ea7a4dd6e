package agent

import (
	"context"
	"slices"
	"strings"

	"agent/reins/engine"
	"agent/reins/engine/internal/check"
	"agent/reins/store/journal"
	"agent/reins/tools"
)

// This file runs a task's check before the model changes anything, so that the model sees the real failure.

// runBaseline runs the user's checks, or else the one that the request names, or else the project's own.
// named is the files that the request names.
func (c *contextLoader) runBaseline(ctx context.Context, named []string) error {
	session := c.Log.State()
	request := session.Request
	switch {
	case len(session.Messages) > 1 || c.Settings.Approval() == engine.ApproveRead:
		return nil
	case session.Required.Settles():
		return c.runUsersChecks(ctx)
	case !request.Surely(journal.ChangeFiles) || !session.Prefix.Offers("shell"):
		return nil
	case request.Check != "":
		if !check.RunsTests(request.Check) { // another command, such as a deployment, must not come before the change
			return nil
		}
		_, err := c.runFirst(ctx, request.Check)
		return err
	case c.Config.Guards.ProjectCheck && (request.Kind == journal.KindFix || request.Kind == journal.KindModify || request.Kind == journal.KindAdd):
		return c.runProjectCheck(ctx, named)
	}
	return nil
}

func (c *contextLoader) runUsersChecks(ctx context.Context) error {
	if err := c.Tools.CheckTrust(); err != nil || checkCommands(c.Log.State().Work) == nil {
		return err
	}
	defer c.Log.Busy("Running the checks")()
	checks, err := c.runChecks(ctx, "")
	if hint := check.BaselineHint(checks); hint != "" && err == nil && ctx.Err() == nil {
		c.Log.Record(journal.Hint{Text: hint})
	}
	return err
}

// runFirst passes a command through the gate, where the user may decline it.
func (c *contextLoader) runFirst(ctx context.Context, command string) (journal.Result, error) {
	if err := c.gate.stageCheck(ctx, command); err != nil {
		return journal.Result{}, err
	}
	steps := c.Log.State().Steps
	result := *steps[len(steps)-1].Result
	switch result.Outcome {
	case journal.Denied:
		c.Log.Record(journal.Hint{Text: "Do the request without running that."})
	case journal.OK: // a small model would answer that the tests pass
		c.Log.Record(journal.Hint{Text: "That passes before any change. Now do the request: " + tools.Cap(latestMessage(c.Log.State()), maxRepeated)})
	}
	return result, nil
}

// withLastLines shortens the output of tests that have passed, which is of no use and slow to read. It must still show that some ran.
func withLastLines(result journal.Result) journal.Result {
	lines, short := slices.Collect(strings.Lines(strings.TrimRight(result.Output, "\n")+"\n")), result
	if short.Output = strings.Join(lines[max(0, len(lines)-3):], ""); check.RanTests(result) && check.RanTests(short) {
		return short
	}
	return result
}

// runProjectCheck makes the project's tests the task's check, unless they cannot run or fail for some other reason than the request's.
func (c *contextLoader) runProjectCheck(ctx context.Context, named []string) error {
	command := check.OfProject(ctx, c.Log.Task().Workspace, named)
	if command == "" {
		return nil
	}
	result, err := c.runFirst(ctx, command)
	switch passed := result.Outcome == journal.OK; {
	case err != nil, result.Outcome == journal.Denied:
	case check.RanTests(result) && (passed || c.isAboutFailure(ctx, named, command+"\n"+result.Output)):
		c.Log.Record(journal.Baseline{Command: command, Passed: passed})
	case !passed:
		c.Log.Record(journal.Hint{Text: "That failed before you began, and is not your task. Do the request."})
	}
	return err
}

// isAboutFailure reports whether the request is to mend a failure: that names one of the request's files, or the model says so.
func (c *contextLoader) isAboutFailure(ctx context.Context, named []string, failure string) bool {
	if c.Log.State().Request.Kind != journal.KindFix {
		return false
	}
	return check.Mentions(failure, named) || c.wantsTestsMended(ctx)
}
