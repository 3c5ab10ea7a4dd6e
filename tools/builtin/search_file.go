package builtin

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"agent/reins/tools/internal/clip"
)

// fileSearch searches one file's blocks, in order. It only reads its search, so that several can run at once.
type fileSearch struct {
	search *search
	fileMatches
	near nearMatches

	isOtherEncoding, isDocument, isUnreadable bool

	ended           int // the line ends so far
	block, previous shownBlock
	quoted          int // the number of the last line that is in a match
}

// shownBlock is a block's lines with secrets hidden. The real text is searched, so that a key can be looked for, and this is quoted.
type shownBlock struct {
	first int
	lines func() []string
}

// add searches the next block, and reports whether more are wanted.
func (f *fileSearch) add(block string) bool {
	s, number := f.search, f.ended
	f.ended += strings.Count(block, "\n")
	f.isOtherEncoding = f.isOtherEncoding || f.hidesMatches(block)
	f.previous, f.block = f.block, shownBlock{number + 1, sync.OnceValue(func() []string { return strings.Split(s.mask.In(f.name).Hide(block), "\n") })}
	if !s.pattern.MayBeIn(block) && !f.mayBeNear(block) && !f.followsMatch(number+1) {
		return true
	}
	for line := range strings.Lines(block) {
		number++
		if f.searchLine(number, strings.TrimSuffix(line, "\n")); f.hasMore {
			return false
		}
	}
	return true
}

// mayConcern is a quick test. If it is false, add would find nothing to report in a block.
func (f *fileSearch) mayConcern(block string) bool {
	return f.search.pattern.MayBeIn(block) || f.mayBeNear(block) || f.hidesMatches(block)
}

// hidesMatches reports whether a block is in an encoding in which the pattern would not be found.
func (f *fileSearch) hidesMatches(block string) bool {
	return !f.search.isASCII && !utf8.ValidString(block)
}

func (f *fileSearch) followsMatch(number int) bool {
	return len(f.matches) > 0 && number > f.quoted && number <= f.matches[len(f.matches)-1].number+f.search.context
}

func (f *fileSearch) mayBeNear(text string) bool {
	return len(f.search.found)+len(f.matches) == 0 && f.search.words.MayBeat(f.toBeat(), text)
}

func (f *fileSearch) toBeat() int { return max(f.near.toBeat(), f.search.near.toBeat()) }

// quote marks a line as grep does: with colons if it matches at a position, and with dashes if that is -1.
func (f *fileSearch) quote(number, position int) string {
	block, format := f.block, "%s:%d: %s"
	if number < block.first {
		block = f.previous
	}
	if position < 0 {
		format = "%s-%d- %s"
	}
	line := block.lines()[number-block.first]
	return clip.Valid(fmt.Sprintf(format, f.name, number, clipAround(line, min(max(position, 0), len(line)))))
}

func (f *fileSearch) searchLine(number int, line string) {
	position := -1
	if f.search.pattern.MayBeIn(line) {
		position = f.search.pattern.Index(line)
	}
	switch {
	case position >= 0 && f.size > f.search.room:
		f.hasMore = true
	case position >= 0:
		found := matchLines{number: number, define: endsWithDefinitionKeyword(line[:position])}
		for before := max(number-f.search.context, f.quoted+1, f.previous.first); before < number; before++ {
			found.lines = append(found.lines, f.quote(before, -1))
		}
		found.lines, found.before = append(found.lines, f.quote(number, position)), len(found.lines)
		f.matches, f.size, f.quoted = append(f.matches, found), f.size+found.size(), number
	case f.followsMatch(number):
		last := &f.matches[len(f.matches)-1]
		last.lines, f.quoted = append(last.lines, f.quote(number, -1)), number
	case f.mayBeNear(line):
		if closeness, position := f.search.words.Score(line); closeness > f.toBeat() {
			f.near.add(nearMatch{closeness, f.quote(number, position)})
		}
	}
}

// endsWithDefinitionKeyword reports whether the start of a line is such as "func " or "export class ", so that a
// definition's name follows.
func endsWithDefinitionKeyword(start string) bool {
	words := strings.Fields(start[max(0, len(start)-matchWidth):])
	return strings.HasSuffix(start, " ") && len(words) > 0 && len(words) <= 3 && !strings.ContainsAny(start, `#/*"'`) &&
		slices.Contains([]string{"def", "class", "func", "function", "fn", "struct", "interface"}, words[len(words)-1])
}
