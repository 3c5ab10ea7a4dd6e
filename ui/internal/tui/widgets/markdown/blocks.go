package markdown

import (
	"iter"
	"regexp"
	"strings"
	"sync"
)

type kind int

const (
	blank kind = iota
	prose      // one line
	heading
	code // with its fences
	table
	row
)

// block is a stretch of text that renders the same whatever is around it.
type block struct {
	kind kind
	text string
}

// blocks runs over the whole text at every call of Render, so it does little for an ordinary line.
func blocks(text string) iter.Seq[block] {
	return func(yield func(block) bool) {
		for text != "" {
			kind, rest := nextBlock(text)
			if !yield(block{kind, strings.TrimSuffix(text[:len(text)-len(rest)], "\n")}) {
				return
			}
			text = rest
		}
	}
}

func nextBlock(text string) (_ kind, rest string) {
	line, rest, _ := strings.Cut(text, "\n")
	if f, ok := openFence(line); ok {
		_, rest = f.cutBody(rest)
		return code, rest
	}
	if strings.TrimSpace(line) == "" {
		return blank, rest
	}
	if second, rows, _ := strings.Cut(rest, "\n"); isRow(line) && isDivider(second) {
		for row := range strings.Lines(rows) {
			if !isRow(row) {
				break
			}
			rows = rows[len(row):]
		}
		return table, rows
	}
	return prose, rest
}

var (
	leadPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:[ \t]*>(?: |$))*[ \t]*(?:(?:[-*+]|\d{1,9}[.)]) +)?`)
	})
	headingPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^#{1,6} +`) })
)

// cutLead splits off a line's quote marks, indent and bullet or number.
func cutLead(line string) (lead, body string) {
	lead = leadPattern().FindString(line)
	return lead, line[len(lead):]
}

func cutHeading(lead, body string) (title string, ok bool) {
	marks := headingPattern().FindString(body)
	indented := strings.HasSuffix(lead, "    ") || strings.HasSuffix(lead, "\t") // more likely a comment in code
	return body[len(marks):], marks != "" && !indented
}

func isRule(line string) bool {
	marks := strings.ReplaceAll(line, " ", "")
	return len(marks) >= 3 && strings.ContainsAny(marks[:1], "-*_") && strings.Trim(marks, marks[:1]) == ""
}
