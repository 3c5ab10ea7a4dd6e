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

// ruleMatches holds the allow patterns during a check, and collects those that were used or are missing.
type ruleMatches struct {
	patterns      []Pattern
	used, missing []string
}

// Allowed checks a command as Classify does, but also passes each part that fits a pattern word for word. If all of it
// passes, used lists the patterns that were needed. If it would pass with some more patterns that are narrow enough to offer
// to the user, missing lists those.
func Allowed(ctx context.Context, text, workspace string, environ []string, patterns []Pattern, added ...string) (used, missing []string) {
	matches := &ruleMatches{patterns: patterns}
	c := checker{paths: newPaths(workspace, added), environ: readOnlyEnviron(environ), ruleMatches: matches}
	switch {
	case c.script(ctx, text) != nil:
		return nil, nil
	case matches.missing != nil:
		return nil, matches.missing
	}
	return matches.used, nil
}

func (c *checker) allowedCall(ctx context.Context, call *syntax.CallExpr) error {
	for _, assign := range call.Assigns {
		if len(call.Args) == 0 || !inList(harmlessVariables, assign.Name.Value) || assign.Index != nil || assign.Value == nil {
			return errTooComplex
		}
		if _, err := c.word(assign.Value); err != nil {
			return err
		}
	}
	words, err := c.words(call.Args)
	if err != nil {
		return err
	}
	return c.allow(ctx, words)
}

// allow passes a command that is a read or fits an allow pattern. Otherwise it notes a pattern to suggest, if there is a
// safe one.
func (c *checker) allow(ctx context.Context, words []word) error {
	name, args := words[0].text, words[1:]
	if words[0].glob || strings.Contains(name, "/") && !strings.HasPrefix(name, "/") && len(c.dirs) > 1 {
		return errTooComplex // after a cd, ./build is another program
	}
	err := c.read(ctx, name, slices.Clone(args))
	if err == nil || changesTheShell(name, args) {
		return err
	}
	showsSecret := errors.Is(err, errSecret) || c.checkNoSecrets(args...) != nil
	for _, p := range c.ruleMatches.patterns {
		if literalPrefix := p.literalPrefix(); p.allows(words) && (len(literalPrefix) == len(p.words) || !showsSecret && namesAllNestedCommands(literalPrefix, words)) {
			c.ruleMatches.used = appendNew(c.ruleMatches.used, p.text)
			return nil
		}
	}
	if command := unwrapHarmless(name, args); command != nil && !c.shadowed(name) {
		return c.allow(ctx, command)
	}
	if pattern := suggestPattern(words); pattern != "" && !showsSecret {
		c.ruleMatches.missing = appendNew(c.ruleMatches.missing, pattern)
		return nil
	}
	return err
}

// changesTheShell reports whether a command would alter the meaning of those that follow it.
func changesTheShell(name string, args []word) bool {
	return inList("alias builtin cd declare enable export getopts hash let local mapfile popd pushd read readarray readonly shopt typeset unset", name) ||
		name == "printf" && hasOption(args, "v")
}

// namesAllNestedCommands reports whether the literal words of a pattern name every command that words would run. It keeps
// "find *" from allowing find -exec rm.
func namesAllNestedCommands(literalPrefix, words []word) bool {
	var named, whole Line
	named.add(literalPrefix, 0)
	whole.add(words, 0)
	return !whole.unknown && !whole.hasInlineScript && len(whole.parts) <= max(1, len(named.parts))
}

// unwrapHarmless returns the command behind a wrapper such as nice or timeout, or nil if the wrapper could change what it
// does.
func unwrapHarmless(name string, args []word) []word {
	w, _ := wrapperNamed(name)
	own, command := w.split(args)
	changesMeaning := func(arg word) bool {
		variable, _, _ := strings.Cut(arg.text, "=")
		return arg.glob || inList("command env", name) && !inList(harmlessVariables, variable)
	}
	if !inList("command env nice timeout", name) || slices.ContainsFunc(own, changesMeaning) {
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
