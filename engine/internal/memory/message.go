package memory

import "strings"

// OwnWords returns a message's first paragraph, and whether more follows. Piped input comes after a blank line.
func OwnWords(message string) (own string, more bool) {
	var lines []string
	for line := range strings.Lines(strings.TrimSpace(message)) {
		if strings.TrimSpace(line) == "" {
			more = true
			break
		}
		lines = append(lines, line)
	}
	return oneLine(strings.Join(lines, "")), more
}

// Quotes reports whether a text stands in another word for word, apart from case and punctuation.
func Quotes(text, other string) bool {
	quoted := tokens(text)
	spelled := func(tokens []string) string { return " " + strings.Join(tokens, " ") + " " }
	return len(quoted) > 1 && strings.Contains(spelled(tokens(other)), spelled(quoted))
}

// Retells reports whether most of a text's wording is taken from another.
func Retells(text, other string) bool {
	return share(text, other) >= mostWords
}
