package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"agent/reins/store/journal"
	"agent/reins/tools"
)

const (
	maxScanned  = 4 << 20          // bytes of output in which a report of no tests is looked for
	minTimeout  = 10 * time.Minute // a whole test suite takes longer than one of the model's commands
	blockedNote = ", perhaps because the sandbox keeps it from writing outside the workspace; if so, the user can add the folder to [sandbox] writable"
)

func checkCommand(ctx context.Context, command string, env tools.Env) (journal.Check, []string) {
	_, fault, failures := execute(ctx, command, env)
	return newCheck("command", command, fault), failures
}

func checkOutput(ctx context.Context, command string, env tools.Env) journal.Check {
	output, fault, _ := execute(ctx, command, env)
	if fault == "" && output == "" {
		fault = "it printed nothing"
	}
	return newCheck("output", command, fault)
}

// execute runs a command without approval, since it is the user's own. The fault's first line says how it ended.
func execute(ctx context.Context, command string, env tools.Env) (output, fault string, failures []string) {
	timeout := max(env.Timeout, minTimeout)
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	shown := min(cmp.Or(env.MaxOutput, maxDetail), maxDetail)
	env.MaxOutput = maxScanned
	ended, err := env.Runner().Run(limited, command)
	output = tools.Cap(strings.TrimSpace(ended.Output), shown)
	switch {
	case err == nil && ended.Status == 0 && !ended.Cut() && foundNoTests(ended.Output):
		fault = noTests
	case err == nil && ended.Status == 0:
		return output, "", nil
	case err == nil && ended.Blocked:
		fault = fmt.Sprintf("exit %d", ended.Status) + blockedNote
	case err == nil:
		fault = fmt.Sprintf("exit %d", ended.Status)
	case ctx.Err() != nil:
		fault = "interrupted"
	case errors.Is(err, context.DeadlineExceeded):
		fault = fmt.Sprintf("timed out after %v", timeout)
	default:
		fault = fmt.Sprintf("it did not start: %v", err)
	}
	return output, strings.TrimSpace(fault + "\n" + output), Failures(command, ended.Output, err == nil && !ended.Cut())
}

// OfResult makes a check of a command that has run as a call, whose output the model has seen.
func OfResult(command string, result journal.Result) journal.Check {
	switch {
	case result.Outcome != journal.OK:
		return newCheck("command", command, cmp.Or(result.Note, "it failed"))
	case result.Kept == "" && foundNoTests(result.Output):
		return newCheck("command", command, noTests)
	}
	return newCheck("command", command, "")
}

// runner is how one test runner reports a run, or a part of one, in which it had no tests, and one in which it had some.
type runner struct{ none, some *regexp.Regexp }

var runners = sync.OnceValue(func() (all []runner) {
	for _, reports := range [][2]string{
		{`^(\?\s+\S+\s+\[no test files\]|ok\s.*\[no tests to run\])$`, `^ok\s.*[^\]]$|^--- PASS`}, // go
		{`^Ran 0 tests in `, `^Ran [1-9]\d* tests? in `},                                          // unittest
		{`^(=+ )?no tests ran in `, `\b[1-9]\d* passed\b`},                                        // pytest
		{`^running 0 tests$`, `^running [1-9]`},                                                   // cargo
		{`^No test(s| files) found`, `\b[1-9]\d* passed\b`},                                       // jest, vitest
		{`^(#|ℹ) tests 0$`, `^(#|ℹ) tests [1-9]`},                                                 // node
		{`^\s*0 passing\b`, `^\s*[1-9]\d* passing\b`},                                             // mocha
		{`^0 (examples|runs), `, `^[1-9]\d* (examples?|runs?), `},                                 // rspec, minitest
		{`^No tests were found!!!$|^No tests executed!$`, `tests passed, |^OK \(`},                // ctest, phpunit
	} {
		all = append(all, runner{regexp.MustCompile("(?m)" + reports[0]), regexp.MustCompile("(?m)" + reports[1])})
	}
	return all
})

// foundNoTests reports whether a whole output shows that a test runner had none to run, and that no other had any.
func foundNoTests(output string) (none bool) {
	for _, r := range runners() {
		if r.some.MatchString(output) {
			return false
		}
		none = none || r.none.MatchString(output)
	}
	return none
}

const noTests = "it found no tests to run"
