package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"agent/reins/engine"
	"agent/reins/engine/internal/changes"
	"agent/reins/engine/internal/guard"
	"agent/reins/engine/internal/policy"
	"agent/reins/store/journal"
	"agent/reins/tools"
)

// Who can decide on a call.
const (
	byUser  = "user"
	byMode  = "mode"
	byRule  = "rule"
	byNoOne = "unattended"
)

// proposal is a prepared call, or a further step of one, that awaits a decision.
type proposal struct {
	call      journal.Call
	action    tools.Action
	objection guard.Verdict   // it runs in no mode unless the user lets it through
	typed     string          // "typed" or "edited", if the user wrote it
	earlier   *journal.Result // of the step before, if there was one
	later     []journal.Call  // those that follow it in its reply
}

func (p proposal) describe() journal.Action {
	a := p.action
	return journal.Action{
		Tool: p.call.Name, Subject: a.Subject, Effect: string(a.Effect), Why: a.Why,
		Command: a.Command, Sandboxed: a.Sandboxed, Escapes: a.Escapes, Objection: p.objection.Note,
		Source: a.Source.Name, Version: a.Source.Version, Hash: a.Source.Hash,
	}
}

func (p proposal) intent(d decision) journal.Intent {
	return journal.Intent{Action: p.describe(), Authority: d.Authority}
}

// withEdit tells the model which command a result is of, if that is not its own.
func (p proposal) withEdit(result journal.Result) journal.Result {
	if p.typed == string(engine.Edited) {
		result.Output = fmt.Sprintf("The user changed the command to:\n%s\n\n%s", p.action.Subject, result.Output)
	}
	return result
}

// decision says whether a call may run, and who decided. An empty By means that the user must be asked.
type decision struct {
	journal.Authority
	denial *journal.Result // what the model is told; nil lets the call run
	reason string          // the user's, for a denial
}

func allowed(by, rule string) decision {
	return decision{Authority: journal.Authority{By: by, Rule: rule}}
}

func denied(by, rule, note, output string) decision {
	d := allowed(by, rule)
	d.denial = &journal.Result{Outcome: journal.Denied, Note: note, Output: output}
	return d
}

// approver decides whether a call may run: by the rules and the mode, or else by asking the user.
type approver struct {
	*state
	approved map[string]journal.LaterCall // by ID: those that the user has let through with an earlier call
	from     string                       // where they did so

	mu      sync.Mutex
	waiting *question
}

// decide settles whether an action may run, asking the user if need be, who may edit it.
func (a *approver) decide(ctx context.Context, p *proposal) (decision, error) {
	d, always := a.applyPolicy(ctx, p)
	switch {
	case d.By == "" && a.wasApproved(*p):
		d = allowed(byUser, string(engine.YesToAll))
		d.From = a.from
	case d.By == "":
		asked := a.question(ctx, *p, always)
		answer, err := a.askUser(ctx, p.call.ID, asked)
		if err != nil {
			return decision{}, err
		}
		if answer.Choice == engine.YesToAll {
			a.approveLater(asked.Later, answer.From)
		}
		d = a.applyAnswer(ctx, p, answer, always)
		d.From = answer.From
	case d.denial == nil:
		return d, nil // its intent will say who allowed it
	}
	if d.denial != nil && p.objection.Guard != "" && (d.By == byUser || d.By == byNoOne) {
		d.denial = new(refusal(p.objection))
	}
	if d.denial != nil {
		d.denial.Output += denialReasonSuffix(d.reason)
	}
	a.Log.RecordFor(p.call.ID, journal.Decided{Action: p.describe(), Authority: d.Authority, Approved: d.denial == nil, Reason: d.reason})
	return d, nil
}

// applyPolicy tries protected paths, deny rules, the approval mode and allow rules, in that order.
// If none decides, it returns the zero decision, and the rules that an answer of always would add.
func (a *approver) applyPolicy(ctx context.Context, p *proposal) (d decision, always []string) {
	deny, err := policy.Parse(slices.Concat(a.Config.Deny, a.Log.State().Forbidden)...)
	if err != nil {
		return denied(byRule, "", "denied: a bad rule", fmt.Sprintf("Denied: the user has a deny rule which %v. Tell them so.", err)), nil
	}
	mode := a.Settings.Approval()
	against, sure := deny.Forbids(p.action)
	protected, unguarded := a.Files.Protection.Forbids(p.call.Target(), p.action.Change), a.unguarded(ctx, p.action)
	ordinary := against == "" && unguarded == "" && p.objection.Guard == "" && !p.action.Escapes
	switch {
	case protected != "":
		return denied(byRule, "protect "+protected, "denied: protected",
			fmt.Sprintf("Denied: the user has protected %s, so it must stay as it is. Do not try another way. Change other files, or say what is left undone.", p.action.Subject)), nil
	case sure:
		return denied(byRule, against, "denied by a rule",
			fmt.Sprintf("Denied: the user's rule %q forbids this. Do not try another way to do it. Say what is left undone.", against)), nil
	case p.typed != "":
		return allowed(byUser, p.typed), nil
	case a.Settings.Planning() && p.action.Effect != tools.Read && !onlyLooks(p.action):
		return denied(byMode, "plan", "denied: plan mode", "Denied: you are only to plan for now. Put this step in your plan, and answer with the plan."), nil
	case ordinary && runsUnasked(mode, p.action.Effect):
		return allowed(byMode, string(mode)), nil
	case mode == engine.ApproveRead && p.action.Effect != tools.Read && !p.action.Escapes:
		return denied(byMode, string(mode), "denied: read-only",
			"Denied: this session may only read files in the workspace. Tell the user what you would do instead."), nil
	case ordinary:
		var rules string
		if rules, always = a.allowRules().Allows(ctx, a.env(), p.action); rules != "" {
			return allowed(byRule, rules), nil
		}
		if p.action.Effect == tools.Write {
			always = []string{string(engine.ApproveEdits)}
		}
	case unguarded != "" && a.Config.Unattended:
		return denied(byRule, "protect", "denied: a protected path has no copy",
			fmt.Sprintf("Denied: the user has protected %s, which could not be put back if this changed it. Use the file tools, and tell the user.", unguarded)), nil
	case against != "" && a.Config.Unattended:
		return denied(byRule, against, "denied: may break a rule",
			fmt.Sprintf("Denied: this command cannot be checked against the user's rule that forbids %q. "+
				"If it does not break the rule, write it plainly: name each program and argument, with no variables or globs.", against)), nil
	case against != "" && !p.action.Escapes:
		p.action.Why = fmt.Sprintf("cannot be checked against the deny rule %q", against)
	case unguarded != "":
		p.action.Why = "could change a protected path that has no copy: " + unguarded
	}
	if a.Config.Unattended {
		return denied(byNoOne, string(mode), "denied: needs approval",
			"Denied: this call needs the user's approval, and no one is here to give it. Do what you can without it, and say what is left."), nil
	}
	return decision{}, always
}

func runsUnasked(mode engine.ApprovalMode, effect tools.Effect) bool {
	return effect == tools.Read || mode == engine.ApproveAll || mode == engine.ApproveEdits && effect == tools.Write
}

// unguarded returns a protected path that the action could change and that has no copy to put back.
func (a *approver) unguarded(ctx context.Context, action tools.Action) string {
	if !a.Files.Protection.Any() || !changes.MayChangeAnything(action) {
		return ""
	}
	return a.Files.Protection.Among(a.Files.Uncovered(ctx))
}

// allowRules gathers the config's, the session's and the workspace's. One that cannot be read allows nothing.
func (a *approver) allowRules() policy.Rules {
	saved, _ := engine.SavedRules(a.Config.DataDir, a.Origin())
	rules, _ := policy.Parse(slices.Concat(a.Config.Allow, a.Log.State().Allowed, saved)...)
	return rules
}

// keepRules saves what the user has allowed. What cannot be saved for the workspace still holds for the session.
func (a *approver) keepRules(rules []string, scope engine.Choice) {
	for _, rule := range rules {
		if scope == engine.AlwaysInWorkspace {
			err := policy.SavedFor(a.Config.DataDir, a.Origin()).Add(rule)
			if err == nil {
				continue
			}
			a.Log.Notice(fmt.Sprintf("%q is allowed for this session only, as it could not be saved: %v", rule, err))
		}
		a.Log.Record(journal.Allowed{Rule: rule})
	}
}

// question is one that waits for the user.
type question struct {
	seq    int // of its event
	answer chan engine.Answer
}

func (a *approver) question(ctx context.Context, p proposal, always []string) journal.Asked {
	asked := journal.Asked{Action: p.describe(), Always: always, Earlier: p.earlier, Later: a.laterQuestions(ctx, p.later)}
	if change := p.action.Change; change != nil {
		asked.Diff = change.Diff
	}
	if changes.MayChangeAnything(p.action) || slices.ContainsFunc(asked.Later, func(later journal.LaterCall) bool { return later.Command }) {
		asked.Uncovered = a.Files.Uncovered(ctx)
	}
	return asked
}

func (a *approver) askUser(ctx context.Context, call string, asked journal.Asked) (answer engine.Answer, err error) {
	q := &question{answer: make(chan engine.Answer, 1)}
	a.mu.Lock()
	a.Log.Move(journal.Waiting)
	a.waiting, q.seq = q, a.Log.RecordFor(call, asked)
	a.mu.Unlock()
	defer a.take(q.seq)
	a.budget.stopClock()
	defer a.budget.startClock()
	if err := a.Log.Commit(); err != nil {
		return answer, err
	}
	select {
	case answer = <-q.answer:
	case <-ctx.Done():
	}
	answer.Text = strings.ToValidUTF8(answer.Text, "\uFFFD")
	return answer, context.Cause(ctx)
}

// take returns the waiting question, if it has this Seq, and only once.
func (a *approver) take(seq int) (q *question) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.waiting != nil && a.waiting.seq == seq {
		q, a.waiting = a.waiting, nil
	}
	return q
}

// answer may be called from any goroutine. Only the first answer counts.
func (a *approver) answer(seq int, answer engine.Answer) error {
	q := a.take(seq)
	if q == nil || a.ctx.Err() != nil {
		return engine.ErrNotAsking
	}
	q.answer <- answer
	return nil
}

// applyAnswer does as the user has answered.
func (a *approver) applyAnswer(ctx context.Context, p *proposal, answer engine.Answer, always []string) decision {
	choice := answer.Choice
	isAlways := choice == engine.AlwaysInSession || choice == engine.AlwaysInWorkspace
	switch {
	case choice == engine.YesToAll:
		return allowed(byUser, string(choice))
	case choice == engine.Yes, isAlways && len(always) == 0, choice == engine.Edited && answer.Text == p.action.Subject:
		return allowed(byUser, string(engine.Yes))
	case isAlways && p.action.Effect == tools.Write:
		if !runsUnasked(a.Settings.Approval(), tools.Write) {
			a.Settings.Change(func(setup *journal.Setup) { setup.Approval = string(engine.ApproveEdits) })
			a.Settings.Record()
		}
		return allowed(byUser, fmt.Sprintf("%s: %s", engine.AlwaysInSession, engine.ApproveEdits))
	case isAlways:
		a.keepRules(always, choice)
		return allowed(byUser, fmt.Sprintf("%s: %s", choice, strings.Join(always, ", ")))
	case choice == engine.Edited && p.action.Command:
		return a.edit(ctx, p, answer.Text)
	case choice == engine.No && strings.TrimSpace(answer.Text) != "":
		d := denied(byUser, string(engine.No), "denied", "The user denied this call, so it was not run. Do not repeat it.")
		d.reason = tools.Cap(a.Log.Mask.HideMessage(answer.Text), a.outputLimit()/2)
		return d
	}
	return denied(byUser, string(engine.No), "denied", "The user denied this call, so it was not run. Do not repeat it. Ask what they want instead.")
}

// edit puts the user's command in place of the model's, and keeps the call's other arguments.
func (a *approver) edit(ctx context.Context, p *proposal, command string) decision {
	arguments := map[string]json.RawMessage{}
	_ = json.Unmarshal([]byte(p.call.Arguments), &arguments) // they have passed the schema
	arguments["command"], _ = json.Marshal(command)
	encoded, _ := json.Marshal(arguments)
	env := a.env()
	if p.action.Escapes { // that is what the user was asked
		env.Sandbox.Mode = "off"
	}
	action, err := a.Tools.ForUser(ctx, p.call.Name).Prepare(ctx, env, p.call.Name, string(encoded))
	if err != nil {
		return denied(byUser, string(engine.Edited), "not run", "The user changed this command, and theirs could not be run: "+err.Error())
	}
	*p = proposal{call: p.call, action: action, typed: string(engine.Edited)}
	d, _ := a.applyPolicy(ctx, p)
	return d
}

// denialReasonSuffix passes on the user's reason for a denial, if they gave one.
func denialReasonSuffix(reason string) string {
	if reason = strings.TrimSpace(reason); reason == "" {
		return ""
	}
	return "\nThe user says: " + reason
}
