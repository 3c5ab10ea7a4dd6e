package tools

import (
	"context"
	_ "embed" // for the description
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/text/encoding"

	"agent/reins/tools/internal/clip"
	"agent/reins/tools/internal/match"
	"agent/reins/tools/internal/place"
	"agent/reins/tools/internal/textfile"
	"agent/reins/tools/secret"
)

//go:embed search.md
var searchDescription string

const (
	maxSearchPattern = 4096
	matchWidth       = 240 // how many bytes of a matching line are shown
	maxNearMatches   = 5
)

type searchArguments struct {
	Pattern string `json:"pattern" jsonschema:"Text or a regular expression"`
	Path    string `json:"path,omitempty" jsonschema:"Default: the workspace"`
}

func prepareSearch(_ context.Context, env Env, args searchArguments) (Action, error) {
	if args.Pattern == "" || len(args.Pattern) > maxSearchPattern || strings.Contains(args.Pattern, "\n") {
		return Action{}, fmt.Errorf("pattern must be one line of 1 to %d bytes. To find files by name, use list_files.", maxSearchPattern)
	}
	in, err := env.locateSource(args.Path)
	if err != nil {
		return Action{}, err
	}
	subject := args.Pattern
	if in.Name != "." {
		subject += " in " + in.Name
	}
	return env.reading(in.why, subject, func(ctx context.Context) Result {
		s := search{pattern: match.Compile(args.Pattern), words: match.WordsOf(args.Pattern), found: page{room: env.room()}, mask: env.Mask}
		_, err := in.scan(ctx, encoding.Nop, s.within(ctx, in.Name))
		if errors.Is(err, place.ErrFolder) {
			err = in.Walk(ctx, func(entry place.Entry) bool { return s.visit(ctx, in, entry) })
		}
		switch {
		case ctx.Err() != nil:
			return stopped(ctx, s.found.String())
		case err != nil:
			return env.explain(ctx, in.Place, err)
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
	nearness int
	line     string
}

func (s *search) visit(ctx context.Context, in source, entry place.Entry) bool {
	switch {
	case !entry.Type.IsRegular():
	case secret.IsFile(in.Abs() + "/" + entry.Below):
		s.secret++
	case strings.EqualFold(path.Ext(entry.Name), ".pdf"):
		s.pdfs++
	default:
		file, err := entry.Open()
		if err == nil {
			defer file.Close()
			err = textfile.Scan(file, encoding.Nop, s.within(ctx, entry.Name))
		}
		if err != nil && !errors.Is(err, textfile.ErrBinary) {
			s.unreadable++
		}
	}
	return !s.found.full
}

// within returns what searches the blocks of one file, in order.
func (s *search) within(ctx context.Context, name string) func(block string) bool {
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
			if s.try(name, number, strings.TrimSuffix(line, "\n"), lower, shown); s.found.full || ctx.Err() != nil {
				return false
			}
		}
		return true
	}
}

func (s *search) mayBeNear(lower string) bool {
	return len(s.found.lines) == 0 && s.words.MayBeIn(lower)
}

func (s *search) try(name string, number int, line, lower string, shown func() string) {
	quote := func(position int) string {
		line := shown()
		return fmt.Sprintf("%s:%d: %s", name, number, around(line, min(position, len(line))))
	}
	if s.pattern.MayBeIn(lower) {
		if position := s.pattern.Index(line); position >= 0 {
			if s.found.add(quote(position)) && definesNext(line[:position]) {
				s.defined = append(s.defined, fmt.Sprintf("%s:%d", name, number))
			}
		}
	}
	if !s.mayBeNear(lower) {
		return
	}
	nearness, position := s.words.Nearness(lower)
	rank := len(s.near)
	for rank > 0 && s.near[rank-1].nearness < nearness {
		rank--
	}
	if nearness > 0 && rank < maxNearMatches {
		s.near = slices.Insert(s.near[:min(len(s.near), maxNearMatches-1)], rank, nearMatch{nearness, quote(position)})
	}
}

// definesNext reports whether a line of code that starts so goes on to the name of what it defines.
func definesNext(start string) bool {
	words := strings.Fields(start[max(0, len(start)-matchWidth):])
	return strings.HasSuffix(start, " ") && len(words) > 0 && len(words) <= 3 && !strings.ContainsAny(start, `#/*"'`) &&
		slices.Contains([]string{"def", "class", "func", "function", "fn", "struct", "interface"}, words[len(words)-1])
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

// countedAtAGlance is how many matches a small model can count for itself.
const countedAtAGlance = 4

func (s *search) result() Result {
	result := Result{Output: s.found.String(), Note: counted(len(s.found.lines), "match", "matches")}
	switch {
	case s.found.full:
		result.Output = footed(result.Output, "There are more. Give a path or a narrower pattern. To count them, use shell with grep -c.")
		result.Note = "first " + result.Note
	case len(s.found.lines) > countedAtAGlance:
		result.Output = footed(result.Output, "%d lines match.", len(s.found.lines))
	case len(s.found.lines) > 0:
	case len(s.near) > 0:
		for _, near := range s.near {
			s.found.add(near.line)
		}
		result.Output = footed("", "No exact matches. These near matches have some of the words, in any case:") + "\n" + s.found.String()
		result.Note = "no matches, " + strconv.Itoa(len(s.found.lines)) + " near"
	default:
		result.Output = footed("", `No matches. Try a shorter pattern. Start it with (?i) to ignore case, and put \ before ( [ + * ? $ to find them as text.`)
		result.Note = "no matches"
	}
	if len(s.defined) == 1 && len(s.found.lines) > 1 && !s.found.full { // a small model takes the first match for the definition
		result.Output = footed(result.Output, "The definition is at %s.", s.defined[0])
	}
	if left := s.leftOut(); left != "" {
		result.Output = footed(result.Output, "Not searched: %s.", left)
	}
	return result
}

func (s *search) leftOut() string {
	var kinds []string
	if s.secret > 0 {
		kinds = append(kinds, counted(s.secret, "file that usually holds", "files that usually hold")+" secrets")
	}
	if s.pdfs > 0 {
		kinds = append(kinds, counted(s.pdfs, "PDF", "PDFs")+" (give one as path)")
	}
	if s.unreadable > 0 {
		kinds = append(kinds, counted(s.unreadable, "unreadable file", "unreadable files"))
	}
	return strings.Join(kinds, "; ")
}
