package cells

import (
	"iter"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

const tabStop = 4

// Width is how many cells one line takes.
func Width(s string) int {
	return ansi.StringWidth(expandTabs(s))
}

// Cut shortens one line to at most width cells, ending it with … if anything is left out.
func Cut(s string, width int) string {
	s = expandTabs(s)
	if width <= 0 {
		return ""
	}
	if _, rest := fill(s, width); rest == "" {
		return s
	}
	head, _ := fill(s, width-1)
	return new(pen).draw(head + "…")
}

// Pad cuts or pads one line to exactly width cells.
func Pad(s string, width int) string {
	s = Cut(s, width)
	for range 2 { // s may end in a mark that swallows the first space
		s += strings.Repeat(" ", max(0, width-Width(s)))
	}
	return s
}

// fill splits s after as much as fits in width cells.
func fill(s string, width int) (head, rest string) {
	for at, g := range glyphs(s) {
		if width -= g.width; width < 0 {
			return s[:at], s[at:]
		}
	}
	return s, ""
}

func expandTabs(line string) string {
	if !strings.Contains(line, "\t") {
		return line
	}
	var out strings.Builder
	for part := range strings.SplitAfterSeq(line, "\t") {
		text, tabbed := strings.CutSuffix(part, "\t")
		out.WriteString(text)
		if tabbed {
			out.WriteString(strings.Repeat(" ", tabStop-ansi.StringWidth(text)%tabStop))
		}
	}
	return out.String()
}

// glyph is what a reader sees as one character: a letter with its accents, or a whole emoji.
type glyph struct {
	text  string
	width int
}

// glyphs yields each glyph of s with its byte offset, stepping over escape sequences.
func glyphs(s string) iter.Seq2[int, glyph] {
	return func(yield func(int, glyph) bool) {
		for at := 0; at < len(s); {
			if s[at] == ansi.ESC {
				_, _, size, _ := ansi.DecodeSequence(s[at:], ansi.NormalState, nil)
				at += size
				continue
			}
			text, width := ansi.FirstGraphemeCluster(s[at:], ansi.GraphemeWidth)
			if !yield(at, glyph{text, width}) {
				return
			}
			at += len(text)
		}
	}
}
