package tools

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"agent/reins/tools/internal/clip"
)

const pastTheEnd = "past the end"

// excerpt takes up to limit lines from first, or as many as fit, out of a text that goes by in blocks. A limit of 0 is none.
type excerpt struct {
	first, limit int
	shown        page

	ended     int    // the line ends so far
	open      bool   // a line has begun since the last of them
	longStart string // of the first line, if it is too long to show whole
	longSize  int
	invalid   bool // some of the text is not UTF-8
	uncounted bool // the text goes on past what was added
}

func newExcerpt(first, limit, room int) *excerpt {
	return &excerpt{first: first, limit: limit, shown: page{room: room}}
}

func (e *excerpt) add(block string) {
	if block == "" {
		return
	}
	ends := e.ended + strings.Count(block, "\n")
	if ends+1 >= e.first && !e.complete() {
		e.invalid = e.invalid || !utf8.ValidString(block)
		for line := range strings.Lines(block) {
			line, ended := strings.CutSuffix(line, "\n")
			if e.take(line); ended {
				e.ended++
			}
		}
	}
	e.ended, e.open = ends, !strings.HasSuffix(block, "\n")
}

func (e *excerpt) take(line string) {
	number := e.ended + 1
	if number < e.first || e.complete() || e.shown.add(line) || number > e.first {
		return
	}
	if e.longSize == 0 {
		e.longStart = clip.Head(clip.Valid(line), e.shown.room)
	}
	e.longSize += len(line)
}

func (e *excerpt) complete() bool {
	return e.shown.full && e.ended >= e.first || e.limit > 0 && len(e.shown.lines) == e.limit
}

// last is the number of the last line that is shown whole. It is less than first if there is none.
func (e *excerpt) last() int { return e.first + len(e.shown.lines) - 1 }

func (e *excerpt) total() int {
	if e.open {
		return e.ended + 1
	}
	return e.ended
}

// result shows the lines and says how to go on. A command would name the text as file.
func (e *excerpt) result(file string) Result {
	first, last, total := e.first, e.last(), e.total()
	all, more, text := strconv.Itoa(total), last < total || e.uncounted, e.shown.String()
	if e.uncounted {
		all = "a very large file"
	}
	part := fmt.Sprintf("lines %d–%d of %s", first, last, all)
	switch {
	case total == 0:
		return Result{Output: footed("", "The file is empty."), Note: "empty"}
	case first > total:
		return failure(pastTheEnd, "offset %d is past the end: the file has %s.", first, counted(total, "line", "lines"))
	case last < first:
		return e.longLine(file, first < total || e.uncounted)
	case more && !e.shown.full: // the model chose where to stop
		return Result{Note: part, Needs: []string{"offset"}, Output: footed(text, "Lines %d-%d of %s. For more, use offset %d.", first, last, all, last+1)}
	case more:
		return Result{Note: part, Needs: []string{"offset"}, Output: footed(text,
			"Lines %d-%d of %s. For more, use offset %d. To count or add up, use a command in shell, not these lines.", first, last, all, last+1)}
	case first > 1:
		return Result{Note: part, Output: footed(text, "Lines %d-%d, the end of the file.", first, last)}
	case !e.open:
		text += "\n"
	}
	return Result{Output: text, Note: counted(total, "line", "lines")}
}

func (e *excerpt) longLine(file string, more bool) Result {
	next, needs := "", []string(nil)
	if more {
		needs = []string{"offset"}
		next = fmt.Sprintf(" For the next line, use offset %d.", e.first+1)
	}
	return Result{
		Output: footed(e.longStart, "Line %d has %d bytes and was cut. For the rest, use shell: sed -n %dp %s | cut -b %d-%d.%s",
			e.first, e.longSize, e.first, file, len(e.longStart)+1, 2*len(e.longStart), next),
		Note:  fmt.Sprintf("part of line %d", e.first),
		Needs: needs,
	}
}

func countLines(text string) int {
	if text == "" {
		return 0
	}
	return strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1
}
