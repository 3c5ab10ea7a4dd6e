package agent

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"agent/reins/engine/internal/check"
	"agent/reins/engine/internal/eventlog"
	"agent/reins/engine/internal/guard"
	"agent/reins/engine/internal/mention"
	"agent/reins/store/journal"
	"agent/reins/tools"
)

// verifier decides whether an answer completes the task. It goes by the guards, the checks and the form, and never by the model's word.
type verifier struct {
	*state
	gate     *gate
	reviewed int // how many messages the task had when the model was last shown its changes

	remindedOf [2]int // the message and the part in which it was last told of a failed command
}

// judgeAnswer reports whether the task is complete. If it is not, the model has been told why, or the error stops the task.
func (v *verifier) judgeAnswer(ctx context.Context, answer journal.Reply) (complete bool, err error) {
	v.Log.Move(journal.Reflecting)
	if len(v.Log.State().Queued) > 0 {
		return false, nil
	}
	if verdict := v.guards.Answer(v.Log.State(), answer); verdict.Guard != "" {
		return false, v.applyGuard(ctx, verdict)
	}
	if v.onlyPlans() {
		return v.propose(ctx, answer.Text)
	}
	if verdict := v.judgeFailure(); verdict.Guard != "" {
		return false, v.applyGuard(ctx, verdict)
	}
	if v.nextPart(ctx) || v.remindOfTargets() {
		return false, nil
	}
	if verdict := judgeTargets(v.Log.State()); verdict.Guard != "" {
		return false, v.applyGuard(ctx, verdict)
	}
	if complete, err = v.checkCompletion(ctx, answer.Text); complete {
		v.memory.ApplyForm(ctx)
	}
	return complete, err
}

// checkCompletion runs the checks. Failures go back to the model a few times, and then fail the task.
func (v *verifier) checkCompletion(ctx context.Context, answer string) (complete bool, err error) {
	v.updateChecks()
	if err := v.Tools.CheckTrust(); err != nil {
		return false, err
	}
	checks, err := v.runChecks(ctx, answer)
	if err != nil {
		return false, err
	}
	if slices.ContainsFunc(checks, failedCommand) {
		v.failedAt = new(len(v.Log.State().Steps))
	}
	if !slices.ContainsFunc(checks, failed) && ctx.Err() == nil {
		more, err := v.checkRequest(ctx)
		if checks = append(checks, more...); err != nil {
			return false, err
		}
	}
	var unchanged guard.Verdict
	if !slices.ContainsFunc(checks, failed) && !v.Log.State().Required.Settles() && !wroteNamedFileOutside(v.Log.State()) {
		unchanged = v.guards.Unchanged(v.Log.State())
	}
	if !slices.ContainsFunc(checks, failed) && unchanged.Guard == "" {
		if v.review(checks) {
			return false, nil
		}
		checks = append(checks, v.judgeCompletion(ctx, checks)...)
	}
	if ctx.Err() != nil {
		return false, context.Cause(ctx)
	}
	if len(checks) > 0 || len(v.Log.State().Checks) > 0 {
		v.Log.Record(journal.Checked{Checks: checks})
	}
	if !slices.ContainsFunc(checks, failed) {
		return unchanged.Guard == "", v.applyGuard(ctx, unchanged)
	}
	if v.hasProgressed(checks) {
		v.keepProgress(checks)
		return false, nil
	}
	if v.failedChecks++; v.failedChecks > v.maxRepairs() && v.restart(ctx, failures(checks)) {
		return false, nil
	}
	v.Log.Record(journal.Hint{Guard: "completion", Text: check.Hint(checks)})
	if v.failedChecks > v.Config.Guards.Completion {
		return false, eventlog.Fail(journal.Unproven, "the model has answered, but "+failures(checks))
	}
	return false, nil
}

// judgeEarly runs the task's check commands before the model has answered. If one fails, it keeps the work or starts
// another attempt, and reports whether it has done either.
func (v *verifier) judgeEarly(ctx context.Context) (acted bool, err error) {
	var checks []journal.Check
	if session := v.Log.State(); !session.Required.Settles() {
		checks, err = v.runRequestsCheck(ctx, session.FoundCheck())
	} else if err = v.Tools.CheckTrust(); err == nil {
		checks, err = v.runChecks(ctx, "")
	}
	if checks = slices.DeleteFunc(checks, func(c journal.Check) bool { return !failedCommand(c) }); len(checks) == 0 || err != nil {
		return false, err
	}
	if v.hasProgressed(checks) {
		v.keepProgress(checks)
		return true, nil
	}
	return v.restart(ctx, failures(checks)), nil
}

// review shows a guided model what it has changed beside the request, once, unless a check has shown the work to be done.
// It reports whether it did.
func (v *verifier) review(checks []journal.Check) bool {
	session := v.Log.State()
	proven := session.Required.Settles() || !session.Baseline.Passed && slices.ContainsFunc(checks, func(c journal.Check) bool { return c.Kind == "command" })
	if !v.Config.Guards.Review || !v.isGuided() || proven || v.reviewed == len(session.Messages) {
		return false
	}
	recap, hasLoss := v.Files.Recap(session.Changes)
	if recap == "" || !hasLoss && session.Parts == nil { // shown one edit, a small model makes it again, and then reverses it
		return false
	}
	v.reviewed = len(session.Messages)
	v.Log.Record(journal.Hint{
		Guard: "review", Note: "the model is shown what it has changed",
		Text: "This is all that you have changed:\n" + recap + "\n\nThe request was:\n" + tools.Cap(strings.Join(session.Messages, "\n"), maxRepeated) +
			"\n\nIf that is what was asked, give your full answer now. If not, put it right first.",
	})
	return true
}

// checkRequest runs the form's check or the project's, if the user gave none. It then makes sure that no check has passed by an altered test.
func (v *verifier) checkRequest(ctx context.Context) (checks []journal.Check, err error) {
	required := v.Log.State().Required
	commands := slices.Concat(required.Commands, required.Outputs)
	if !required.Settles() && v.Config.Guards.EarlyStop > 0 {
		if request, found := v.form(ctx), v.Log.State().FoundCheck(); found != "" {
			if checks, err = v.runRequestsCheck(ctx, found); err != nil || slices.ContainsFunc(checks, failed) {
				return checks, err
			}
			commands = []string{found} // also if it may not run: the user will run it
		} else if evidence := v.Log.State().Evidence(); request.Surely(journal.ChangeFiles) && evidence.Command != "" && check.OnlyTestsChanged(v.Log.State().Changes) {
			commands = []string{evidence.Command} // the evidence would show it as if it were a check
		}
	}
	if len(commands) == 0 {
		return checks, nil
	}
	measure := check.Measure{Commands: commands, FailedAt: v.lastFailure(commands)}
	altered := func() []journal.Check {
		return check.AlteredTests(ctx, v.Log.State(), measure, v.env(), v.Files.Workspace())
	}
	if altered() != nil && v.form(ctx).KeepsTests() {
		checks = append(checks, altered()...) // the form may have excused some
	}
	return checks, nil
}

// lastFailure is how many steps the task had made when one of the commands last failed, or -1. What is to be fixed has failed at the start.
func (v *verifier) lastFailure(commands []string) int {
	session, at := v.Log.State(), -1
	if v.failedAt != nil {
		at = *v.failedAt
	} else if session.Request.Kind == journal.KindFix {
		at = 0
	}
	for i, step := range session.Steps {
		runsOne := slices.ContainsFunc(commands, func(command string) bool { return strings.Contains(step.Subject, command) })
		if runsOne && step.Result != nil && step.Result.ExitCode != nil && *step.Result.ExitCode != 0 {
			at = max(at, i+1)
		}
	}
	return at
}

// wroteNamedFileOutside reports whether a file that the user named, and that no snapshot covers, was written during the task.
func wroteNamedFileOutside(session journal.Session) bool {
	workspace := session.Task.Workspace
	return slices.ContainsFunc(mention.Named(strings.Join(session.Messages, "\n"), workspace, nil), func(name string) bool {
		file := mention.Path(workspace, name)
		info, err := os.Stat(file)
		return err == nil && !strings.HasPrefix(file, workspace+string(filepath.Separator)) && info.ModTime().After(session.Task.Started)
	})
}

// runRequestsCheck passes the command through the gate, unless it has just run. If it may not run, there is no check.
func (v *verifier) runRequestsCheck(ctx context.Context, command string) ([]journal.Check, error) {
	result := reusableResult(v.Log.State().Steps, command)
	if result == nil && v.Log.State().Prefix.Offers("shell") {
		if err := v.gate.stageCheck(ctx, command); err != nil {
			return nil, err
		}
		v.Log.Move(journal.Reflecting)
		steps := v.Log.State().Steps
		result = steps[len(steps)-1].Result
	}
	if result == nil || result.Outcome != journal.OK && result.Outcome != journal.Errored {
		return nil, nil
	}
	return []journal.Check{check.OfResult(command, *result)}, nil
}

// reusableResult returns an earlier result that makes running the command needless: a denial, or a run after which
// nothing can have changed. Otherwise it returns nil.
func reusableResult(steps []journal.Step, command string) *journal.Result {
	outdated := false
	for _, step := range slices.Backward(steps) {
		if result := step.Result; step.Name == "shell" && step.Subject == command && result != nil {
			if result.Outcome == journal.Denied || !outdated && result.ExitCode != nil {
				return result
			}
		}
		outdated = outdated || step.Changed() || step.Intent != nil && step.Intent.Effect != string(tools.Read)
	}
	return nil
}

func failed(c journal.Check) bool {
	return !c.Passed
}

func failedCommand(c journal.Check) bool {
	return failed(c) && (c.Kind == "command" || c.Kind == "output")
}

func failures(checks []journal.Check) string {
	var names []string
	for _, c := range checks {
		if failed(c) {
			names = append(names, strings.TrimSpace(strings.Replace(c.Kind, "test", "the change to the test", 1)+" "+c.Subject))
		}
	}
	if len(names) == 1 {
		return "this check still fails: " + names[0]
	}
	return "these checks still fail: " + strings.Join(names, "; ")
}
