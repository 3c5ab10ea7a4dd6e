package check

import (
	"regexp"
	"sync"
)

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
