package shell

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// This file words the rule that an approval offers for "always".

const maxSuggestion = 120 // bytes: a longer command is not likely to come again

// commonCommands are prefixes that do much the same whatever follows, so they are suggested with a *. A _ stands for any
// name.
const commonCommands = "go build, go test, go vet, go fmt, go doc, go list, go mod tidy, gofmt, golangci-lint run, staticcheck, " +
	"cargo build, cargo check, cargo clippy, cargo fmt, cargo test, cargo nextest run, " +
	"pytest, unittest, doctest, py_compile, mypy, pyright, pylint, flake8, isort, ruff check, ruff format, black, tox, " +
	"npm test, npm run _, pnpm test, pnpm run _, yarn test, yarn run _, bun test, deno test, deno check, deno lint, node --test, node --check, " +
	"tsc, eslint, prettier, biome check, jest, vitest, mocha, ava, playwright test, " +
	"dotnet build, dotnet test, swift build, swift test, mix test, rspec, rubocop, phpunit, mvn test, mvnw test, gradle test, gradlew test, ctest, " +
	"mkdir, git add, git commit, git status"

// launchers find a tool in the project's environment and run it. One may follow another, as in "uv run python -m pytest".
const launchers = "python -m, py -m, npx, bunx, uvx, uv run, poetry run, pipenv run, pdm run, hatch run, npm exec, pnpm exec, pnpm, yarn, bundle exec"

// dangerousPrograms run whatever they are given, destroy things, gain rights or reach other machines. No rule is suggested
// for them.
const dangerousPrograms = "awk bun bunx deno gawk java lua luajit node nodejs npx osascript perl php pipx powershell pwsh py pypy python " +
	"rscript ruby tclsh ts-node tsx uvx cmd " +
	"chgrp chmod chown dd halt kill killall mkfs mount mv pkill poweroff reboot rm rmdir shred shutdown tee truncate unlink " +
	"curl fetch nc rsync scp socat ssh wget"

// suggestPattern returns the allow pattern to offer for a command, or "" if none is safe. Most commands get one that matches
// only themselves.
func suggestPattern(words []word) string {
	kept, rest := words, ""
	if common := commonLength(words); common > 0 && !isDestructiveGit(words) {
		kept, rest = words[:common], " *"
	} else if isDangerous(words) && !runsScriptFile(words) {
		return ""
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

// commonLength is how many of the first words name a common command, with any launchers before it. It is 0 if they name none.
func commonLength(words []word) int {
	if length := lengthOfStart(commonCommands, words); length > 0 {
		return length
	}
	if launcher := lengthOfStart(launchers, words); launcher > 0 {
		if length := commonLength(words[launcher:]); length > 0 {
			return launcher + length
		}
	}
	return 0
}

// lengthOfStart is the number of words in the first of some prefixes that fits, or 0.
func lengthOfStart(prefixes string, words []word) int {
	for prefix := range strings.SplitSeq(prefixes, ", ") {
		names := strings.Fields(prefix)
		same := func(name string, w word) bool { return !w.glob && (name == w.text || name == "_" && !w.isOption()) }
		if len(names) <= len(words) && !words[0].glob && names[0] == familyOf(words[0]) && slices.EqualFunc(names[1:], words[1:len(names)], same) {
			return len(names)
		}
	}
	return 0
}

// familyOf is the same for python, python3.12 and .venv/bin/python.
func familyOf(program word) string {
	name, _, _ := strings.Cut(programName(program.text), ".")
	if name == "flake8" {
		return name
	}
	return strings.TrimRight(name, "0123456789")
}

// runsScriptFile reports whether an interpreter is given a file of the project's. A rule for just that is as narrow as one for ./test.sh.
func runsScriptFile(words []word) bool {
	if len(words) < 2 || !slices.Contains(interpreters, familyOf(words[0])) || slices.ContainsFunc(words, func(w word) bool { return w.glob }) {
		return false
	}
	return !words[1].isOption() && filepath.IsLocal(words[1].text) && inList(".py .js .mjs .cjs .ts .sh .bash .rb .pl .php .lua", path.Ext(words[1].text))
}

func isDestructiveGit(words []word) bool {
	return familyOf(words[0]) == "git" && slices.ContainsFunc(words, func(w word) bool { return inList("clean reset restore rm -f --force", w.text) })
}

// isDangerous reports whether no rule should be suggested for a command. That includes reader programs: one that did not
// pass as a read is writing, or reading outside the workspace.
func isDangerous(words []word) bool {
	name := programName(words[0].text)
	if name == "git" {
		return isDestructiveGit(words)
	}
	var line Line
	line.add(words, 0)
	runsOthers := line.unknown || line.hasInlineScript || len(line.parts)+len(line.files) > 1
	return runsOthers || readerNamed(name) != nil || inList(dangerousPrograms, familyOf(words[0]))
}
