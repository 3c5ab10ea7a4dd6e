package check

import (
	"context"
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"agent/reins/engine/internal/mention"
	"agent/reins/store/journal"
	"agent/reins/tools"
	"agent/reins/tools/builtin"
	"agent/reins/tools/shell"
)

var (
	sourcePath = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\.(` + sourceExtensions + `|h|hpp)$`) })
	fileName   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\pL\d_.-]+\.\w+`) })
	makeTarget = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^test\s*:([^=]|$)`) })
	pythonTest = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^(def test|async def test|class Test|class .*TestCase)`)
	})
	docExample = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^\s*>>> `) })
)

// project is a workspace in which a test command is looked for.
type project struct {
	env   tools.Env
	files []string
}

// OfProject finds, from a workspace's files, the command that would test a change to the named ones. The narrowest comes first:
// a test that is named, then the project's tests, then a docstring's examples. It returns "" if there is none, or no code is named.
func OfProject(ctx context.Context, workspace string, named []string) string {
	const maxFiles = 5000
	if len(named) > 0 && !slices.ContainsFunc(named, sourcePath().MatchString) {
		return ""
	}
	p := project{env: tools.Env{Workspace: workspace}}
	p.files, _ = builtin.Files(ctx, workspace, maxFiles)
	for _, name := range named {
		if command := p.runnerOf(name); command != "" {
			return command
		}
	}
	if command := p.testCommand(); command != "" {
		return command
	}
	for _, name := range named {
		if path.Ext(name) == ".py" && docExample().Match(p.read(name)) {
			return "python3 -m doctest " + quoted(name)
		}
	}
	return ""
}

// runnerOf is the command that runs one test file, for the languages in which that needs no build.
func (p project) runnerOf(name string) string {
	switch extension := path.Ext(name); {
	case !IsTest(name):
		return ""
	case extension == ".sh":
		return "bash " + quoted(name)
	case extension != ".py":
		return ""
	case !pythonTest().Match(p.read(name)):
		return "python3 " + quoted(name)
	case isInstalled("pytest"):
		return "pytest -q " + quoted(name)
	}
	return "python3 -m unittest " + quoted(name)
}

func (p project) testCommand() string {
	var manifest struct{ Scripts struct{ Test string } }
	_ = json.Unmarshal(p.read("package.json"), &manifest) // one that is missing or broken has no script
	tests := slices.DeleteFunc(slices.Clone(p.files), func(name string) bool { return !IsTest(name) })
	hasTests := func(extension string) bool {
		return slices.ContainsFunc(tests, func(name string) bool { return path.Ext(name) == extension })
	}
	switch {
	case hasTests(".go") && isInModule(p.env.Workspace):
		return "go test ./..."
	case p.read("Cargo.toml") != nil:
		return "cargo test -q"
	case manifest.Scripts.Test != "" && !strings.HasSuffix(manifest.Scripts.Test, "exit 1"): // as `npm init` leaves it
		return "npm test"
	case makeTarget().Match(p.read("Makefile")):
		return "make test"
	case len(tests) == 1:
		return p.runnerOf(tests[0])
	case hasTests(".py") && isInstalled("pytest"):
		return "pytest -q"
	case hasTests(".py"):
		return "python3 -m unittest"
	}
	return ""
}

// isInModule reports whether a folder, or one above it, has a go.mod.
func isInModule(folder string) bool {
	_, err := os.Stat(filepath.Join(folder, "go.mod"))
	return err == nil || folder != filepath.Dir(folder) && isInModule(filepath.Dir(folder))
}

func (p project) read(name string) []byte {
	file, _ := readCurrent(name, p.env)
	return file.content
}

func isInstalled(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

// quoted makes a path one argument of a command, and never an option.
func quoted(name string) string {
	if strings.HasPrefix(name, "-") {
		name = "./" + name
	}
	word, _ := syntax.Quote(name, syntax.LangBash) // it fails only on a NUL, which no path has
	return word
}

// RanTests reports whether a test command started, came to its end, and had tests to run.
func RanTests(result journal.Result) bool {
	const cannotRun, notFound = 126, 127
	return result.ExitCode != nil && *result.ExitCode != cannotRun && *result.ExitCode != notFound && !foundNoTests(result.Output)
}

// RunsTests reports whether a command is one call of a test runner or of a test script, and so is safe to run early or again.
func RunsTests(command string) bool {
	words := strings.Fields(command)
	return !strings.ContainsAny(command, ";&|`$\n") && (slices.ContainsFunc(shell.Scripts(command), IsTest) ||
		slices.ContainsFunc(words[:min(len(words), 3)], func(word string) bool { return slices.Contains(runnerWords, word) }))
}

// runnerWords is those by which a runner is called, as in `go test` or `python3 -m pytest`.
var runnerWords = []string{"test", "pytest", "unittest", "doctest", "jest", "vitest", "mocha", "rspec", "phpunit", "ctest"}

// Mentions reports whether a failure's output names one of the files, or a test that is named after one.
func Mentions(output string, files []string) bool {
	names := map[string]bool{}
	for _, word := range fileName().FindAllString(output, -1) {
		names[word] = true
	}
	inOutput := slices.Collect(maps.Keys(names))
	var bases []string
	for _, file := range files {
		bases = append(bases, path.Base(file))
	}
	return len(mention.UnderTest(inOutput, bases)) > 0 || slices.ContainsFunc(bases, func(base string) bool { return names[base] })
}
