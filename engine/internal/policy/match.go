package policy

import (
	"context"
	"strings"

	"agent/reins/tools"
	"agent/reins/tools/shell"
)

// mostOffered is how many rules one "always" may save: the user must take them in at a glance.
const mostOffered = 3

// Forbids takes the rules for deny rules, and returns one that stands against an action, or "".
// Unless sure, that depends on something that cannot be known before the command runs.
func (r Rules) Forbids(action tools.Action) (rule string, sure bool) {
	if action.Host != "" {
		rule = r.forHost(action.Host)
		return rule, rule != ""
	}
	if action.Source.Tool != "" {
		rule = r.forTool(action.Source.Tool)
		return rule, rule != ""
	}
	if !action.Command || len(r.commands) == 0 {
		return "", false
	}
	line := shell.ReadLine(action.Subject)
	for _, pattern := range r.commands {
		surely, perhaps := line.Runs(pattern)
		if surely {
			return pattern.String(), true
		}
		if perhaps && rule == "" {
			rule = pattern.String()
		}
	}
	return rule, false
}

// Allows takes the rules for allow rules, and returns those that let an action run, or "".
// Failing that, always is the narrow rules that would, if it is safe to offer any.
func (r Rules) Allows(ctx context.Context, env tools.Env, action tools.Action) (rules string, always []string) {
	switch {
	case action.Host != "":
		if rules = r.forHost(action.Host); rules != "" {
			return rules, nil
		}
		if rule, err := parseHostRule([]string{action.Host}); err == nil && !strings.Contains(rule.name, "*") {
			always = []string{rule.text}
		}
	case action.Source.Tool != "":
		if rules = r.forTool(action.Source.Tool); rules == "" {
			always = []string{toolWord + " " + action.Source.Tool}
		}
	case action.Command:
		used, missing := shell.Allowed(ctx, action.Subject, env.Workspace, env.Environ, r.commands, env.Added...)
		if rules = strings.Join(used, ", "); len(missing) <= mostOffered {
			always = missing
		}
	}
	return rules, always
}

func (r Rules) forHost(host string) string {
	for _, rule := range r.hosts {
		if rule.matches(host) {
			return rule.text
		}
	}
	return ""
}

func (r Rules) forTool(name string) string {
	for _, pattern := range r.tools {
		if tools.Matches(pattern, name) {
			return toolWord + " " + pattern
		}
	}
	return ""
}
