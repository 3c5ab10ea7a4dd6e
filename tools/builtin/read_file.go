package builtin

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"

	"agent/reins/tools"
	"agent/reins/tools/internal/clip"
	"agent/reins/tools/internal/document"
	"agent/reins/tools/internal/textfile"
)

type readArguments struct {
	Path     string `json:"path"`
	Offset   int    `json:"offset,omitempty" jsonschema:"First line, from 1"`
	Limit    int    `json:"limit,omitempty" jsonschema:"Lines, numbered"`
	Encoding string `json:"encoding,omitempty" jsonschema:"Only if not UTF-8"`
}

func prepareRead(_ context.Context, env callEnv, args readArguments) (tools.Action, error) {
	if args.Offset < 0 || args.Limit < 0 {
		return tools.Action{}, errors.New("offset and limit count lines, so they cannot be negative. Leave them out to read from the start.")
	}
	charset, err := lookupEncoding(args.Encoding)
	if err != nil {
		return tools.Action{}, err
	}
	if err := requireFileName(args.Path); err != nil {
		return tools.Action{}, err
	}
	from, err := env.locateSource(args.Path)
	if err != nil {
		return tools.Action{}, err
	}
	action := env.sourceAction(from, from.Name, func(ctx context.Context, from source) tools.Result {
		return read(ctx, env, from, charset, newExcerpt(max(args.Offset, 1), args.Limit, env.TextLimit()))
	})
	if from.kept {
		action.Run, action.OnJob = env.withJobStatus(from.Name, action.Run), true
	}
	return action, nil
}

func read(ctx context.Context, env callEnv, from source, charset encoding.Encoding, part *excerpt) tools.Result {
	info, err := from.Stat()
	if err != nil {
		return env.pathFailure(ctx, from.Path, err)
	}
	huge := info.Size() > textfile.MaxSize && !from.kept // too large to go through only to count its lines
	secrets := env.Mask.In(from.Abs())
	file, err := from.scan(ctx, charset, func(block string) bool {
		if !part.complete() {
			block = secrets.Hide(block)
		}
		part.add(block)
		return !huge || !part.complete()
	})
	switch {
	case err != nil && ctx.Err() != nil && !errors.Is(err, errDocument):
		return interruptedResult(ctx, "")
	case err != nil:
		return env.pathFailure(ctx, from.Path, err)
	}
	part.uncounted = file.hash == ""
	if from.kept {
		return part.result(from.Abs())
	}
	result := part.result("FILE")
	garbled := part.invalid && strings.Contains(result.Output, "\uFFFD")
	if garbled {
		result.Output = withNote(result.Output, "This file is not valid UTF-8. Read it again with encoding, such as gbk or windows-1252.")
		result.Needs = append(result.Needs, "encoding")
	}
	if file.kind == document.Notebook && !result.Failed {
		result.Output = withNote(result.Output, "These are the cells. The file is JSON, so edit_file needs its text as JSON escapes it, within one line.")
	}
	if !result.Failed && !huge {
		result.Seen = map[string]string{from.Name: file.hash}
		env.encodings.learn(from.Path, charset)
		if last := part.last(); last >= part.first && !garbled && file.kind == "" {
			result.Shown = &tools.Shown{Path: from.Name, Hash: file.hash, First: part.first, Last: last, Lines: part.total()}
		}
	}
	return result
}

const notePastEnd = "past the end"

// excerpt collects a range of lines from a text that arrives in blocks: up to limit lines from first, or as many as fit. A
// limit of 0 is none. Only the lines of a limited range are numbered: a whole file's numbers would cost a slow model time.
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
	if number < e.first || e.complete() {
		return
	}
	shown := line
	if e.limit > 0 {
		shown = withNumber(number, line)
	}
	if e.shown.add(shown) || number > e.first {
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

// result shows the lines, and says how to read more. file is the name to use in a suggested shell command.
func (e *excerpt) result(file string) tools.Result {
	first, last, total := e.first, e.last(), e.total()
	all, more, text := strconv.Itoa(total), last < total || e.uncounted, e.shown.String()
	if e.uncounted {
		all = "a very large file"
	}
	part := fmt.Sprintf("lines %d–%d of %s", first, last, all)
	switch {
	case total == 0:
		return tools.Result{Output: withNote("", "The file is empty."), Note: "empty"}
	case first > total:
		return failure(notePastEnd, "offset %d is past the end: the file has %s.", first, plural(total, "line", "lines"))
	case last < first:
		return e.longLine(file, first < total || e.uncounted)
	case more && !e.shown.full: // the model chose where to stop
		return tools.Result{Note: part, Needs: []string{"offset"}, Output: withNote(text, "Lines %d-%d of %s. For more, use offset %d.", first, last, all, last+1)}
	case more:
		return tools.Result{Note: part, Needs: []string{"offset"}, Output: withNote(text,
			"Lines %d-%d of %s. For more, use offset %d. To count or add up, use a command in shell, not these lines.", first, last, all, last+1)}
	case first > 1:
		return tools.Result{Note: part, Output: withNote(text, "Lines %d-%d, the end of the file.", first, last)}
	case !e.open:
		text += "\n"
	}
	return tools.Result{Output: text, Note: plural(total, "line", "lines")}
}

func (e *excerpt) longLine(file string, more bool) tools.Result {
	next, needs := "", []string(nil)
	if more {
		needs = []string{"offset"}
		next = fmt.Sprintf(" For the next line, use offset %d.", e.first+1)
	}
	return tools.Result{
		Output: withNote(e.longStart, "Line %d has %d bytes and was cut. For the rest, use shell: sed -n %dp %s | cut -b %d-%d.%s",
			e.first, e.longSize, e.first, file, len(e.longStart)+1, 2*len(e.longStart), next),
		Note:  fmt.Sprintf("part of line %d", e.first),
		Needs: needs,
	}
}
