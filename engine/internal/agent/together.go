package agent

import (
	"context"
	"slices"
	"strings"

	"agent/reins/store/journal"
)

// This file lets one answer approve several calls of a reply.

// maxTogether is how many further calls one question shows.
const maxTogether = 20

// laterQuestions prepares the rest of a reply's calls, and returns those that would ask. One that cannot be prepared yet asks in its turn.
func (a *approver) laterQuestions(ctx context.Context, calls []journal.Call) (later []journal.LaterCall) {
	for _, call := range calls[:min(len(calls), maxTogether)] {
		action, err := a.Tools.ForModel().Prepare(ctx, a.env(), call.Name, call.Arguments)
		if err != nil {
			continue
		}
		p := proposal{call: call, action: action}
		if d, _ := a.applyPolicy(ctx, &p); d.By == "" {
			later = append(later, p.asLater())
		}
	}
	return later
}

func (p proposal) asLater() journal.LaterCall {
	later := journal.LaterCall{Call: p.call.ID, Action: p.describe()}
	if p.action.Change != nil {
		later.Diff = p.action.Change.Diff
	}
	return later
}

func (a *approver) approveLater(later []journal.LaterCall, from string) {
	a.approved, a.from = map[string]journal.LaterCall{}, from
	for _, call := range later {
		a.approved[call.Call] = call
	}
}

// wasApproved reports whether the user has let a call through already, and it would still do what they were shown.
func (a *approver) wasApproved(p proposal) bool {
	shown, found := a.approved[p.call.ID]
	delete(a.approved, p.call.ID) // a further step asks for itself
	now := p.asLater()
	return found && now.Subject == shown.Subject && now.Effect == shown.Effect && now.Why == shown.Why && now.Sandboxed == shown.Sandboxed &&
		now.Objection == "" && slices.Equal(changedLines(now.Diff), changedLines(shown.Diff))
}

// changedLines leaves out a diff's line numbers and context, which an earlier edit of the file may have moved.
func changedLines(diff string) []string {
	return slices.DeleteFunc(slices.Collect(strings.Lines(diff)), func(line string) bool { return line[0] != '+' && line[0] != '-' })
}
