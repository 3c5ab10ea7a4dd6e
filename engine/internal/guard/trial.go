package guard

import (
	"path"
	"slices"
	"strings"

	"agent/reins/engine/internal/guard/command"
	"agent/reins/store/journal"
)

const linters = `\w*lint\w*|flake8|ruff|mypy|pyright|black|prettier|clippy|shellcheck|vet|\w*fmt`

var (
	// housekeeping matches the calls that say nothing of whether the code works.
	housekeeping = pattern(`^(ls|cat|head|tail|pwd|find|wc|echo|printf|tee|sed|git|rm|mv|cp|mkdir|touch|chmod|sleep|[ef]?grep|rg|sort|which|true|export) ` +
		`|^\S+ (-m \S+ )?(--version|version|(?-i:-V)|--help)$|^\S+ (-m pip )?install\b`)
	linter = pattern(`^(\S+ (-m |run )?)?(\S*/)?(` + linters + `)\b`)

	namingTests = pattern(`test|\b(r?spec|jest|mocha|tox)\b`)
	testsPassed = pattern(`\b(pass(ed|ing)?|ok)\b`)
	testsFailed = pattern(`(?m-i)^\s*(--- )?FAIL(ED)?\b|^not ok\b|\b[1-9]\d* (tests? )?(failed|failing|failures?)(\r?$|[,;.]| in )|\b[1-9]\d* errors? in \d|Failures: [1-9]`)

	sourceFile = pattern(`\.(` + sourceExtensions + `|sql|vue|svelte)$`)
	configFile = pattern(`\.(json|ya?ml|toml|ini|cfg|conf|xml|mod|env|gradle|properties|html?|css)$|(^|/)(makefile|gemfile|(requirements[^/]*|cmakelists)\.txt)$`)
)

// trial is the command that best shows whether the tests pass.
type trial struct {
	subject  string // the first file that it names, or else all of it; empty if nothing has run
	sure     bool   // it or its output speaks of tests
	passed   bool
	silent   bool // it passed, with no output
	anyPass  bool // this run or another has passed since the last change
	outdated bool // code has changed since
}

func (t trial) failed() bool { return t.subject != "" && !t.passed }

func (t trial) isCurrent() bool { return t.subject != "" && !t.outdated }

func mayTest(line command.Line) bool {
	return slices.ContainsFunc(line.Calls, func(call string) bool {
		return !housekeeping().MatchString(call) && (!linter().MatchString(call) || namingTests().MatchString(call))
	})
}

// add takes in a command that may be a test. Only a test overrules a test.
func (t *trial) add(step journal.Step) {
	subject, output := step.Intent.Subject, step.Result.Output
	failed := testsFailed().MatchString(output) // a pipe hides the exit status
	sure := failed || namingTests().MatchString(subject) || testsPassed().MatchString(output)
	if name := fileName().FindString(subject); name != "" {
		subject = path.Base(name)
	}
	if sure || !t.sure || subject == t.subject {
		passed := step.Result.Outcome == journal.OK && !failed
		*t = trial{subject: subject, sure: sure || t.sure, passed: passed, silent: strings.HasPrefix(output, saidNothing), anyPass: passed || t.anyPass && !t.outdated}
	}
}

// jobs is the commands that were left running in the background, by the name of their output.
// That one has started shows nothing: its outcome is known once the model has read it.
type jobs map[string]journal.Step

var jobFailed = pattern(`(?m)^\[(Exit status [1-9]|Stopped|Timed out)`)

func (j jobs) begin(command journal.Step) (isJob bool) {
	if isJob = strings.HasPrefix(command.Result.Note, "running as %"); isJob {
		j[command.Result.Kept] = command
	}
	return isJob
}

// end returns the job whose output was read, as if it had run in front.
func (j jobs) end(read journal.Step) (job journal.Step, ended bool) {
	job, found := j[read.Subject]
	if !found || read.Result.Outcome != journal.OK || read.Result.Note == "still running" {
		return job, false
	}
	delete(j, read.Subject)
	job.Result = &journal.Result{Outcome: journal.OK, Output: read.Result.Output}
	if jobFailed().MatchString(read.Result.Output) {
		job.Result.Outcome = journal.Errored
	}
	return job, true
}

// outdates reports whether a change may alter what the tests show. A new file of data is more likely a report.
func outdates(change journal.Change) bool {
	return sourceFile().MatchString(change.Path) || change.Before.Exists() && configFile().MatchString(change.Path)
}
