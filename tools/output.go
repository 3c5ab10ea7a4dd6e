package tools

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"agent/reins/tools/internal/clip"
)

const (
	defaultMaxOutput = 30_000
	defaultTimeout   = 2 * time.Minute
	footerRoom       = 300 // for the notes that follow a tool's output
)

// Cap keeps the head and tail of text within limit bytes, saying how much was cut and how to get the rest.
// The result is valid UTF-8.
func Cap(text string, limit int) string { return clip.Ends(text, limit) }

// room is how many bytes a tool may fill before its footer.
func (e Env) room() int {
	limit := cmp.Or(e.MaxOutput, defaultMaxOutput)
	return max(limit-footerRoom, limit/2)
}

func (e Env) timeout() time.Duration { return cmp.Or(e.Timeout, defaultTimeout) }

// page gathers whole lines until its room is used.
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

// footed sets a note from reins apart from the text above it.
func footed(text, format string, values ...any) string {
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	return text + "[" + clip.Valid(fmt.Sprintf(format, values...)) + "]"
}

// stopped is the result of a walk that ctx ended, with what it had found.
func stopped(ctx context.Context, found string) Result {
	if ctx.Err() == context.DeadlineExceeded {
		return Result{Output: footed(found, "Timed out before the end. Give a narrower path."), Note: "timed out", Failed: true}
	}
	return Result{Output: footed(found, "Interrupted before the end."), Note: "interrupted", Failed: true}
}

// counted is "1 line" or "2 lines".
func counted(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}
