package cells

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/cellbuf"
)

// minWidth is the narrowest line that can hold every character.
const minWidth = 2

// Punctuation that Chinese and Japanese keep off the start, and off the end, of a line.
const (
	closers = "，。、；：！？）］｝】》〉」』〕”’…ー,.;:!?)]}"
	openers = "（［｛【《〈「『〔“‘([{"
)

// Wrap lays out prose, styled or plain, in lines of at most width cells (2 at the least). It breaks at spaces,
// which it then drops, or beside a wide character, and inside a word only if the word is longer than a line.
// A line's indent, up to half the width, is repeated on the lines that continue it.
func Wrap(s string, width int) []string {
	width = max(width, minWidth)
	var lines []string
	var p pen
	for line := range strings.SplitSeq(s, "\n") {
		rest, depth := p.skipSpaces(expandTabs(line))
		if depth+minWidth > width || depth > width/2 && depth+Width(rest) > width {
			depth = min(width/2, width-minWidth)
		}
		indent := strings.Repeat(" ", depth)
		for more := true; more; more = rest != "" {
			var head string
			head, rest = fillWords(rest, width-depth)
			lines = append(lines, indent+p.draw(head))
			rest, _ = p.skipSpaces(rest)
		}
	}
	return lines
}

// Break lays out commands and diffs: in lines of at most width cells (2 at the least). It drops nothing.
// It breaks after a space if one lies in the line's second half, and else where the line is full.
func Break(s string, width int) []string {
	width = max(width, minWidth)
	var lines []string
	var p pen
	for line := range strings.SplitSeq(s, "\n") {
		rest := expandTabs(line)
		for more := true; more; more = rest != "" {
			var head string
			head, rest = fillToSpace(rest, width)
			lines = append(lines, p.draw(head))
		}
	}
	return lines
}

func fillToSpace(s string, width int) (head, rest string) {
	place, used, afterSpace := 0, 0, false
	for at, g := range glyphs(s) {
		if afterSpace && used > width/2 {
			place = at
		}
		if used += g.width; used > width {
			if place == 0 || g.text == " " {
				place = at
			}
			return s[:place], s[place:]
		}
		afterSpace = g.text == " "
	}
	return s, ""
}

// fillWords splits s at the last good place within width cells.
func fillWords(s string, width int) (head, rest string) {
	var before glyph
	place := 0
	for at, g := range glyphs(s) {
		if before.text != "" && mayBreak(before, g) {
			place = at
		}
		if width -= g.width; width < 0 {
			if place == 0 {
				place = at
			}
			return s[:place], s[place:]
		}
		before = g
	}
	return s, ""
}

func mayBreak(before, after glyph) bool {
	switch {
	case before.text == " ":
		return false // the place is before the first space
	case after.text == " ":
		return true
	default:
		wide := before.width > 1 || after.width > 1
		return wide && !strings.Contains(openers, before.text) && !strings.Contains(closers, after.text)
	}
}

// skipSpaces drops the spaces that start s, minding the styles among them, and counts them.
func (p *pen) skipSpaces(s string) (rest string, count int) {
	end := 0
	for at, g := range glyphs(s) {
		if g.text != " " {
			break
		}
		end, count = at+1, count+1
	}
	p.follow(s[:end])
	return s[end:], count
}

// pen carries a style from one line to the next, so that any line can be shown without those above it.
type pen struct{ style cellbuf.Style }

// draw opens text with the style in force, and closes whatever style is in force at its end.
func (p *pen) draw(text string) string {
	opening := ""
	if !p.style.Empty() {
		opening = p.style.Sequence()
	}
	p.follow(text)
	if !p.style.Empty() {
		return opening + text + ansi.ResetStyle
	}
	return opening + text
}

// follow takes on the changes of style in text.
func (p *pen) follow(text string) {
	if !strings.Contains(text, "\x1b") {
		return
	}
	parser := ansi.GetParser()
	defer ansi.PutParser(parser)
	for text != "" {
		sequence, _, size, _ := ansi.DecodeSequence(text, ansi.NormalState, parser)
		if ansi.HasCsiPrefix(sequence) && parser.Command() == 'm' {
			cellbuf.ReadStyle(parser.Params(), &p.style)
		}
		text = text[size:]
	}
}
