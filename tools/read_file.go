package tools

import (
	"context"
	_ "embed" // for the description
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"agent/reins/tools/internal/clip"
)

//go:embed read_file.md
var readFileDescription string

type readArguments struct {
	Path     string `json:"path" jsonschema:"The file"`
	Offset   int    `json:"offset,omitempty" jsonschema:"First line to read, counting from 1"`
	Limit    int    `json:"limit,omitempty" jsonschema:"How many lines"`
	Encoding string `json:"encoding,omitempty" jsonschema:"Only if the file is not UTF-8"`
}

func prepareRead(_ context.Context, env Env, args readArguments) (Action, error) {
	if args.Offset < 0 || args.Limit < 0 {
		return Action{}, errors.New("offset and limit count lines, so they cannot be negative. Leave them out to read from the start.")
	}
	named, err := namedEncoding(args.Encoding)
	if err != nil {
		return Action{}, err
	}
	at, err := env.locateFile(args.Path)
	if err != nil {
		return Action{}, err
	}
	return reading(at, at.Name, func(ctx context.Context) Result {
		file, err := at.Read(named)
		if err != nil {
			return env.explain(ctx, at, err)
		}
		result := excerpt(file.Text, max(args.Offset, 1), args.Limit, env.room())
		if result.Failed {
			return result
		}
		if !utf8.ValidString(file.Text) {
			result.Output = footed(result.Output, "This file is not valid UTF-8. Read it again with encoding, such as gbk or windows-1252.")
		}
		result.Seen = map[string]string{at.Name: file.Hash()}
		return result
	}), nil
}

// namedEncoding leaves UTF-8 undecoded, so that faults in it can be seen and reported.
func namedEncoding(name string) (encoding.Encoding, error) {
	if name == "" {
		return encoding.Nop, nil
	}
	named, err := htmlindex.Get(name)
	if err != nil || named == encoding.Replacement {
		return nil, fmt.Errorf("There is no encoding %.40q. Leave it out, or try gbk, big5, shift_jis, euc-kr, windows-1252 or utf-16le.", name)
	}
	if canonical, _ := htmlindex.Name(named); canonical == "utf-8" {
		return encoding.Nop, nil
	}
	return named, nil
}

// excerpt shows up to limit lines from first, or as many as fit. A limit of 0 is none.
func excerpt(text string, first, limit, room int) Result {
	total := countLines(text)
	switch {
	case total == 0:
		return Result{Output: footed("", "The file is empty."), Note: "empty"}
	case first > total:
		return failure("past the end", "offset %d is past the end: the file has %s.", first, counted(total, "line", "lines"))
	}
	for range first - 1 {
		_, text, _ = strings.Cut(text, "\n")
	}
	shown := page{room: room}
	for line := range strings.Lines(text) {
		if !shown.add(strings.TrimSuffix(line, "\n")) || len(shown.lines) == limit {
			break
		}
	}
	last := first + len(shown.lines) - 1
	part := fmt.Sprintf("lines %d–%d of %d", first, last, total)
	switch {
	case last < first:
		return longLine(text, first, total, room)
	case last < total && !shown.full: // the model chose where to stop
		return Result{Note: part, Output: footed(shown.String(), "Lines %d-%d of %d. For more, use offset %d.", first, last, total, last+1)}
	case last < total:
		return Result{Note: part, Output: footed(shown.String(),
			"Lines %d-%d of %d. For more, use offset %d. To count or add up, use a command in shell, not these lines.", first, last, total, last+1)}
	case first > 1:
		return Result{Note: part, Output: footed(shown.String(), "Lines %d-%d, the end of the file.", first, last)}
	}
	return Result{Output: clip.Valid(text), Note: counted(total, "line", "lines")}
}

// longLine shows the start of text, whose first line is too long to show whole.
func longLine(text string, number, total, room int) Result {
	line, _, _ := strings.Cut(text, "\n")
	start := clip.Head(clip.Valid(line), room)
	next := ""
	if number < total {
		next = fmt.Sprintf(" For the next line, use offset %d.", number+1)
	}
	return Result{
		Output: footed(start, "Line %d has %d bytes and was cut. For the rest, use shell: sed -n %dp FILE | cut -b %d-%d.%s",
			number, len(line), number, len(start)+1, 2*len(start), next),
		Note: fmt.Sprintf("part of line %d", number),
	}
}

func countLines(text string) int {
	if text == "" {
		return 0
	}
	return strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1
}
