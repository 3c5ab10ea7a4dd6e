// Package fence reads the lines that open and close Markdown's code blocks.
package fence

import "strings"

// Parse splits a line that is a fence into its indentation, its backticks and its language. ticks is 0 for any other line.
func Parse(line string) (indent string, ticks int, language string) {
	rest := strings.TrimLeft(line, " \t")
	language = strings.TrimLeft(rest, "`")
	if ticks = len(rest) - len(language); ticks < 3 || strings.Contains(language, "`") {
		return "", 0, ""
	}
	return line[:len(line)-len(rest)], ticks, strings.TrimSpace(language)
}
