package agent

import (
	"context"
	"slices"
	"strings"

	"agent/reins/engine"
	"agent/reins/store/journal"
	"agent/reins/tools"
)

// This file is plan mode. The tools on offer stay as they are, and the gate denies the rest, so that accepting a plan keeps the prompt cache.

const (
	planPrompt = "Change nothing yet. Read what you need. Then answer with a numbered list of the edits that you would make, each with its file, for this request:\n"

	guidedLooks = 3 // calls that a guided model may make before its plan
)

// onlyLooks is true of a call that is risky for what it sees, such as a fetch or a read outside the workspace. It may ask in plan mode.
func onlyLooks(action tools.Action) bool {
	return action.Change == nil && !action.Command && action.Source.Name == "" && !action.Sends
}

// updatePlanning tells the model when plan mode begins and ends, and again with each message.
func (s *state) updatePlanning(hasNewMessage bool) {
	session := s.Log.State()
	switch wasTold := session.LastHint(journal.AboutPlanning).Plans; {
	case s.parent != nil: // its answer is for its parent
	case s.Settings.Planning() && (hasNewMessage || !wasTold):
		s.Log.Record(journal.Hint{About: journal.AboutPlanning, Plans: true, Text: planPrompt + tools.Cap(strings.Join(session.Messages, "\n"), maxRepeated)})
	case !s.Settings.Planning() && wasTold:
		s.Log.Record(journal.Hint{About: journal.AboutPlanning, Text: "Planning is over, and you may change files."})
	}
}

// onlyPlans reports whether an answer is a proposal. If files were changed before plan mode began, the verdict still judges those.
func (s *state) onlyPlans() bool {
	return s.Settings.Planning() && len(s.Log.State().Changes) == 0
}

// hasLookedEnough reports whether a guided model must give its plan now. Once it has read a file, it wanders off if it may.
func hasLookedEnough(session journal.Session) bool {
	steps := session.Steps[session.JobStart:]
	return len(steps) >= guidedLooks || slices.ContainsFunc(steps, func(step journal.Step) bool { return step.Result != nil && len(step.Result.Seen) > 0 })
}

// followsPlan reports whether the latest message is a plan that has been accepted.
func followsPlan(session journal.Session) bool {
	for i, event := range slices.Backward(session.Conversation) {
		if _, isMessage := event.Body.(journal.Message); isMessage && i > 0 {
			before, _ := session.Conversation[i-1].Body.(journal.Hint)
			return before.About == journal.AboutPlanning && !before.Plans
		}
	}
	return false
}

// openPlan returns the plan that was waiting for the user when the task stopped, if there is one.
func (s *state) openPlan() (plan journal.Reply, found bool) {
	session := s.Log.State()
	if len(session.Conversation) > 0 {
		plan, found = session.Conversation[len(session.Conversation)-1].Body.(journal.Reply)
	}
	return plan, found && s.onlyPlans() && isAnswer(plan) && !plan.Interrupted && len(session.Queued) == 0
}

// propose puts a plan to the user. One that they accept is queued with its request, and so becomes a task of its own.
func (v *verifier) propose(ctx context.Context, plan string) (complete bool, err error) {
	if v.Config.Unattended || v.parent != nil {
		return true, nil
	}
	action := journal.Action{Tool: journal.PlanTool, Subject: plan}
	answer, err := v.gate.approver.askUser(ctx, "", journal.Asked{Action: action})
	if err != nil {
		return false, err
	}
	text := strings.TrimSpace(v.Log.Mask.HideMessage(answer.Text))
	accepted := answer.Choice.Accepts()
	v.Log.Record(journal.Decided{Action: action, Authority: journal.Authority{By: byUser, Rule: string(answer.Choice), From: answer.From}, Approved: accepted})
	v.Log.Move(journal.Observing)
	v.Log.Move(journal.Reflecting)
	switch {
	case accepted:
		if answer.Choice == engine.Edited && text != "" {
			plan = text
		}
		v.Settings.Change(func(setup *journal.Setup) { setup.Plans = false })
		v.Settings.Record()
		v.updatePlanning(false)
		v.Log.Record(journal.Queued{Text: strings.Join(v.Log.State().Messages, "\n\n") + "\n\nFollow this plan:\n\n" + strings.TrimSpace(plan)})
	case text != "":
		v.Log.Record(journal.Queued{Text: text})
	}
	return accepted || len(v.Log.State().Queued) == 0, nil
}
