package shell

import (
	"context"
	"errors"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// harmlessVariables change how a program reports, or what it builds for, and never what is run.
const harmlessVariables = "CGO_ENABLED CI DEBUG FORCE_COLOR GOARCH GOOS LANG LC_ALL NO_COLOR NODE_ENV " +
	"PYTHONDONTWRITEBYTECODE PYTHONUNBUFFERED RUST_BACKTRACE RUST_LOG TZ"

// allowance is what a judge needs to pass more than reads.
type allowance struct {
	patterns      []Pattern
	used, missing []string
}

// Allowed judges a command as Classify does, but also passes each part that fits a pattern word for word.
// If the whole passes, used holds the patterns that it took. If it would pass with some more that are
// narrow enough to offer to the user, missing holds those.
func Allowed(ctx context.Context, text, workspace string, environ []string, patterns []Pattern) (used, missing []string) {
	a := &allowance{patterns: patterns}
	j := judge{workspace: workspace, environ: guard(environ), dirs: []string{workspace}, allowance: a}
	switch {
	case j.script(ctx, text) != nil:
		return nil, nil
	case a.missing != nil:
		return nil, a.missing
	}
	return a.used, nil
}

func (j *judge) allowedCall(ctx context.Context, call *syntax.CallExpr) error {
	for _, assign := range call.Assigns {
		if len(call.Args) == 0 || !listed(harmlessVariables, assign.Name.Value) || assign.Index != nil || assign.Value == nil {
			return errUnclear
		}
		if _, err := j.word(assign.Value); err != nil {
			return err
		}
	}
	words, err := j.words(call.Args)
	if err != nil {
		return err
	}
	return j.allow(ctx, words)
}

func (j *judge) allow(ctx context.Context, words []word) error {
	name, args := words[0].text, words[1:]
	if words[0].glob || strings.Contains(name, "/") && !strings.HasPrefix(name, "/") && len(j.dirs) > 1 {
		return errUnclear // after a cd, ./build is another program
	}
	err := j.read(ctx, name, slices.Clone(args))
	if err == nil || changesTheShell(name, args) {
		return err
	}
	showsSecret := errors.Is(err, errSecret) || j.secrets(args...) != nil
	for _, p := range j.allowance.patterns {
		if spelt := p.spelt(); p.allows(words) && (len(spelt) == len(p.words) || !showsSecret && spellsAllCarried(spelt, words)) {
			j.allowance.used = appendNew(j.allowance.used, p.text)
			return nil
		}
	}
	if command := plainlyWrapped(name, args); command != nil && !j.shadowed(name) {
		return j.allow(ctx, command)
	}
	if pattern := suggestion(words); pattern != "" && !showsSecret {
		j.allowance.missing = appendNew(j.allowance.missing, pattern)
		return nil
	}
	return err
}

// changesTheShell reports whether a command would alter the meaning of those that follow it.
func changesTheShell(name string, args []word) bool {
	return listed("alias builtin cd declare enable export getopts hash let local mapfile popd pushd read readarray readonly shopt typeset unset", name) ||
		name == "printf" && hasOption(args, "v")
}

// spellsAllCarried keeps a * from standing for another command: "find *" does not allow find -exec rm.
func spellsAllCarried(spelt, words []word) bool {
	var named, whole Line
	named.add(spelt, 0)
	whole.add(words, 0)
	return !whole.unknown && !whole.scripted && len(whole.parts) <= max(1, len(named.parts))
}

// plainlyWrapped returns the command behind a wrapper that leaves its meaning as it is, or nil.
func plainlyWrapped(name string, args []word) []word {
	w, _ := wrapperNamed(name)
	own, command := w.split(args)
	meddles := func(arg word) bool {
		variable, _, _ := strings.Cut(arg.text, "=")
		return arg.glob || listed("command env", name) && !listed(harmlessVariables, variable)
	}
	if !listed("command env nice timeout", name) || slices.ContainsFunc(own, meddles) {
		return nil
	}
	return command
}

func appendNew(list []string, entry string) []string {
	if slices.Contains(list, entry) {
		return list
	}
	return append(list, entry)
}
