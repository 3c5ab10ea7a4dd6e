package term

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Caret is a mark of no width. Put it in a view where the real cursor should be, which is also where an input method
// opens its box. With none, the cursor is hidden. It is an escape sequence, so cleaned text cannot hold one.
const Caret = "\x1b_caret\x1b\\"

// A note travels through Bubble Tea's renderer within its frame, and tells the screen where the caret is.
// It holds "row;column", counted from 1, or nothing.
const (
	noteStart = "\x1b_caret at "
	noteEnd   = "\x1b\\"
)

// noteCaret replaces the mark in view with a note on the last line, which is never clipped.
// A caret that has moved changes the note, so the renderer sends a frame for it.
func noteCaret(view string, height int) string {
	position := ""
	if before, _, found := strings.Cut(view, Caret); found {
		row := strings.Count(before, "\n")
		if height > 0 {
			row -= max(0, strings.Count(view, "\n")+1-height) // the renderer drops the top of a view that is too tall
		}
		if row >= 0 {
			column := ansi.StringWidth(before[strings.LastIndexByte(before, '\n')+1:])
			position = fmt.Sprintf("%d;%d", row+1, column+1)
		}
	}
	return strings.ReplaceAll(view, Caret, "") + noteStart + position + noteEnd
}
