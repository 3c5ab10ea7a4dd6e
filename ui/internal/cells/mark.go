package cells

import "strings"

// Span is some of a plain line, by its bytes.
type Span struct{ From, To int }

// Mark draws some spans of a line in reverse, and keeps its colours. The spans are in order, and count only the bytes that show.
func Mark(line string, spans []Span) string {
	const on, off = "\x1b[7m", "\x1b[27m"
	var out strings.Builder
	shown, end, marking := 0, 0, false
	for at, g := range glyphs(line) {
		for len(spans) > 0 && spans[0].To <= shown {
			spans = spans[1:]
		}
		inside := len(spans) > 0 && spans[0].From < shown+len(g.text)
		if marking && !inside {
			out.WriteString(off)
		}
		out.WriteString(line[end:at])
		if inside && (!marking || at > end) { // a style before it may have reset the mark
			out.WriteString(on)
		}
		out.WriteString(g.text)
		shown, end, marking = shown+len(g.text), at+len(g.text), inside
	}
	if marking {
		out.WriteString(off)
	}
	return out.String() + line[end:]
}
