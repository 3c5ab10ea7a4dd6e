// Package match matches lines for the search tool: exactly with a [Pattern], and loosely with [Words].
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
	literals   []string // in lower case; every match holds one of them, if there are any
}

// Compile compiles a regular expression. Text that is not a valid one is matched literally.
func Compile(text string) Pattern {
	expression, err := regexp.Compile(text)
	if err != nil {
		return Pattern{regexp.MustCompile(regexp.QuoteMeta(text)), []string{strings.ToLower(text)}}
	}
	tree, _ := syntax.Parse(text, syntax.Perl) // it has just compiled
	return Pattern{expression, literals(tree)}
}

// MayBeIn is a quick test on lower-case text. If it is false, the text has no match.
func (p Pattern) MayBeIn(lower string) bool {
	return p.literals == nil || containsAny(lower, p.literals)
}

// Index is where the first match in a line starts, or -1.
func (p Pattern) Index(line string) int {
	if found := p.expression.FindStringIndex(line); found != nil {
		return found[0]
	}
	return -1
}

// literals returns lower-case strings of which every match contains at least one, or nil if there are none.
func literals(tree *syntax.Regexp) (found []string) {
	switch tree.Op {
	case syntax.OpLiteral:
		// Beyond ASCII, letters that are the same in any case can differ in lower case.
		if tree.Flags&syntax.FoldCase == 0 || !slices.ContainsFunc(tree.Rune, func(r rune) bool { return r >= utf8.RuneSelf && unicode.SimpleFold(r) != r }) {
			return []string{strings.ToLower(string(tree.Rune))}
		}
	case syntax.OpCapture, syntax.OpPlus, syntax.OpConcat:
		for _, part := range tree.Sub {
			if own := literals(part); shortest(own) > shortest(found) {
				found = own
			}
		}
	case syntax.OpAlternate:
		for _, choice := range tree.Sub {
			own := literals(choice)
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

func containsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

const maxWords = 8

// Words matches plain words loosely: in any case and order, and not all of them. The zero value matches nothing.
type Words struct {
	all         []string
	significant []string // all but short and common words
}

// WordsOf splits a pattern into words. It returns the zero value for a pattern with regular-expression syntax.
func WordsOf(pattern string) (w Words) {
	pattern = strings.ToLower(strings.TrimPrefix(pattern, "(?i)"))
	words := strings.FieldsFunc(pattern, isSeparator)
	if strings.ContainsAny(pattern, `\^$*+|()[]{}`) || len(words) > maxWords {
		return w
	}
	for _, word := range words {
		significant := len(words) == 1 || len(word) > 2 && !slices.Contains(strings.Fields("the and for are was who what how with this that from"), word)
		if len(word) > 4 {
			word = strings.TrimSuffix(word, "s")
		}
		if w.all = append(w.all, word); significant {
			w.significant = append(w.significant, word)
		}
	}
	return w
}

// MayBeIn is a quick test on lower-case text. If it is false, no line in it has a Score.
func (w Words) MayBeIn(lower string) bool { return containsAny(lower, w.significant) }

// Score rates a lower-case line, and returns the position of a matching word. The score is 0 unless the line has a third of
// the words, and a significant one among them.
func (w Words) Score(lower string) (score, position int) {
	count, position, own := 0, -1, strings.FieldsFunc(lower, isSeparator)
	for _, word := range w.all {
		switch {
		case slices.Contains(own, word):
			score += 3
		case len(word) > 3 && strings.Contains(lower, word): // a shorter one is part of too many others
			score += 2
		default:
			continue
		}
		if count++; position < 0 && slices.Contains(w.significant, word) {
			position = strings.Index(lower, word)
		}
	}
	if position < 0 || 3*count < len(w.all) {
		return 0, 0
	}
	return score, position
}

func isSeparator(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' }
