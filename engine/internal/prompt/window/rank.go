package window

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"agent/reins/store/journal"
)

// ranked orders units by their worth, highest first: their bearing on the goal and on the open errors, and their youth.
// The user's own words come before all else, since they may hold a rule.
func ranked(units []*unit, session journal.Session, open []journal.Step) []*unit {
	goal, trouble := termsOf(session.Messages...), terms{}
	for _, step := range open {
		trouble.add(step.Subject + "\n" + step.Result.Output)
	}
	worth := map[*unit]float64{}
	for i, u := range units {
		own := termsOf(u.text())
		worth[u] = 2*goal.shareIn(own) + trouble.shareIn(own) + float64(i+1)/float64(len(units))
		if u.kind == userTurn {
			worth[u] += 4
		}
	}
	return slices.SortedStableFunc(slices.Values(units), func(a, b *unit) int { return cmp.Compare(worth[b], worth[a]) })
}

// terms is a text's numbers, its longer words, and its pairs of Chinese characters.
type terms map[string]bool

func termsOf(texts ...string) terms {
	t := terms{}
	for _, text := range texts {
		t.add(text)
	}
	return t
}

func (t terms) add(text string) {
	const shortestWord = 4
	isHan := func(r rune) bool { return r > unicode.MaxLatin1 && unicode.Is(unicode.Han, r) }
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return isHan(r) || !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		if len(word) >= shortestWord || unicode.IsDigit(rune(word[0])) {
			t[word] = true
		}
	}
	var before rune
	for _, r := range text {
		if isHan(before) && isHan(r) {
			t[string([]rune{before, r})] = true
		}
		before = r
	}
}

// shareIn is how many of the terms the others hold too, from 0 to 1.
func (t terms) shareIn(others terms) float64 {
	few, many := t, others
	if len(many) < len(few) {
		few, many = many, few
	}
	shared := 0
	for term := range few {
		if many[term] {
			shared++
		}
	}
	return float64(shared) / float64(max(len(t), 1))
}
