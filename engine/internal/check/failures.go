package check

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// failurePatterns match the line on which a well-known runner names a test that failed, or says why others did not run.
var failurePatterns = []string{
	`--- FAIL: (\S+)`, `(panic): `, `FAIL\s+(\S+ \[\w+ failed\])`, // go
	`(?:FAIL|ERROR): (\S+ \(\S+\))`,    // unittest
	`FAILED (\S+::\S+)`, `(ERROR \S+)`, // pytest
	`not ok \d+ (.+)`,                                                    // TAP
	`---- (\S+) stdout ----`,                                             // cargo
	`[✕✖×] (.+?)(?: \(?[\d.]+ ?ms\)?)?$`, `● (Test suite failed to run)`, // jest, vitest, node
}

var failure = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^\s*(?:` + strings.Join(failurePatterns, "|") + `)`)
})

// Failures returns what a failed command's output names as failed, sorted. If it names nothing,
// or the output is not the whole of a finished run, the command itself is the one failure.
func Failures(command, output string, isWhole bool) (names []string) {
	for _, match := range failure().FindAllStringSubmatch(output, -1) {
		names = append(names, strings.Join(match[1:], ""))
	}
	if names == nil || !isWhole {
		return []string{command}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
