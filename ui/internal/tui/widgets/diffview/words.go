package diffview

import (
	"unicode"

	"github.com/aymanbagabas/go-udiff/lcs"

	"agent/reins/ui/internal/cells"
)

// mostWords bounds the comparison of two runs, which is quadratic at worst.
const mostWords = 2000

// word is a name, a number or one other character, and where it stands.
type word struct {
	text string
	line int
	cells.Span
}

func wordsOf(lines []string) (words []word) {
	for n, line := range lines {
		inName := false
		for at, r := range line {
			isName := (unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) || r == '_') && r < '\u2e80' // from there on, scripts have no spaces
			if !isName || !inName {
				words = append(words, word{line: n, Span: cells.Span{From: at}})
			}
			last := &words[len(words)-1]
			last.To = min(at+len(string(r)), len(line))
			last.text, inName = line[last.From:last.To], isName
		}
	}
	return words
}

// changedWords returns, by line, the spans in which some lines differ from those that replace them.
// It returns none if most of them differ: then the marks would say nothing.
func changedWords(before, after []string) (removed, added map[int][]cells.Span) {
	old, next := wordsOf(before), wordsOf(after)
	if len(old)+len(next) > mostWords {
		return nil, nil
	}
	removed, added = map[int][]cells.Span{}, map[int][]cells.Span{}
	kept := visibleSize(old)
	for _, edit := range lcs.DiffLines(texts(old), texts(next)) {
		kept -= visibleSize(old[edit.Start:edit.End])
		addSpans(removed, old[edit.Start:edit.End])
		addSpans(added, next[edit.ReplStart:edit.ReplEnd])
	}
	if 3*kept < max(visibleSize(old), visibleSize(next)) {
		return nil, nil
	}
	return removed, added
}

func texts(words []word) []string {
	all := make([]string, len(words))
	for i, w := range words {
		all[i] = w.text
	}
	return all
}

func visibleSize(words []word) (size int) {
	for _, w := range words {
		if w.text != " " && w.text != "\t" {
			size += len(w.text)
		}
	}
	return size
}

// addSpans joins two spans that only one character parts.
func addSpans(spans map[int][]cells.Span, words []word) {
	for _, w := range words {
		if own := spans[w.line]; len(own) > 0 && own[len(own)-1].To+1 >= w.From {
			own[len(own)-1].To = w.To
		} else {
			spans[w.line] = append(own, w.Span)
		}
	}
}
