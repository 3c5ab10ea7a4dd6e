// Package match finds the lines that fit a search, and those that nearly do.
package match

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Pattern is a regular expression, with a much quicker test that rules out most text.
type Pattern struct {
	expression *regexp.Regexp
	needles    []string // in lower case; every match holds one of them, if there are any
}

// Compile takes text that is not a valid expression as plain text.
func Compile(text string) Pattern {
	expression, err := regexp.Compile(text)
	if err != nil {
		return Pattern{regexp.MustCompile(regexp.QuoteMeta(text)), []string{strings.ToLower(text)}}
	}
	tree, _ := syntax.Parse(text, syntax.Perl) // it has just compiled
	return Pattern{expression, needles(tree)}
}

// MayBeIn takes text in lower case.
func (p Pattern) MayBeIn(lower string) bool { return p.needles == nil || holdsAny(lower, p.needles) }

// Index is where the first match in a line starts, or -1.
func (p Pattern) Index(line string) int {
	if found := p.expression.FindStringIndex(line); found != nil {
		return found[0]
	}
	return -1
}

func needles(tree *syntax.Regexp) (found []string) {
	switch tree.Op {
	case syntax.OpLiteral:
		// Beyond ASCII, letters that are the same in any case can differ in lower case.
		if tree.Flags&syntax.FoldCase == 0 || !slices.ContainsFunc(tree.Rune, func(r rune) bool { return r >= utf8.RuneSelf && unicode.SimpleFold(r) != r }) {
			return []string{strings.ToLower(string(tree.Rune))}
		}
	case syntax.OpCapture, syntax.OpPlus, syntax.OpConcat:
		for _, part := range tree.Sub {
			if own := needles(part); shortest(own) > shortest(found) {
				found = own
			}
		}
	case syntax.OpAlternate:
		for _, choice := range tree.Sub {
			own := needles(choice)
			if own == nil {
				return nil
			}
			found = append(found, own...)
		}
	}
	return found
}

func shortest(texts []string) int {
	if texts == nil {
		return 0
	}
	return len(slices.MinFunc(texts, func(a, b string) int { return len(a) - len(b) }))
}

func holdsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
