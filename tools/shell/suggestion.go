package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const maxSuggestion = 120 // bytes: a longer command is not likely to come again

// everyday are the starts of commands that are much the same whatever follows. A _ is a name that the user chose.
const everyday = "go build, go test, go vet, go fmt, go doc, go list, go mod tidy, gofmt, golangci-lint run, staticcheck, " +
	"cargo build, cargo check, cargo clippy, cargo fmt, cargo test, pytest, mypy, ruff check, ruff format, black, " +
	"npm test, npm run _, pnpm test, pnpm run _, yarn test, yarn run _, tsc, eslint, prettier, jest, vitest, " +
	"dotnet build, dotnet test, swift build, swift test, mix test, rspec, ctest, mkdir, git add, git commit, git status"

// sweeping programs run whatever they are given, destroy things, take more rights or reach other machines.
const sweeping = "awk bun bunx deno gawk java lua luajit node nodejs npx osascript perl php pipx powershell pwsh py pypy python " +
	"rscript ruby tclsh ts-node tsx uvx cmd " +
	"chgrp chmod chown dd halt kill killall mkfs mount mv pkill poweroff reboot rm rmdir shred shutdown tee truncate unlink " +
	"curl fetch nc rsync scp socat ssh wget"

// suggestion is the pattern to offer for a command, or "" if none is safe to keep. Most get one for themselves alone.
func suggestion(words []word) string {
	if isSweeping(words) {
		return ""
	}
	kept, rest := words, ""
	for start := range strings.SplitSeq(everyday, ", ") {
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

// isSweeping includes the readers: one that is not a read here is writing, or looking outside the workspace.
func isSweeping(words []word) bool {
	name := programName(words[0].text)
	if name == "git" {
		return slices.ContainsFunc(words, func(w word) bool { return listed("clean reset restore rm -f --force", w.text) })
	}
	var line Line
	line.add(words, 0)
	family, _, _ := strings.Cut(name, ".")
	carries := line.unknown || line.scripted || len(line.parts)+len(line.files) > 1
	return carries || readerNamed(name) != nil || listed(sweeping, strings.TrimRight(family, "0123456789"))
}
