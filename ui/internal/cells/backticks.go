package cells

import "strings"

// Backticks returns a run of them, for Markdown, that is longer than any in the text.
func Backticks(literal string, least int) string {
	run := 0
	for _, r := range literal {
		if run++; r != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}
