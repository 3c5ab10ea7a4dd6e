// Package placeholder spots a remark, such as "// the rest is unchanged", that a model has put in place of real content.
// It goes by the remark's form and by the lines that are lost, never by its words.
package placeholder

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// longRun is the lines of content that must be lost for a remark with no ellipsis to count.
const longRun = 3

// Find returns a remark that is new in after and stands where content of before has gone. The file's name tells its language.
func Find(name, before, after string) (line string, found bool) {
	was, now := filledLines(before), filledLines(after)
	gone := map[string]int{} // below zero for a new line
	for _, line := range was {
		gone[line]++
	}
	for _, line := range now {
		gone[line]--
	}
	isNewRemark := func(line string) bool { return gone[line] < 0 && formOf(name, line) != content }
	if !slices.ContainsFunc(now, isNewRemark) {
		return "", false
	}
	old := strings.Join(was, "\n") + "\n"
	for _, edit := range udiff.Lines(old, strings.Join(now, "\n")+"\n") {
		// A line that has only moved is not lost, and nor is one that has been commented out.
		added := filledLines(edit.New)
		lost := slices.DeleteFunc(filledLines(old[edit.Start:edit.End]), func(line string) bool {
			return gone[line] <= 0 || formOf(name, line) != content
		})
		for i, line := range added {
			if !isNewRemark(line) || slices.ContainsFunc(lost, func(was string) bool { return commentsOut(line, was) }) {
				continue
			}
			shortfall := len(lost) - (len(added) - 1)
			// A comment that new content follows is about that content.
			if formOf(name, line) == elision && shortfall > 0 || i == len(added)-1 && shortfall >= longRun {
				return line, true
			}
		}
	}
	return "", false
}

func commentsOut(remark, line string) bool {
	return strings.Trim(remark, commentMarks) == strings.Trim(line, commentMarks)
}

func filledLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}
