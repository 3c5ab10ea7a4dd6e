package mode

import "strings"

// What firstFenced returns in place of the end of a block.
const (
	noFence  = -1
	unclosed = 0
)

// fenceOf splits a line that is a fence into its indentation, its backticks and its language. ticks is 0 for any other line.
func fenceOf(line string) (indent string, ticks int, language string) {
	rest := strings.TrimLeft(line, " \t")
	language = strings.TrimLeft(rest, "`")
	if ticks = len(rest) - len(language); ticks < 3 || strings.Contains(language, "`") {
		return "", 0, ""
	}
	return line[:len(line)-len(rest)], ticks, strings.TrimSpace(language)
}

// firstFenced returns the content of a text's first fenced block, and where that block ends.
// A fence inside it that is indented, or that names a language, belongs to the content.
func firstFenced(text string) (content string, end int) {
	var body strings.Builder
	var outerIndent string
	outerTicks, depth := 0, 0
	for line := range strings.Lines(text) {
		end += len(line)
		switch indent, ticks, language := fenceOf(line); {
		case outerTicks == 0:
			outerIndent, outerTicks = indent, ticks
			continue
		case ticks < outerTicks || len(indent) > len(outerIndent):
		case language != "":
			depth++
		case depth == 0:
			return body.String(), end
		default:
			depth--
		}
		body.WriteString(strings.TrimPrefix(line, outerIndent))
	}
	if outerTicks == 0 {
		return "", noFence
	}
	return body.String(), unclosed
}

// outerFenced returns what lies between a text's first line and its last fence, or all of a text that does not open with one.
func outerFenced(text string) string {
	first, rest, _ := strings.Cut(text, "\n")
	_, outerTicks, _ := fenceOf(first)
	if outerTicks == 0 {
		return text
	}
	last, at, fences := len(rest), 0, 0
	for line := range strings.Lines(rest) {
		if _, ticks, _ := fenceOf(line); ticks >= outerTicks {
			last, fences = at, fences+1
		}
		at += len(line)
	}
	if fences%2 == 0 { // each is one of the content's own pairs, so the outer one was never closed
		return rest
	}
	return rest[:last]
}

// fenced puts a text in a fence that nothing in it can close.
func fenced(text, language string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return fence + language + "\n" + text + fence
}
