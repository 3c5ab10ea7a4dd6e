package check

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
)

const (
	maxExcerpt = 1200 // bytes; a slow model reads that in a quarter of a minute
	lastLines  = 4    // in which a runner sums up
)

var (
	// noise is a test that passed, a ruler, or a stack frame of a runtime.
	noise = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\s*(ok\s|=== (RUN|PAUSE|CONT)|--- (PASS|SKIP)|PASS\b|[✓✔]|\?\s.*\[no test files\]|at .*node:|.* (\.\.\. ok|PASSED.*)$|[-=*_~^\s]*$)`)
	})
	// foreignFrame is a Python frame outside the workspace. The indented lines below it are its code.
	foreignFrame = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*File "[/<]`) })
)

// Excerpt returns the part of a failed check's output that says what failed: the first failures and the last lines,
// without the tests that passed or the frames of other people's code.
func Excerpt(output, workspace string) string {
	var lines []string
	frameIndent := -1
	for line := range strings.SplitSeq(strings.ReplaceAll(output, workspace+"/", ""), "\n") {
		indent := len(line) - len(strings.TrimLeft(line, " "))
		if frameIndent >= 0 && indent > frameIndent {
			continue
		}
		switch frameIndent = -1; {
		case foreignFrame().MatchString(line):
			frameIndent = indent
		case !noise().MatchString(line) && (len(lines) == 0 || line != lines[len(lines)-1]):
			lines = append(lines, fmt.Sprintf("%.300s", line))
		}
	}
	head, size := 0, 0
	for head < len(lines)-lastLines && size < maxExcerpt {
		head, size = head+1, size+len(lines[head])+1
	}
	if left := len(lines) - lastLines - head; left > 0 {
		lines = append(append(lines[:head:head], fmt.Sprintf("[%d lines left out.]", left)), lines[len(lines)-lastLines:]...)
	}
	return strings.Join(lines, "\n")
}
