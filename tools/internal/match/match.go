// Package match matches lines for the search tool: exactly with a [Pattern], and loosely with [Words].
package match

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
)

// Pattern is a regular expression, with a much quicker test that rules out most text.
type Pattern struct {
	expression *regexp.Regexp
	needs      []choice // every match holds each of them
}

// choice is some texts, of which any one will do.
type choice []literal

func (c choice) isIn(text string) bool {
	return slices.ContainsFunc(c, func(l literal) bool { return l.isIn(text) })
}

func (c choice) shortest() int {
	return len(slices.MinFunc(c, func(a, b literal) int { return len(a.text) - len(b.text) }).text)
}

// Compile compiles a regular expression. Text that is not a valid one is matched literally.
func Compile(text string) Pattern {
	expression, err := regexp.Compile(text)
	if err != nil {
		return Pattern{regexp.MustCompile(regexp.QuoteMeta(text)), []choice{{newLiteral(text, false)}}}
	}
	tree, _ := syntax.Parse(text, syntax.Perl) // it has just compiled
	return Pattern{expression, needsOf(tree)}
}

// MayBeIn is a quick test. If it is false, the text has no match.
func (p Pattern) MayBeIn(text string) bool {
	return !slices.ContainsFunc(p.needs, func(c choice) bool { return !c.isIn(text) })
}

// Index is where the first match in a line starts, or -1.
func (p Pattern) Index(line string) int {
	if found := p.expression.FindStringIndex(line); found != nil {
		return found[0]
	}
	return -1
}

// needsOf returns what every match contains. The longest texts come first, since they rule out the most.
func needsOf(tree *syntax.Regexp) (needs []choice) {
	switch tree.Op {
	case syntax.OpLiteral:
		text, anyCase := string(tree.Rune), tree.Flags&syntax.FoldCase != 0
		for part := range strings.FieldsFuncSeq(text, func(r rune) bool {
			return r == unicode.ReplacementChar || anyCase && hasCaseBeyondASCII(r) // the first matches any invalid byte
		}) {
			needs = append(needs, choice{newLiteral(part, anyCase)})
		}
	case syntax.OpCapture, syntax.OpPlus, syntax.OpConcat:
		for _, part := range tree.Sub {
			needs = append(needs, needsOf(part)...)
		}
	case syntax.OpAlternate:
		var either choice
		for _, branch := range tree.Sub {
			own := needsOf(branch)
			if own == nil {
				return nil
			}
			either = append(either, own[0]...)
		}
		needs = []choice{either}
	}
	slices.SortStableFunc(needs, func(a, b choice) int { return b.shortest() - a.shortest() })
	return needs
}

const maxWords = 8

// What a word adds to a line's score.
const (
	wholeWord  = 3
	partOfWord = 2
)

// Words matches plain words loosely: in any case and order, and not all of them. The zero value matches nothing.
type Words struct {
	significant []literal // all but short and common words
	others      []literal
	needsLower  bool // a text must be put in lower case to be compared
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
		if significant {
			w.significant = append(w.significant, newLiteral(word, true))
		} else {
			w.others = append(w.others, newLiteral(word, true))
		}
	}
	w.needsLower = strings.ContainsFunc(pattern, hasCaseBeyondASCII)
	return w
}

func (w Words) areEnough(count int) bool { return 3*count >= len(w.significant)+len(w.others) }

// MayBeat is a quick test. If it is false, no line in the text has a higher Score.
func (w Words) MayBeat(score int, text string) bool {
	if w.needsLower {
		text = strings.ToLower(text)
	}
	count := countIn(text, w.significant)
	if count == 0 {
		return false
	}
	count += countIn(text, w.others)
	return w.areEnough(count) && count*wholeWord > score
}

func countIn(text string, words []literal) (count int) {
	for _, word := range words {
		if word.isIn(text) {
			count++
		}
	}
	return count
}

// Score rates a line, and returns the position of a matching word. The score is 0 unless the line has a third of the words,
// and a significant one among them.
func (w Words) Score(line string) (score, position int) {
	lower := strings.ToLower(line)
	count, position, own := 0, -1, strings.FieldsFunc(lower, isSeparator)
	for i, word := range slices.Concat(w.significant, w.others) {
		switch {
		case slices.Contains(own, word.text):
			score += wholeWord
		case len(word.text) > 3 && strings.Contains(lower, word.text): // a shorter one is part of too many others
			score += partOfWord
		default:
			continue
		}
		if count++; position < 0 && i < len(w.significant) {
			position = strings.Index(lower, word.text)
		}
	}
	if position < 0 || !w.areEnough(count) {
		return 0, 0
	}
	return score, position
}

func isSeparator(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' }
