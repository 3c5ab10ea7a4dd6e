package builtin

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"

	"agent/reins/tools"
	"agent/reins/tools/internal/fspath"
	"agent/reins/tools/internal/match"
	"agent/reins/tools/secret"
)

const (
	maxSearchPattern = 4096
	matchWidth       = 240 // how many bytes of a matching line are shown
	maxNearMatches   = 5
	maxContext       = 20 // lines
)

type searchArguments struct {
	Pattern string `json:"pattern" jsonschema:"Text or a regular expression"`
	Path    string `json:"path,omitempty"`
	Glob    string `json:"glob,omitempty" jsonschema:"Such as *.py"`
	Context int    `json:"context,omitempty" jsonschema:"Lines around a match"`
}

func prepareSearch(_ context.Context, env callEnv, args searchArguments) (tools.Action, error) {
	if args.Pattern == "" || len(args.Pattern) > maxSearchPattern || strings.Contains(args.Pattern, "\n") {
		return tools.Action{}, fmt.Errorf("pattern must be one line of 1 to %d bytes. To find files by name, use list_files.", maxSearchPattern)
	}
	if args.Context < 0 || args.Context > maxContext {
		return tools.Action{}, fmt.Errorf("context counts lines, from 0 to %d. To see more, use read_file with offset.", maxContext)
	}
	glob, err := env.namePattern(args.Glob)
	if err != nil {
		return tools.Action{}, err
	}
	in, err := env.locateSource(args.Path)
	if err != nil {
		return tools.Action{}, err
	}
	subject := args.Pattern
	if where := path.Join(in.Name, glob); where != "." {
		subject += " in " + where
	}
	return env.sourceAction(in, subject, func(ctx context.Context, in source) tools.Result {
		s := search{
			pattern: match.Compile(args.Pattern), words: match.WordsOf(args.Pattern), isASCII: utf8.RuneCountInString(args.Pattern) == len(args.Pattern),
			glob: glob, context: args.Context, room: env.TextLimit(), mask: env.Mask,
		}
		file := s.begin(in.Name)
		_, err := in.scan(ctx, encoding.Nop, func(block string) bool { return file.add(block) && ctx.Err() == nil })
		if s.end(file); errors.Is(err, fspath.ErrFolder) {
			err = s.searchFolder(ctx, in)
		}
		switch {
		case ctx.Err() != nil:
			return interruptedResult(ctx, textOf(share(s.found, s.room)))
		case err != nil:
			return env.pathFailure(ctx, in.Path, err)
		}
		return s.result()
	}), nil
}

type search struct {
	pattern match.Pattern
	words   match.Words
	isASCII bool // the pattern is, so it matches in most encodings
	glob    string
	context int
	room    int // bytes
	mask    *secret.Mask

	found   []fileMatches
	firsts  int // the size of each file's first match, together
	near    nearMatches
	skipped passedOver
}

// isFull reports whether a result has no room for another file.
func (s *search) isFull() bool { return s.firsts > s.room }

func (s *search) begin(name string) *fileSearch {
	return &fileSearch{search: s, fileMatches: fileMatches{name: name}}
}

func (s *search) end(file *fileSearch) {
	switch {
	case file.isUnreadable:
		s.skipped.unreadable.add(file.name)
	case file.isDocument:
		s.skipped.documents.add(file.name)
	case file.isOtherEncoding:
		s.skipped.otherEncoding.add(file.name)
	}
	for _, near := range file.near {
		s.near.add(near)
	}
	if len(file.matches) > 0 {
		file.matches[0].cutTo(s.room / 2)
		s.found, s.firsts = append(s.found, file.fileMatches), s.firsts+file.matches[0].size()
	}
}

// maxUncountedMatches is how many matches a small model can count for itself. Above it, the result gives the count.
const maxUncountedMatches = 4

func (s *search) result() tools.Result {
	skipped := s.skipped.String()
	files := share(s.found, s.room-len(skipped))
	var count int
	var cut nameList
	var defined []string
	for _, file := range files {
		if count += len(file.matches); file.hasMore {
			cut.add(file.name)
		}
		for _, found := range file.matches {
			if found.define {
				defined = append(defined, fmt.Sprintf("%s:%d", file.name, found.number))
			}
		}
	}
	result := tools.Result{Output: textOf(files), Note: plural(count, "match", "matches")}
	switch {
	case cut.count > 0:
		where := cut.String()
		if s.isFull() { // so the walk has stopped
			where = "other files"
		}
		result.Output = withNote(result.Output, "There are more, in %s. Give a path, a glob or a narrower pattern. To count them, use shell with grep -c.", where)
		result.Note, result.Needs = "first "+result.Note, []string{"glob"}
	case count > maxUncountedMatches:
		result.Output = withNote(result.Output, "%d lines match.", count)
	case count > 0:
	case len(s.near) > 0:
		shown := page{room: s.room - len(skipped)}
		for _, near := range s.near {
			shown.add(near.line)
		}
		result.Output = withNote("", "No exact matches. These near matches have some of the words, in any case:") + "\n" + shown.String()
		result.Note = "no matches, " + strconv.Itoa(len(shown.lines)) + " near"
	default:
		result.Output = withNote("", `No matches. Try a shorter pattern. Start it with (?i) to ignore case, and put \ before ( [ + * ? $ to find them as text.`)
		result.Note = "no matches"
	}
	if len(defined) == 1 && count > 1 && cut.count == 0 { // a small model takes the first match for the definition
		result.Output = withNote(result.Output, "The definition is at %s.", defined[0])
	}
	if skipped != "" {
		result.Output = withNote(result.Output, "Not searched: %s.", skipped)
	}
	return result
}
