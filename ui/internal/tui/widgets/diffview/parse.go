package diffview

import (
	"fmt"
	"slices"
	"strings"
)

// longestRun is how many lines are painted together.
const longestRun = 100

// run is neighbouring lines of one kind.
type run struct {
	sign   rune
	number int // of the first line: in the old file if it has gone, and else in the new; 0 for a remark
	lines  []string
}

// parse reads one file's diff. It leaves out only the lines that name the file again, or say where a hunk is.
func parse(unified string) (runs []run) {
	var old, next int
	inHunk := false
	add := func(sign rune, number int, text string) {
		if last := len(runs) - 1; last >= 0 && runs[last].sign == sign && number > 0 && runs[last].number > 0 && len(runs[last].lines) < longestRun {
			runs[last].lines = append(runs[last].lines, text)
		} else {
			runs = append(runs, run{sign, number, []string{text}})
		}
	}
	for line := range strings.Lines(unified) {
		switch line = strings.TrimSuffix(line, "\n"); {
		case strings.HasPrefix(line, "@@ -"):
			if inHunk {
				add('⋮', 0, "")
			}
			_, after, _ := strings.Cut(line, " +")
			old, next, inHunk = leadingNumber(line[len("@@ -"):]), leadingNumber(after), true
		case !inHunk && isHeader(line):
		case inHunk && strings.HasPrefix(line, "+"):
			add('+', next, line[1:])
			next++
		case inHunk && strings.HasPrefix(line, "-"):
			add('-', old, line[1:])
			old++
		case inHunk && strings.HasPrefix(line, " "):
			add(' ', next, line[1:])
			old, next = old+1, next+1
		default:
			add('·', 0, strings.TrimPrefix(line, `\ `))
		}
	}
	return runs
}

func leadingNumber(text string) int {
	var number uint32
	_, _ = fmt.Sscanf(text, "%d", &number) // without one, the lines count from 1
	return max(1, int(number))
}

func isHeader(line string) bool {
	word, _, _ := strings.Cut(line, " ")
	return slices.Contains([]string{"---", "+++", "diff", "index"}, word)
}
