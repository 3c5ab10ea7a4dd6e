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
func Allowed(ctx context.Context, text, workspace string, environ []string, patterns []Pattern) (used, missing []string) {
	matches := &ruleMatches{patterns: patterns}
	c := checker{paths: newPaths(workspace), environ: readOnlyEnviron(environ), ruleMatches: matches}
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

const maxSuggestion = 120 // bytes: a longer command is not likely to come again

// commonCommands are prefixes that do much the same whatever follows, so they are suggested with a *. A _ stands for any
// name.
const commonCommands = "go build, go test, go vet, go fmt, go doc, go list, go mod tidy, gofmt, golangci-lint run, staticcheck, " +
	"cargo build, cargo check, cargo clippy, cargo fmt, cargo test, pytest, mypy, ruff check, ruff format, black, " +
	"npm test, npm run _, pnpm test, pnpm run _, yarn test, yarn run _, tsc, eslint, prettier, jest, vitest, " +
	"dotnet build, dotnet test, swift build, swift test, mix test, rspec, ctest, mkdir, git add, git commit, git status"

// dangerousPrograms run whatever they are given, destroy things, gain rights or reach other machines. No rule is suggested
// for them.
const dangerousPrograms = "awk bun bunx deno gawk java lua luajit node nodejs npx osascript perl php pipx powershell pwsh py pypy python " +
	"rscript ruby tclsh ts-node tsx uvx cmd " +
	"chgrp chmod chown dd halt kill killall mkfs mount mv pkill poweroff reboot rm rmdir shred shutdown tee truncate unlink " +
	"curl fetch nc rsync scp socat ssh wget"

// suggestPattern returns the allow pattern to offer for a command, or "" if none is safe. Most commands get one that matches
// only themselves.
func suggestPattern(words []word) string {
	if isDangerous(words) {
		return ""
	}
	kept, rest := words, ""
	for start := range strings.SplitSeq(commonCommands, ", ") {
		names := strings.Fields(start)
		same := func(name string, w word) bool { return !w.glob && (name == w.text || name == "_" && !w.isOption()) }
		if len(names) <= len(words) && slices.EqualFunc(names, words[:len(names)], same) {
			kept, rest = words[:len(names)], " *"
		}
	}
	var quoted []string
	for _, w := range kept {
		text, err := syntax.Quote(w.text, syntax.LangPOSIX)
		if err != nil {
			return ""
		}
		quoted = append(quoted, text)
	}
	text := strings.Join(quoted, " ") + rest
	if p, err := ParsePattern(text); err != nil || len(text) > maxSuggestion || !p.allows(words) {
		return ""
	}
	return text
}

// isDangerous reports whether no rule should be suggested for a command. That includes reader programs: one that did not
// pass as a read is writing, or reading outside the workspace.
func isDangerous(words []word) bool {
	name := programName(words[0].text)
	if name == "git" {
		return slices.ContainsFunc(words, func(w word) bool { return inList("clean reset restore rm -f --force", w.text) })
	}
	var line Line
	line.add(words, 0)
	family, _, _ := strings.Cut(name, ".")
	runsOthers := line.unknown || line.hasInlineScript || len(line.parts)+len(line.files) > 1
	return runsOthers || readerNamed(name) != nil || inList(dangerousPrograms, strings.TrimRight(family, "0123456789"))
}
