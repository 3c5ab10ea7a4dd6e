package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"agent/reins/store/journal"
	"agent/reins/tools"
)

// Choice is what the user answers when a call asks for approval.
type Choice string

// The choices. Each Always is a Yes that also keeps the question's Always rules, if it has any.
// For a write in the workspace, either of them sets the session's mode to ApproveEdits.
const (
	No                Choice = "no"
	Yes               Choice = "yes"
	AlwaysInSession   Choice = "always in this session"
	AlwaysInWorkspace Choice = "always in this workspace"
	Edited            Choice = "edited" // run another command in its place, unless a deny rule forbids that one
)

// Answer is the user's word on a call. Its zero value denies.
type Answer struct {
	Choice Choice
	Text   string // with No, a reason that the model will hear; with Edited, the command
}

// Answer settles the call that the task is waiting on. An answer to any other call is ignored.
func (s *Session) Answer(call string, answer Answer) {
	t := s.running.Load()
	if t == nil {
		return
	}
	if q := t.question.Load(); q != nil && q.call == call && t.question.CompareAndSwap(q, nil) { // the first answer, and no other
		q.answer <- answer
	}
}

// question is a call that waits for the user.
type question struct {
	call   string
	answer chan Answer
}

func (t *task) askUser(ctx context.Context, p proposal, always []string) (answer Answer, err error) {
	q := &question{call: p.call.ID, answer: make(chan Answer, 1)}
	t.question.Store(q)
	asked := journal.Asked{Action: p.describe(), Always: always, Earlier: p.earlier}
	if change := p.action.Change; change != nil {
		asked.Diff = change.Diff
	} else if mayChangeAnything(p.action) {
		asked.Uncovered = t.uncovered(ctx)
	}
	t.log.move(journal.Waiting)
	t.log.recordFor(p.call.ID, asked)
	t.budget.stopClock()
	defer t.budget.startClock()
	if err := t.commit(); err != nil {
		return answer, err
	}
	select {
	case answer = <-q.answer:
	case <-ctx.Done():
	}
	answer.Text = strings.ToValidUTF8(answer.Text, "\uFFFD")
	return answer, context.Cause(ctx)
}

// follow does as the user has answered.
func (t *task) follow(ctx context.Context, p *proposal, answer Answer, always []string) ruling {
	choice := answer.Choice
	isAlways := choice == AlwaysInSession || choice == AlwaysInWorkspace
	switch {
	case choice == Yes, isAlways && len(always) == 0, choice == Edited && answer.Text == p.action.Subject:
		return allowed(byUser, string(Yes))
	case isAlways && p.action.Effect == tools.Write:
		if !t.session.Approval().runs(tools.Write) {
			t.session.SetApproval(ApproveEdits)
		}
		return allowed(byUser, fmt.Sprintf("%s: %s", AlwaysInSession, ApproveEdits))
	case isAlways:
		t.keepRules(always, choice)
		return allowed(byUser, fmt.Sprintf("%s: %s", choice, strings.Join(always, ", ")))
	case choice == Edited && p.action.Command:
		return t.edit(ctx, p, answer.Text)
	case choice == No && strings.TrimSpace(answer.Text) != "":
		r := denied(byUser, string(No), "denied", "The user denied this call, so it was not run. Do not repeat it.")
		r.reason = tools.Cap(t.log.mask.HideMessage(answer.Text), t.outputLimit()/2)
		return r
	}
	return denied(byUser, string(No), "denied", "The user denied this call, so it was not run. Do not repeat it. Ask what they want instead.")
}

// edit puts the user's command in place of the model's, and keeps the call's other arguments.
func (t *task) edit(ctx context.Context, p *proposal, command string) ruling {
	arguments := map[string]json.RawMessage{}
	_ = json.Unmarshal([]byte(p.call.Arguments), &arguments) // they have passed the schema
	arguments["command"], _ = json.Marshal(command)
	encoded, _ := json.Marshal(arguments)
	env := t.env()
	if p.action.Escapes { // that is what the user was asked
		env.Sandbox.Mode = "off"
	}
	action, err := t.session.engine.tools.Prepare(ctx, env, p.call.Name, string(encoded))
	if err != nil {
		return denied(byUser, string(Edited), "not run", "The user changed this command, and theirs could not be run: "+err.Error())
	}
	*p = proposal{call: p.call, action: action, typed: string(Edited)}
	r, _ := t.weigh(ctx, p)
	return r
}

// withEdit tells the model which command a result is of, if that is not its own.
func (p proposal) withEdit(result journal.Result) journal.Result {
	if p.typed == string(Edited) {
		result.Output = fmt.Sprintf("The user changed the command to:\n%s\n\n%s", p.action.Subject, result.Output)
	}
	return result
}
