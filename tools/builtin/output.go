package builtin

import (
	"context"
	"fmt"
	"strings"

	"agent/reins/tools"
	"agent/reins/tools/internal/clip"
)

// page collects whole lines up to a number of bytes.
type page struct {
	room  int
	lines []string
	full  bool // a line did not fit
}

func (p *page) add(line string) bool {
	line = clip.Valid(line)
	if p.full = p.full || len(line) >= p.room; !p.full {
		p.room -= len(line) + 1
		p.lines = append(p.lines, line)
	}
	return !p.full
}

func (p *page) String() string { return strings.Join(p.lines, "\n") }

// withNote appends a note from reins to text, in brackets and on its own line.
func withNote(text, format string, values ...any) string {
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return text + "[" + clip.Valid(fmt.Sprintf(format, values...)) + "]"
}

// interruptedResult is the result of a call that was cancelled or timed out, with what it had found so far.
func interruptedResult(ctx context.Context, found string) tools.Result {
	if ctx.Err() == context.DeadlineExceeded {
		return tools.Result{Output: withNote(found, "Timed out before the end. Give a narrower path."), Note: "timed out", Failed: true}
	}
	return tools.Result{Output: withNote(found, "Interrupted before the end."), Note: "interrupted", Failed: true}
}

// plural returns "1 line" or "2 lines".
func plural(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

func failure(note, format string, values ...any) tools.Result {
	return tools.Result{Output: clip.Valid(fmt.Sprintf(format, values...)), Note: note, Failed: true}
}

func countLines(text string) int {
	if text == "" {
		return 0
	}
	return strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1
}

func splitLines(text string) []string { return strings.Split(strings.TrimSuffix(text, "\n"), "\n") }

// clipAround shortens a long line to the part around a position.
func clipAround(line string, position int) string {
	if len(line) <= matchWidth {
		return line
	}
	before, after := clip.Valid(line[:position]), clip.Valid(line[position:])
	if short := clip.Tail(before, matchWidth/3); short != before {
		before = "…" + short
	}
	if short := clip.Head(after, matchWidth-len(before)); short != after {
		after = short + "…"
	}
	return before + after
}
