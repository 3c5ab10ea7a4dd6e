package builtin

import (
	"slices"
	"strconv"
	"strings"
)

// numberMark parts a line's number from its text. Files hardly ever have it there, and it adds no space that could be taken
// for indentation.
const numberMark = "→"

func withNumber(number int, line string) string { return strconv.Itoa(number) + numberMark + line }

// cutNumber undoes withNumber. The number is 0 if the line has none.
func cutNumber(line string) (number int, text string) {
	digits, text, found := strings.Cut(line, numberMark)
	number, err := strconv.Atoi(strings.TrimLeft(digits, " "))
	if !found || err != nil || number < 1 {
		return 0, line
	}
	return number, text
}

func isNumbered(line string) bool {
	number, _ := cutNumber(line)
	return number > 0
}

// withoutNumbers takes read_file's numbers off the lines that a model has copied with them.
func withoutNumbers(text string) string {
	var plain strings.Builder
	for line := range strings.Lines(text) {
		_, line = cutNumber(line)
		plain.WriteString(line)
	}
	return plain.String()
}

// unnumberEdit returns an edit without the line numbers that were copied into it. Numbers that are the file's own text stay.
func unnumberEdit(file, from, to string) (plainFrom, plainTo string) {
	at := strings.Index(file, from)
	first, _ := cutNumber(to)
	switch {
	case hasOwnNumbers(file, from+to):
		return from, to
	case at < 0 && withoutNumbers(from) != from:
		return withoutNumbers(from), withoutNumbers(to)
	case at >= 0 && first == strings.Count(file[:at], "\n")+1:
		return from, withoutNumbers(to)
	}
	return from, unnumberCopy(file, to)
}

// unnumberCopy returns new content without line numbers, if one of its lines is the file's with that line's own number.
func unnumberCopy(file, content string) string {
	if hasOwnNumbers(file, content) || !strings.Contains(content, numberMark) {
		return content
	}
	lines := splitLines(file)
	for line := range strings.Lines(content) {
		number, text := cutNumber(line)
		if text = strings.TrimSpace(text); number > 0 && number <= len(lines) && text != "" && text == strings.TrimSpace(lines[number-1]) {
			return withoutNumbers(content)
		}
	}
	return content
}

// hasOwnNumbers reports whether a model's text has the mark, and the file has lines that start as numbered ones do.
func hasOwnNumbers(file, text string) bool {
	return strings.Contains(text, numberMark) && slices.ContainsFunc(splitLines(file), isNumbered)
}
