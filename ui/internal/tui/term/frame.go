package term

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Caret is a mark of no width. Put it in a view where the real cursor should be, which is also where an input method
// opens its box. With none, the cursor is hidden. It is an escape sequence, so cleaned text cannot hold one.
const Caret = "\x1b_caret\x1b\\"

// frame is a view in a window, whose size is 0 if the terminal does not say.
type frame struct {
	view          string
	width, height int
}

// lines drops the top of a view that is too tall.
func (f frame) lines() []string {
	lines := strings.Split(f.view, "\n")
	if f.height > 0 {
		return lines[max(0, len(lines)-f.height):]
	}
	return lines
}

// over returns what turns the drawn lines into the frame's, all at once, and leaves the cursor at the caret.
func (f frame) over(drawn []string) string {
	var out strings.Builder
	lines, caret := f.lines(), ""
	if len(drawn) == 0 || len(drawn) > len(lines) {
		out.WriteString(ansi.CursorPosition(1, len(lines)) + ansi.EraseScreenBelow)
		drawn = drawn[:min(len(drawn), len(lines)-1)]
	}
	for i, line := range lines {
		if before, _, found := strings.Cut(line, Caret); found && caret == "" {
			caret = ansi.CursorPosition(ansi.StringWidth(before)+1, i+1) + ansi.ShowCursor
		}
		if i >= len(drawn) || drawn[i] != line {
			out.WriteString(ansi.CursorPosition(1, i+1) + f.fit(strings.ReplaceAll(line, Caret, "")))
		}
	}
	return ansi.SetModeSynchronizedOutput + ansi.HideCursor + out.String() + caret + ansi.ResetModeSynchronizedOutput
}

// fit erases nothing after a full line, as that would take its last cell.
func (f frame) fit(line string) string {
	width := ansi.StringWidth(line)
	if f.width > 0 && width > f.width {
		line = ansi.Truncate(line, f.width, "")
		width = ansi.StringWidth(line)
	}
	if width != f.width || width == 0 {
		line += ansi.EraseLineRight
	}
	return line
}
