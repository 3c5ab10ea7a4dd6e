package engine

import (
	"context"
	"fmt"
	"slices"

	"agent/reins/engine/internal/guard"
	"agent/reins/store/journal"
	"agent/reins/tools"
)

// ApprovalMode says which calls run unasked.
type ApprovalMode string

// The approval modes. A read runs in all of them.
const (
	ApproveRead  ApprovalMode = "read"  // everything else is denied
	ApproveAsk   ApprovalMode = "ask"   // everything else asks
	ApproveEdits ApprovalMode = "edits" // writes in the workspace run too; risky calls ask
	ApproveAll   ApprovalMode = "all"   // everything runs
)

// ApprovalModes returns the modes, strictest first.
func ApprovalModes() []ApprovalMode {
	return []ApprovalMode{ApproveRead, ApproveAsk, ApproveEdits, ApproveAll}
}

func (m ApprovalMode) check() error {
	if !slices.Contains(ApprovalModes(), m) {
		return fmt.Errorf("%q is no approval mode; use one of %v", m, ApprovalModes())
	}
	return nil
}

func (m ApprovalMode) runs(effect tools.Effect) bool {
	return effect == tools.Read || m == ApproveAll || m == ApproveEdits && effect == tools.Write
}

// denials is what the model is told, by who denied the call.
var denials = map[string]journal.Result{
	"mode": {
		Outcome: journal.Denied, Note: "denied: read-only",
		Output: "Denied: this session may only read files in the workspace. Tell the user what you would do instead.",
	},
	"unattended": {
		Outcome: journal.Denied, Note: "denied: needs approval",
		Output: "Denied: this call needs the user's approval, and no one is here to give it. Do what you can without it, and say what is left.",
	},
	"user": {
		Outcome: journal.Denied, Note: "denied",
		Output: "The user denied this call, so it was not run. Do not repeat it. Ask what they want instead.",
	},
}

// decide settles whether an action may run, asking the user if need be. A nil result lets it run.
// What a guard objects to runs in no mode unless the user lets it through.
func (t *task) decide(ctx context.Context, call journal.Call, action tools.Action, objection guard.Verdict) (denial *journal.Result, err error) {
	decided := journal.Decided{Action: describe(call, action)}
	decided.Objection = objection.Note
	switch mode := t.session.Approval(); {
	case mode.runs(action.Effect) && objection.Guard == "":
		return nil, nil
	case mode == ApproveRead:
		decided.By = "mode"
	case t.config.Unattended:
		decided.By = "unattended"
	default:
		decided.By = "user"
		if decided.Approved, err = t.askUser(ctx, call.ID, decided.Action, action.Change); err != nil {
			return nil, err
		}
	}
	t.log.recordFor(call.ID, decided)
	switch {
	case decided.Approved:
		return nil, nil
	case objection.Guard != "" && decided.By != "mode":
		return new(refusal(objection)), nil
	default:
		return new(denials[decided.By]), nil
	}
}

// question is a call that waits for the user.
type question struct {
	call   string
	answer chan bool
}

func (t *task) askUser(ctx context.Context, call string, action journal.Action, change *tools.Change) (approved bool, err error) {
	q := &question{call: call, answer: make(chan bool, 1)}
	t.question.Store(q)
	asked := journal.Asked{Action: action}
	if change != nil {
		asked.Diff = hideKey(change.Diff, t.config.Model)
	}
	t.log.move(journal.Waiting)
	t.log.recordFor(call, asked)
	t.budget.stopClock()
	defer t.budget.startClock()
	if err := t.commit(); err != nil {
		return false, err
	}
	select {
	case approved = <-q.answer:
	case <-ctx.Done():
	}
	return approved, context.Cause(ctx)
}

// answer takes the first answer to the open question, and no other.
func (t *task) answer(call string, approve bool) {
	if q := t.question.Load(); q != nil && q.call == call && t.question.CompareAndSwap(q, nil) {
		q.answer <- approve
	}
}

// Answer approves or denies the call that the task is waiting on. An answer to any other call is ignored.
func (s *Session) Answer(call string, approve bool) {
	if t := s.running.Load(); t != nil {
		t.answer(call, approve)
	}
}

// Approval returns what runs unasked in this session.
func (s *Session) Approval() ApprovalMode {
	return *s.approval.Load()
}

// SetApproval changes what runs unasked, from the next call on.
func (s *Session) SetApproval(mode ApprovalMode) {
	s.approval.Store(&mode)
}
