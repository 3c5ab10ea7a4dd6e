package tools

import (
	"context"
	_ "embed" // for the description
	"errors"
	"fmt"
	"regexp"
	"strings"

	"agent/reins/tools/internal/clip"
	"agent/reins/tools/internal/place"
	"agent/reins/tools/internal/textfile"
)

//go:embed search.md
var searchDescription string

const (
	maxSearchPattern = 4096
	matchWidth       = 240 // how many bytes of a matching line are shown
)

type searchArguments struct {
	Pattern string `json:"pattern" jsonschema:"Text or a regular expression"`
	Path    string `json:"path,omitempty" jsonschema:"A file or folder. Default: the workspace"`
}

func prepareSearch(_ context.Context, env Env, args searchArguments) (Action, error) {
	if args.Pattern == "" || len(args.Pattern) > maxSearchPattern || strings.Contains(args.Pattern, "\n") {
		return Action{}, fmt.Errorf("pattern must be one line of 1 to %d bytes. To find files by name, use list_files.", maxSearchPattern)
	}
	expression, err := regexp.Compile(args.Pattern)
	if err != nil {
		expression = regexp.MustCompile(regexp.QuoteMeta(args.Pattern))
	}
	at, err := env.locate(args.Path)
	if err != nil {
		return Action{}, err
	}
	subject := args.Pattern
	if at.Name != "." {
		subject += " in " + at.Name
	}
	return reading(at, subject, func(ctx context.Context) Result {
		s := search{expression: expression, found: page{room: env.room()}}
		return s.run(ctx, env, at)
	}), nil
}

type search struct {
	expression *regexp.Regexp
	found      page
	skipped    int // files that may be text, but could not be read
}

func (s *search) run(ctx context.Context, env Env, at place.Place) Result {
	ctx, cancel := context.WithTimeout(ctx, env.timeout())
	defer cancel()
	var namedFileErr error
	err := at.Walk(ctx, func(entry place.Entry) bool {
		if entry.Name == at.Name {
			namedFileErr = s.file(ctx, entry)
		} else if entry.Type.IsRegular() {
			if err := s.file(ctx, entry); err != nil && !errors.Is(err, textfile.ErrBinary) {
				s.skipped++
			}
		}
		return !s.found.full
	})
	if ctx.Err() != nil {
		return stopped(ctx, s.found.String())
	}
	if err := errors.Join(err, namedFileErr); err != nil {
		return env.explain(ctx, at, err)
	}
	return s.result()
}

func (s *search) file(ctx context.Context, entry place.Entry) error {
	file, err := entry.Read()
	if prefix, _ := s.expression.LiteralPrefix(); err != nil || !strings.Contains(file.Text, prefix) {
		return err
	}
	number := 0
	for line := range strings.Lines(file.Text) {
		number++
		line = strings.TrimSuffix(line, "\n")
		if match := s.expression.FindStringIndex(line); match != nil {
			s.found.add(fmt.Sprintf("%s:%d: %s", entry.Name, number, around(line, match[0])))
		}
		if s.found.full || ctx.Err() != nil {
			break
		}
	}
	return nil
}

// around shortens a long line to the part about a position.
func around(line string, position int) string {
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

func (s *search) result() Result {
	result := Result{Output: s.found.String(), Note: counted(len(s.found.lines), "match", "matches")}
	switch {
	case s.found.full:
		result.Output = footed(result.Output, "There are more. Give a path or a narrower pattern. To count them, use shell with grep -c.")
		result.Note = "first " + result.Note
	case len(s.found.lines) == 0:
		result.Output = footed("", `No matches. Try a shorter pattern. Start it with (?i) to ignore case, and put \ before ( [ + * ? $ to find them as text.`)
		result.Note = "no matches"
	}
	if s.skipped > 0 {
		result.Output = footed(result.Output, "Not searched: %s, unreadable or %v.", counted(s.skipped, "file", "files"), textfile.ErrTooLarge)
	}
	return result
}
