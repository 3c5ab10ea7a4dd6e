package mode

import (
	"regexp"
	"strings"
	"sync"

	"agent/reins/engine/internal/model/fence"
)

// What firstFenced returns in place of the end of a block.
const (
	noFence  = -1
	unclosed = 0
)

// firstFenced returns the content of a text's first fenced block, and where that block ends. A fence inside it belongs to
// the content if it is indented, or is one of a pair that names a language, or if goesOn says so of the content before it.
func firstFenced(text string, goesOn func(content, rest string) bool) (content string, end int) {
	var body strings.Builder
	var outerIndent string
	outerTicks, depth := 0, 0
	for line := range strings.Lines(text) {
		end += len(line)
		switch indent, ticks, language := fence.Parse(line); {
		case outerTicks == 0:
			outerIndent, outerTicks = indent, ticks
			continue
		case ticks < outerTicks || len(indent) > len(outerIndent):
		case depth > 0 && language == "":
			depth--
		case language != "" || goesOn(body.String(), text[end:]):
			depth++
		default:
			return body.String(), end
		}
		body.WriteString(strings.TrimPrefix(line, outerIndent))
	}
	if outerTicks == 0 {
		return "", noFence
	}
	return body.String(), unclosed
}

// opensPair reports, for prose, whether the next fence is a bare one, so that the one before it has opened a block.
func opensPair(_, rest string) bool {
	for line := range strings.Lines(rest) {
		if _, ticks, language := fence.Parse(line); ticks > 0 {
			return language == ""
		}
	}
	return false
}

func inPythonString(content, _ string) bool {
	return strings.Count(content, `"""`)%2 == 1 || strings.Count(content, "'''")%2 == 1
}

var hereDocument = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^<]<<-? ?['"]?([A-Za-z_]\w*)`) })

func inHereDocument(content, _ string) bool {
	opened := hereDocument().FindAllStringSubmatchIndex(content, -1)
	if opened == nil {
		return false
	}
	last := opened[len(opened)-1]
	return !strings.Contains(strings.ReplaceAll(content[last[1]:], "\t", ""), "\n"+content[last[2]:last[3]]+"\n")
}

// fenced puts a text in a fence that nothing in it can close.
func fenced(text, language string) string {
	ticks := "```"
	for strings.Contains(text, ticks) {
		ticks += "`"
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return ticks + language + "\n" + text + ticks
}
