package memory

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const longestWord = 40 // characters; the rest of a longer one is not compared

// commonWords say nothing of a text's subject. Those that only mark it as a preference are among them.
const commonWords = " a about all also always am an and any are as at be been but by can cannot could d did didn do does doesn don for from" +
	" going forward future had has have how i if in into is isn it its just ll m me my never no not now of on or our please prefer preferred" +
	" prefers re remember s should so t that the their them then there these they this those to us use used uses using ve was we were" +
	" what when where which who why will with won would you your "

// The same for Chinese: whole words, and characters of which no pair means much.
var commonHan = []string{"从现在起", "从现在开始", "以后", "今后", "总是", "记住", "我们", "什么", "怎么", "不要", "一个", "使用", "请问", "帮我"}

const lightHan = "的了是在我你他她它们吗呢吧啊请把和与都也就这那个要有用不别"

// words returns what a text is searched by, in order: English stems, and pairs of characters in scripts with no spaces.
func words(text string) (found []string) {
	text = strings.ToLower(norm.NFKC.String(text))
	for _, common := range commonHan {
		text = strings.ReplaceAll(text, common, " ")
	}
	for rest := []rune(text); len(rest) > 0; {
		kind, end := scriptOf(rest[0]), 1
		for end < len(rest) && (scriptOf(rest[end]) == kind || kind == spaced && (rest[end] == '+' || rest[end] == '#')) {
			end++
		}
		switch word := string(rest[:min(end, longestWord)]); {
		case kind == unspaced:
			found = append(found, pairs(rest[:end])...)
		case kind == spaced && !strings.Contains(commonWords, " "+word+" "):
			found = append(found, stem(word))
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
		if pair := string(run[i:min(i+2, len(run))]); strings.Trim(pair, lightHan) != "" {
			found = append(found, pair)
		}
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
	word = shorn(shorn(word, "ing", "ed", "ment"), "ation", "ate", "at", "e")
	if root, found := strings.CutSuffix(word, "y"); found {
		return root + "i"
	}
	return word
}

// shorn takes off each ending that leaves a syllable, and then a doubled last letter.
func shorn(word string, endings ...string) string {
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

// share is how much of a text's wording is found in another, from 0 to 1.
func share(text, other string) float64 {
	wanted, known, found := set(words(text)), set(words(other)), 0
	for _, word := range wanted {
		if _, has := slices.BinarySearch(known, word); has {
			found++
		}
	}
	return float64(found) / float64(max(1, len(wanted)))
}

var negation = pattern(`\b(not|never|no|cannot|dont)\b|n['’]t\b|[不别勿没]`)

func sameClaim(a, b string) bool {
	return slices.Equal(words(a), words(b)) && negation().MatchString(a) == negation().MatchString(b)
}

// pattern ignores case, and is compiled when first needed.
func pattern(source string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)` + source) })
}

func oneLine(text string) string {
	return strings.Join(strings.Fields(strings.ToValidUTF8(text, "\uFFFD")), " ")
}

// head returns up to so many bytes, in whole characters.
func head(text string, most int) string {
	return strings.ToValidUTF8(text[:min(len(text), most)], "")
}
