package match

import (
	"slices"
	"strings"
	"unicode"
)

const maxWords = 8

// Words is a search in plain words, taken loosely: in any case and order, and not all of them. The zero Words is near nothing.
type Words struct {
	all     []string
	telling []string // those that mean something alone
}

// WordsOf gives none for a pattern that is written as an expression.
func WordsOf(pattern string) (w Words) {
	pattern = strings.ToLower(strings.TrimPrefix(pattern, "(?i)"))
	words := strings.FieldsFunc(pattern, partsWords)
	if strings.ContainsAny(pattern, `\^$*+|()[]{}`) || len(words) > maxWords {
		return w
	}
	for _, word := range words {
		telling := len(words) == 1 || len(word) > 2 && !slices.Contains(strings.Fields("the and for are was who what how with this that from"), word)
		if len(word) > 4 {
			word = strings.TrimSuffix(word, "s")
		}
		if w.all = append(w.all, word); telling {
			w.telling = append(w.telling, word)
		}
	}
	return w
}

// MayBeIn takes text in lower case.
func (w Words) MayBeIn(lower string) bool { return holdsAny(lower, w.telling) }

// Nearness scores a line in lower case, and finds a word in it. It is 0 without a third of the words, one of them telling.
func (w Words) Nearness(lower string) (score, position int) {
	count, position, own := 0, -1, strings.FieldsFunc(lower, partsWords)
	for _, word := range w.all {
		switch {
		case slices.Contains(own, word):
			score += 3
		case len(word) > 3 && strings.Contains(lower, word): // a shorter one is part of too many others
			score += 2
		default:
			continue
		}
		if count++; position < 0 && slices.Contains(w.telling, word) {
			position = strings.Index(lower, word)
		}
	}
	if position < 0 || 3*count < len(w.all) {
		return 0, 0
	}
	return score, position
}

func partsWords(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' }
