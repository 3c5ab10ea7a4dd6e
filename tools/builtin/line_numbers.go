package builtin

import (
	"cmp"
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

// withoutNumbers takes read_file's numbers off the lines that a model has copied with them, in a text that stands for the
// lines from first to last. A number that is far from those is the text's own.
func withoutNumbers(text string, first, last int) string {
	var plain strings.Builder
	last += strings.Count(text, "\n") // it may number the lines that it adds
	for line := range strings.Lines(text) {
		if number, rest := cutNumber(line); number >= first-1 && number <= last {
			line = rest
		}
		plain.WriteString(line)
	}
	return plain.String()
}

// numberRange returns the least and the greatest of a text's line numbers, which are 0 if it has none.
func numberRange(text string) (first, last int) {
	for line := range strings.Lines(text) {
		if number, _ := cutNumber(line); number > 0 {
			first, last = min(cmp.Or(first, number), number), max(last, number)
		}
	}
	return first, last
}

// unnumberEdit returns an edit without the line numbers that were copied into it. Numbers that are the file's own text stay.
func unnumberEdit(file, from, to string) (plainFrom, plainTo string) {
	if first, last := numberRange(from); first > 0 && !strings.Contains(file, from) && !hasOwnNumbers(file, from) {
		return withoutNumbers(from, first, last), withoutNumbers(to, first, last)
	}
	return from, unnumberCopy(file, to)
}

// unnumberCopy returns new content without line numbers, if it starts with one, and one of its lines is the file's with that
// line's own number.
func unnumberCopy(file, content string) string {
	first, _ := cutNumber(strings.TrimLeft(content, "\n"))
	if first == 0 || hasOwnNumbers(file, content) {
		return content
	}
	lines := splitLines(file)
	for line := range strings.Lines(content) {
		number, text := cutNumber(line)
		if text = strings.TrimSpace(text); number > 0 && number <= len(lines) && text != "" && text == strings.TrimSpace(lines[number-1]) {
			return withoutNumbers(content, first, len(lines))
		}
	}
	return content
}

// hasOwnNumbers reports whether a model's text has the mark, and the file has lines that start as numbered ones do.
func hasOwnNumbers(file, text string) bool {
	return strings.Contains(text, numberMark) && slices.ContainsFunc(splitLines(file), isNumbered)
}
