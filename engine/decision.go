package engine

import (
	"context"
	"fmt"
	"strings"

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
}

func (p proposal) describe() journal.Action {
	a := p.action
	return journal.Action{
		Tool: p.call.Name, Subject: a.Subject, Effect: string(a.Effect), Why: a.Why,
		Command: a.Command, Sandboxed: a.Sandboxed, Escapes: a.Escapes, Objection: p.objection.Note,
		Source: a.Source.Name, Version: a.Source.Version, Hash: a.Source.Hash,
	}
}

func (p proposal) intent(r ruling) journal.Intent {
	return journal.Intent{Action: p.describe(), Authority: r.Authority}
}

// ruling is a decision, and who made it.
type ruling struct {
	journal.Authority
	denial *journal.Result // what the model is told; nil lets the call run
	reason string          // the user's, for a denial
}

func allowed(by, rule string) ruling {
	return ruling{Authority: journal.Authority{By: by, Rule: rule}}
}

func denied(by, rule, note, output string) ruling {
	r := allowed(by, rule)
	r.denial = &journal.Result{Outcome: journal.Denied, Note: note, Output: output}
	return r
}

// decide settles whether an action may run, asking the user if need be, who may edit it.
func (t *task) decide(ctx context.Context, p *proposal) (ruling, error) {
	r, always := t.weigh(ctx, p)
	switch {
	case r.By == "":
		answer, err := t.askUser(ctx, *p, always)
		if err != nil {
			return ruling{}, err
		}
		r = t.follow(ctx, p, answer, always)
	case r.denial == nil:
		return r, nil // its intent will say who allowed it
	}
	if r.denial != nil && p.objection.Guard != "" && (r.By == byUser || r.By == byNoOne) {
		r.denial = new(refusal(p.objection))
	}
	if r.denial != nil {
		r.denial.Output += saying(r.reason)
	}
	t.log.recordFor(p.call.ID, journal.Decided{Action: p.describe(), Authority: r.Authority, Approved: r.denial == nil, Reason: r.reason})
	return r, nil
}

// weigh is the policy, strongest part first. It returns no ruling if the user must be asked, with the rules to offer them.
func (t *task) weigh(ctx context.Context, p *proposal) (r ruling, always []string) {
	deny, err := policy.Parse(t.config.Deny...)
	if err != nil {
		return denied(byRule, "", "denied: a bad rule", fmt.Sprintf("Denied: the user has a deny rule which %v. Tell them so.", err)), nil
	}
	mode := t.session.Approval()
	against, sure := deny.Forbids(p.action)
	protected, unguarded := t.protects(p), t.unguarded(ctx, p.action)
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
	case ordinary && mode.runs(p.action.Effect):
		return allowed(byMode, string(mode)), nil
	case mode == ApproveRead && p.action.Effect != tools.Read && !p.action.Escapes:
		return denied(byMode, string(mode), "denied: read-only",
			"Denied: this session may only read files in the workspace. Tell the user what you would do instead."), nil
	case ordinary:
		var rules string
		if rules, always = t.allowRules().Allows(ctx, t.env(), p.action); rules != "" {
			return allowed(byRule, rules), nil
		}
		if p.action.Effect == tools.Write {
			always = []string{string(ApproveEdits)}
		}
	case unguarded != "" && t.config.Unattended:
		return denied(byRule, "protect", "denied: a protected path has no copy",
			fmt.Sprintf("Denied: the user has protected %s, which could not be put back if this changed it. Use the file tools, and tell the user.", unguarded)), nil
	case against != "" && t.config.Unattended:
		return denied(byRule, against, "denied: may break a rule",
			fmt.Sprintf("Denied: this command cannot be checked against the user's rule that forbids %q. "+
				"If it does not break the rule, write it plainly: name each program and argument, with no variables or globs.", against)), nil
	case against != "" && !p.action.Escapes:
		p.action.Why = fmt.Sprintf("cannot be checked against the deny rule %q", against)
	case unguarded != "":
		p.action.Why = "could change a protected path that has no copy: " + unguarded
	}
	if t.config.Unattended {
		return denied(byNoOne, string(mode), "denied: needs approval",
			"Denied: this call needs the user's approval, and no one is here to give it. Do what you can without it, and say what is left."), nil
	}
	return ruling{}, always
}

// saying passes on the user's reason for a denial, if they gave one.
func saying(reason string) string {
	if reason = strings.TrimSpace(reason); reason == "" {
		return ""
	}
	return "\nThe user says: " + reason
}
