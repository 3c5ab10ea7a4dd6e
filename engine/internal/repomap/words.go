package repomap

import (
	"iter"
	"slices"
	"strings"
	"unicode"
)

const (
	maxRequest = 16 << 10 // bytes
	maxTerms   = 200
	stemSize   = 4 // bytes that two forms of a word must share
)

// terms is what a request is searched by.
type terms struct {
	request     string
	words       []string         // in lower case; an identifier is here whole, and in its parts
	identifiers []string         // those of several parts, as written
	byStem      map[string][]int // positions in words
}

// hit is a term in a name.
type hit struct {
	term     int
	strength float64
}

func termsOf(request string) *terms {
	t := &terms{request: request[:min(len(request), maxRequest)], byStem: map[string][]int{}}
	for token := range strings.FieldsFuncSeq(t.request, func(r rune) bool { return r != '_' && !isAlphanumeric(r) }) {
		parts := slices.Collect(wordsIn(token))
		if len(parts) > 1 && len(t.words) < maxTerms && !slices.Contains(t.identifiers, token) {
			t.identifiers = append(t.identifiers, token)
			parts = append(parts, strings.Join(parts, ""))
		}
		for _, word := range parts {
			if len(word) > 1 && len(t.words) < maxTerms && !slices.Contains(t.words, word) {
				t.byStem[stem(word)] = append(t.byStem[stem(word)], len(t.words))
				t.words = append(t.words, word)
			}
		}
	}
	return t
}

func stem(word string) string { return word[:min(len(word), stemSize)] }

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// wordsIn splits a name at punctuation and case, as in parse, HTTP and Header. A script without spaces is split by character.
func wordsIn(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, previous := 0, ' '
		for i, r := range name + " " {
			startsWord := unicode.IsUpper(r) && (!unicode.IsUpper(previous) || i+1 < len(name) && name[i+1] >= 'a' && name[i+1] <= 'z')
			if startsWord || !isAlphanumeric(r) || !isAlphanumeric(previous) || isIdeograph(r) || isIdeograph(previous) {
				if isAlphanumeric(previous) && !yield(strings.ToLower(name[start:i])) {
					return
				}
				start = i
			}
			previous = r
		}
	}
}

func isIdeograph(r rune) bool { return r > unicode.MaxLatin1 && unicode.Is(unicode.Han, r) }

// match finds the terms in a name. They count for more, the more of the name they make up.
func (t *terms) match(name string) (hits []hit) {
	words, matched := 0, 0
	for word := range wordsIn(name) {
		words++
		before := len(hits)
		for _, term := range t.byStem[stem(word)] {
			if strength := likeness(word, t.words[term]); strength > 0 && !slices.ContainsFunc(hits, func(h hit) bool { return h.term == term }) {
				hits = append(hits, hit{term, strength})
			}
		}
		matched += min(len(hits)-before, 1)
	}
	for i := range hits {
		hits[i].strength *= float64(matched) / float64(words)
	}
	if words > 1 && matched == words {
		if term := slices.Index(t.words, strings.Join(slices.Collect(wordsIn(name)), "")); term >= 0 {
			hits = append(hits, hit{term, 3})
		}
	}
	return hits
}

// likeness takes two words with one stem for forms of each other if only their last few letters differ.
func likeness(a, b string) float64 {
	shared := 0
	for shared < min(len(a), len(b)) && a[shared] == b[shared] {
		shared++
	}
	switch {
	case a == b:
		return 1
	case max(len(a), len(b))-shared <= 3 && (shared == min(len(a), len(b)) || shared > stemSize+1):
		return 0.7
	}
	return 0
}
