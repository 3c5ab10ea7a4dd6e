package patch

import (
	"bufio"
	"fmt"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

const contextLines = 3

// writeHunks does not use udiff.ToUnified, which counts lines from the top of the file for each change.
func writeHunks(out *bufio.Writer, old, next []string) {
	for changes := diffLines(old, next); len(changes) > 0; {
		n := 1
		for n < len(changes) && changes[n].Start-changes[n-1].End <= 2*contextLines {
			n++
		}
		writeHunk(out, old, next, changes[:n])
		changes = changes[n:]
	}
}

func writeHunk(out *bufio.Writer, old, next []string, changes []lcs.Diff) {
	first, last := changes[0], changes[len(changes)-1]
	above, below := min(contextLines, first.Start), min(contextLines, len(old)-last.End)
	fmt.Fprintf(out, "@@ -%s +%s @@\n", lineRange(first.Start-above, last.End+below), lineRange(first.ReplStart-above, last.ReplEnd+below))
	at := first.Start - above
	for _, change := range changes {
		writeLines(out, ' ', old[at:change.Start])
		writeLines(out, '-', old[change.Start:change.End])
		writeLines(out, '+', next[change.ReplStart:change.ReplEnd])
		at = change.End
	}
	writeLines(out, ' ', old[at:at+below])
}

// lineRange counts from 1. An empty range is named by the line before it.
func lineRange(start, end int) string {
	switch end - start {
	case 0:
		return fmt.Sprintf("%d,0", start)
	case 1:
		return strconv.Itoa(end)
	}
	return fmt.Sprintf("%d,%d", start+1, end-start)
}

// writeLines leaves errors to out's Flush.
func writeLines(out *bufio.Writer, mark byte, lines []string) {
	for _, line := range lines {
		_ = out.WriteByte(mark)
		_, _ = out.WriteString(line)
		if !strings.HasSuffix(line, "\n") {
			_, _ = out.WriteString("\n\\ No newline at end of file\n")
		}
	}
}
