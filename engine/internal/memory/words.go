package memory

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const maxWord = 40 // characters; the rest of a longer one is not compared

// minShare is the share of a text that another must have, to be about the same thing.
const minShare = 0.65

// OwnWords returns a message's first paragraph, and whether more follows. Piped input comes after a blank line.
func OwnWords(message string) (own string, more bool) {
	var lines []string
	for line := range strings.Lines(strings.TrimSpace(message)) {
		if strings.TrimSpace(line) == "" {
			more = true
			break
		}
		lines = append(lines, line)
	}
	return oneLine(strings.Join(lines, "")), more
}

// Quotes reports whether a text stands in another word for word, apart from case and punctuation.
func Quotes(text, other string) bool {
	quoted := tokens(text)
	spelled := func(tokens []string) string { return " " + strings.Join(tokens, " ") + " " }
	return len(quoted) > 1 && strings.Contains(spelled(tokens(other)), spelled(quoted))
}

// MostlyCopiedFrom reports whether most of a text's wording is taken from another.
func MostlyCopiedFrom(text, other string) bool {
	return sharedWords(text, other) >= minShare
}

// words returns what a text is searched by, in order.
func words(text string) []string {
	found := tokens(text)
	for i, token := range found {
		found[i] = stem(token)
	}
	return found
}

// tokens splits a text into words in small letters, or pairs of characters in scripts with no spaces.
func tokens(text string) (found []string) {
	text = strings.ToLower(norm.NFKC.String(text))
	for rest := []rune(text); len(rest) > 0; {
		kind, end := scriptOf(rest[0]), 1
		for end < len(rest) && (scriptOf(rest[end]) == kind || kind == spaced && (rest[end] == '+' || rest[end] == '#')) {
			end++
		}
		switch kind {
		case unspaced:
			found = append(found, pairs(rest[:end])...)
		case spaced:
			found = append(found, string(rest[:min(end, maxWord)]))
		case gap:
		}
		rest = rest[end:]
	}
	return found
}

type script int

const (
	gap script = iota
	spaced
	unspaced
)

func scriptOf(r rune) script {
	switch {
	case r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai):
		return unspaced
	case unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r):
		return spaced
	default:
		return gap
	}
}

func pairs(run []rune) (found []string) {
	for i := range max(1, len(run)-1) {
		found = append(found, string(run[i:min(i+2, len(run))]))
	}
	return found
}

// stem gives the forms of an English word one spelling, which need not be a word.
func stem(word string) string {
	if len(word) <= 3 || strings.ContainsFunc(word, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return word
	}
	if !strings.HasSuffix(word, "ss") && !strings.HasSuffix(word, "us") {
		word = strings.TrimSuffix(word, "s")
	}
	word = trimEndings(trimEndings(word, "ing", "ed", "ment"), "ation", "ate", "at", "e")
	if root, found := strings.CutSuffix(word, "y"); found {
		return root + "i"
	}
	return word
}

// trimEndings takes off each ending that leaves a syllable, and then a doubled last letter.
func trimEndings(word string, endings ...string) string {
	for _, ending := range endings {
		if root, found := strings.CutSuffix(word, ending); found && len(root) >= 3 && strings.ContainsAny(root, "aeiouy") {
			word = root
		}
	}
	if last := len(word) - 1; last > 2 && word[last] == word[last-1] {
		return word[:last]
	}
	return word
}

func set(words []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(words)))
}

// sharedWords is how much of a text's wording is found in another, from 0 to 1. A longer word counts for more.
func sharedWords(text, other string) float64 {
	known, found, total := set(words(other)), 0, 0
	for _, token := range set(tokens(text)) {
		length := utf8.RuneCountInString(token)
		if _, has := slices.BinarySearch(known, stem(token)); has {
			found += length
		}
		total += length
	}
	return float64(found) / float64(max(1, total))
}

func oneLine(text string) string {
	return strings.Join(strings.Fields(strings.ToValidUTF8(text, "\uFFFD")), " ")
}

// head returns up to limit bytes, in whole characters.
func head(text string, limit int) string {
	return strings.ToValidUTF8(text[:min(len(text), limit)], "")
}
