package builtin

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/text/encoding"

	"agent/reins/tools"
	"agent/reins/tools/internal/fspath"
	"agent/reins/tools/internal/match"
	"agent/reins/tools/internal/textfile"
	"agent/reins/tools/secret"
)

const (
	maxSearchPattern = 4096
	matchWidth       = 240 // how many bytes of a matching line are shown
	maxNearMatches   = 5
)

type searchArguments struct {
	Pattern string `json:"pattern" jsonschema:"Text or a regular expression"`
	Path    string `json:"path,omitempty" jsonschema:"Default: the workspace"`
}

func prepareSearch(_ context.Context, env callEnv, args searchArguments) (tools.Action, error) {
	if args.Pattern == "" || len(args.Pattern) > maxSearchPattern || strings.Contains(args.Pattern, "\n") {
		return tools.Action{}, fmt.Errorf("pattern must be one line of 1 to %d bytes. To find files by name, use list_files.", maxSearchPattern)
	}
	in, err := env.locateSource(args.Path)
	if err != nil {
		return tools.Action{}, err
	}
	subject := args.Pattern
	if in.Name != "." {
		subject += " in " + in.Name
	}
	return env.readAction(in.why, subject, func(ctx context.Context) tools.Result {
		s := search{pattern: match.Compile(args.Pattern), words: match.WordsOf(args.Pattern), found: page{room: env.TextLimit()}, mask: env.Mask}
		_, err := in.scan(ctx, encoding.Nop, s.blockSearcher(ctx, in.Name))
		if errors.Is(err, fspath.ErrFolder) {
			err = in.Walk(ctx, func(entry fspath.Entry) bool { return s.visit(ctx, in, entry) })
		}
		switch {
		case ctx.Err() != nil:
			return interruptedResult(ctx, s.found.String())
		case err != nil:
			return env.pathFailure(ctx, in.Path, err)
		}
		return s.result()
	}), nil
}

type search struct {
	pattern match.Pattern
	words   match.Words
	mask    *secret.Mask
	found   page
	near    []nearMatch // the nearest first
	defined []string    // the matches that define what is looked for, as path:line

	secret, pdfs, unreadable int // files left out
}

type nearMatch struct {
	closeness int
	line      string
}

func (s *search) visit(ctx context.Context, in source, entry fspath.Entry) bool {
	switch {
	case !entry.Type.IsRegular():
	case secret.IsFile(in.Abs() + "/" + entry.Rel):
		s.secret++
	case strings.EqualFold(path.Ext(entry.Name), ".pdf"):
		s.pdfs++
	default:
		file, err := entry.Open()
		if err == nil {
			defer file.Close()
			err = textfile.Scan(file, encoding.Nop, s.blockSearcher(ctx, entry.Name))
		}
		if err != nil && !errors.Is(err, textfile.ErrBinary) {
			s.unreadable++
		}
	}
	return !s.found.full
}

// blockSearcher returns a function that searches one file's blocks, in order.
func (s *search) blockSearcher(ctx context.Context, name string) func(block string) bool {
	ended := 0
	return func(block string) bool {
		number := ended
		ended += strings.Count(block, "\n")
		lowered := strings.ToLower(block)
		if !s.pattern.MayBeIn(lowered) && !s.mayBeNear(lowered) {
			return ctx.Err() == nil
		}
		// The real text is searched, so that a key can be looked for, and the hidden one is quoted.
		first, hidden := number+1, sync.OnceValue(func() []string { return strings.Split(s.mask.In(name).Hide(block), "\n") })
		shown := func() string { return hidden()[number-first] }
		for line := range strings.Lines(block) {
			var lower string
			lower, lowered, _ = strings.Cut(lowered, "\n")
			number++
			if s.searchLine(name, number, strings.TrimSuffix(line, "\n"), lower, shown); s.found.full || ctx.Err() != nil {
				return false
			}
		}
		return true
	}
}

func (s *search) mayBeNear(lower string) bool {
	return len(s.found.lines) == 0 && s.words.MayBeIn(lower)
}

func (s *search) searchLine(name string, number int, line, lower string, shown func() string) {
	quote := func(position int) string {
		line := shown()
		return fmt.Sprintf("%s:%d: %s", name, number, clipAround(line, min(position, len(line))))
	}
	if s.pattern.MayBeIn(lower) {
		if position := s.pattern.Index(line); position >= 0 {
			if s.found.add(quote(position)) && endsWithDefinitionKeyword(line[:position]) {
				s.defined = append(s.defined, fmt.Sprintf("%s:%d", name, number))
			}
		}
	}
	if !s.mayBeNear(lower) {
		return
	}
	closeness, position := s.words.Score(lower)
	rank := len(s.near)
	for rank > 0 && s.near[rank-1].closeness < closeness {
		rank--
	}
	if closeness > 0 && rank < maxNearMatches {
		s.near = slices.Insert(s.near[:min(len(s.near), maxNearMatches-1)], rank, nearMatch{closeness, quote(position)})
	}
}

// endsWithDefinitionKeyword reports whether the start of a line is such as "func " or "export class ", so that a
// definition's name follows.
func endsWithDefinitionKeyword(start string) bool {
	words := strings.Fields(start[max(0, len(start)-matchWidth):])
	return strings.HasSuffix(start, " ") && len(words) > 0 && len(words) <= 3 && !strings.ContainsAny(start, `#/*"'`) &&
		slices.Contains([]string{"def", "class", "func", "function", "fn", "struct", "interface"}, words[len(words)-1])
}

// maxUncountedMatches is how many matches a small model can count for itself. Above it, the result gives the count.
const maxUncountedMatches = 4

func (s *search) result() tools.Result {
	result := tools.Result{Output: s.found.String(), Note: plural(len(s.found.lines), "match", "matches")}
	switch {
	case s.found.full:
		result.Output = withNote(result.Output, "There are more. Give a path or a narrower pattern. To count them, use shell with grep -c.")
		result.Note = "first " + result.Note
	case len(s.found.lines) > maxUncountedMatches:
		result.Output = withNote(result.Output, "%d lines match.", len(s.found.lines))
	case len(s.found.lines) > 0:
	case len(s.near) > 0:
		for _, near := range s.near {
			s.found.add(near.line)
		}
		result.Output = withNote("", "No exact matches. These near matches have some of the words, in any case:") + "\n" + s.found.String()
		result.Note = "no matches, " + strconv.Itoa(len(s.found.lines)) + " near"
	default:
		result.Output = withNote("", `No matches. Try a shorter pattern. Start it with (?i) to ignore case, and put \ before ( [ + * ? $ to find them as text.`)
		result.Note = "no matches"
	}
	if len(s.defined) == 1 && len(s.found.lines) > 1 && !s.found.full { // a small model takes the first match for the definition
		result.Output = withNote(result.Output, "The definition is at %s.", s.defined[0])
	}
	if left := s.describeSkipped(); left != "" {
		result.Output = withNote(result.Output, "Not searched: %s.", left)
	}
	return result
}

func (s *search) describeSkipped() string {
	var kinds []string
	if s.secret > 0 {
		kinds = append(kinds, plural(s.secret, "file that usually holds", "files that usually hold")+" secrets")
	}
	if s.pdfs > 0 {
		kinds = append(kinds, plural(s.pdfs, "PDF", "PDFs")+" (give one as path)")
	}
	if s.unreadable > 0 {
		kinds = append(kinds, plural(s.unreadable, "unreadable file", "unreadable files"))
	}
	return strings.Join(kinds, "; ")
}
