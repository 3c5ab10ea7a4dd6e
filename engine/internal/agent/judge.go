package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"agent/reins/engine/internal/check"
	"agent/reins/engine/internal/guard"
	"agent/reins/engine/internal/lists"
	"agent/reins/engine/internal/model"
	"agent/reins/store/journal"
	"agent/reins/tools"

	_ "embed"
)

// This file is the optional judge: a second opinion from a model, on whether a task is complete or going anywhere.

const (
	judgeEvery   = 10   // rounds
	judgedSteps  = 12   // the latest ones
	judgedBytes  = 400  // of each one's arguments, and of its output
	judgedGoal   = 4000 // bytes
	judgeSchema  = `{"type":"object","properties":{"reason":{"type":"string"},"verdict":{"enum":["yes","no"]}},"required":["reason","verdict"],"additionalProperties":false}`
	isItComplete = "Does the record show that everything that the goal asks to be done was done? If the goal only asks for an answer, say yes."
	isItGoing    = "The work is still under way. Is it getting closer to the goal?"
)

//go:embed judge.md
var judgePrompt string

// judgeCompletion is the last of the completion checks, if the judge is on and has an opinion.
func (v *verifier) judgeCompletion(ctx context.Context, passed []journal.Check) []journal.Check {
	if !v.Config.Guards.Judge {
		return nil
	}
	yes, reason, heard := v.askJudge(ctx, passed, isItComplete)
	if !heard {
		return nil
	}
	return []journal.Check{{Kind: "judge", Passed: yes, Detail: reason}}
}

// judgeProgress may turn a round's verdict into a pause. It asks only with cause: a guard's hint, or a long task.
func (v *verifier) judgeProgress(ctx context.Context, verdict guard.Verdict) guard.Verdict {
	if !v.Config.Guards.Judge || verdict.Pause || verdict.Guard == "" && v.Log.Task().Spent.Rounds%judgeEvery != 0 {
		return verdict
	}
	if yes, reason, heard := v.askJudge(ctx, nil, isItGoing); heard && !yes {
		return guard.Verdict{Guard: "judge", Pause: true, Note: "the judge finds that the task is going nowhere: " + reason}
	}
	return verdict
}

// askJudge never stops a task by failing: with no verdict, the task goes on as if there were no judge.
func (v *verifier) askJudge(ctx context.Context, passed []journal.Check, question string) (yes bool, reason string, heard bool) {
	reply, err := v.Router.SideRequest(ctx, "judge", model.SideRequest{System: judgePrompt, Question: recordForJudge(v.Log.State(), passed) + question, Schema: json.RawMessage(judgeSchema)})
	if err != nil {
		if ctx.Err() == nil {
			v.Log.Notice("The judge could not be asked: " + err.Error())
		}
		return false, "", false
	}
	var opinion struct{ Reason, Verdict string }
	_ = json.Unmarshal([]byte(check.JSONIn(reply.Text)), &opinion) // what does not parse has no verdict
	verdict := strings.ToLower(opinion.Verdict)
	if verdict != "yes" && verdict != "no" {
		v.Log.Notice("The judge gave no verdict.")
		return false, "", false
	}
	return verdict == "yes", tools.Cap(opinion.Reason, judgedBytes), true
}

// recordForJudge is all that the judge sees.
func recordForJudge(session journal.Session, passed []journal.Check) string {
	var text strings.Builder
	fmt.Fprintf(&text, "Goal:\n%s\n\nRecord of %s:\n", tools.Cap(strings.Join(session.Messages, "\n"), judgedGoal), lists.Plural(len(session.Steps), "call"))
	for _, step := range session.Steps[max(0, len(session.Steps)-judgedSteps):] {
		fmt.Fprintf(&text, "- %s %s → %s: %q\n", step.Name, tools.Cap(step.Arguments, judgedBytes), step.Result.Outcome, tools.Cap(step.Result.Output, judgedBytes))
	}
	fmt.Fprintf(&text, "Files changed: %s\n", cmp.Or(strings.Join(session.Evidence().Files, ", "), "none"))
	for _, c := range passed {
		fmt.Fprintf(&text, "Check passed: %s %s\n", c.Kind, c.Subject)
	}
	return text.String() + "\n"
}
