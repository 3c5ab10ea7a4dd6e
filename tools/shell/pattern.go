package shell

import (
	"errors"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Pattern stands for some uses of a program, such as "go test *". Its words are quoted as in a shell.
// A * alone is any number of words, and within a word it is any text.
type Pattern struct {
	text  string
	words []wordPattern
}

// wordPattern is one word of a Pattern, split at each unquoted *.
type wordPattern []string

// ParsePattern parses a pattern. Its error continues a sentence, after "which".
func ParsePattern(text string) (Pattern, error) {
	p := Pattern{text: text}
	for source, err := range syntax.NewParser().WordsSeq(strings.NewReader(text)) {
		var s wordBuilder
		if err != nil || s.add(source.Parts, false) != nil || strings.Contains(text, "\n") {
			return p, errors.New(`is not one command in plain words, such as "go test *"; close its quotes, and leave out any | & ; < > ( ) or $`)
		}
		p.words = append(p.words, s.wordPattern())
	}
	switch {
	case len(p.words) == 0:
		return p, errors.New(`is blank; write a command such as "go test *"`)
	case strings.Contains(p.words[0][0], "="):
		return p, errors.New("sets a variable; start with the program's name")
	}
	return p, nil
}

// String returns the pattern as it was written.
func (p Pattern) String() string { return p.text }

func (s *wordBuilder) wordPattern() (pieces wordPattern) {
	text := string(s.text)
	for unquoted := range strings.SplitSeq(string(s.unquoted), "*") {
		pieces, text = append(pieces, text[:len(unquoted)]), text[min(len(unquoted)+1, len(text)):]
	}
	return pieces
}

func (s wordPattern) isWild() bool { return len(s) > 1 }

func (s wordPattern) isAnyWords() bool { return s.isWild() && strings.Join(s, "") == "" }

func (s wordPattern) fits(text string) bool {
	rest, ok := strings.CutPrefix(text, s[0])
	if !s.isWild() {
		return ok && rest == ""
	}
	for _, piece := range s[1 : len(s)-1] {
		var found bool
		_, rest, found = strings.Cut(rest, piece)
		ok = ok && found
	}
	return ok && strings.HasSuffix(rest, s[len(s)-1])
}

// allows matches strictly, for allow rules: every word must be in its place.
func (p Pattern) allows(words []word) bool {
	reached := make([]bool, len(words)+1) // how many words the pattern so far can account for
	reached[0] = true
	for _, s := range p.words {
		next := make([]bool, len(reached))
		for i := range next {
			if s.isAnyWords() {
				next[i] = reached[i] || i > 0 && next[i-1]
			} else {
				next[i] = i > 0 && reached[i-1] && s.allows(words[i-1])
			}
		}
		reached = next
	}
	return reached[len(words)]
}

// allows matches one word. It does not let build/* match build/../src.
func (s wordPattern) allows(w word) bool {
	hasDotDot := slices.Contains(strings.Split(w.text, "/"), "..")
	return s.fits(w.text) && (!s.isWild() || !hasDotDot || s.fits(path.Clean(w.text)))
}

// literalPrefix returns the words that come before the first *.
func (p Pattern) literalPrefix() (words []word) {
	for _, s := range p.words {
		if s.isWild() {
			break
		}
		words = append(words, word{text: s[0]})
	}
	return words
}
