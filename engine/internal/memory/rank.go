package memory

import (
	"cmp"
	"math"
	"slices"
	"unicode"

	"agent/reins/store/facts"
)

// longestQuery is how much of a message is searched for, in bytes. What follows is pasted material.
const longestQuery = 2048

// unseen is a number of facts imagined beside the real ones, so that a word is not common for being in the only one.
const unseen = 20

// scores is how well each fact, by its ID, fits a query; 0 is not at all. A map would take a fifth of a search's time.
type scores []float64

// byWords scores as BM25 does, but for a word's repeats, which mean nothing in one sentence.
func byWords(tx facts.Tx, query, workspace string) scores {
	const (
		k1, b      = 1.2, 0.75
		usualTerms = 10
	)
	total, found := float64(tx.Count("")+tx.Count(workspace)+unseen), make(scores, tx.LastID()+1)
	type posting struct{ id, terms int }
	var postings []posting
	searched := map[string]bool{}
	for _, token := range set(tokens(head(query, longestQuery))) {
		word := stem(token)
		if searched[word] {
			continue
		}
		searched[word] = true
		postings = postings[:0]
		for id, terms := range tx.Holding(word) {
			postings = append(postings, posting{id, terms})
		}
		rarity := math.Log(total / float64(len(postings)+unseenHolding(token)))
		for _, p := range postings {
			found[p.id] += rarity * (k1 + 1) / (1 + k1*(1-b+b*float64(p.terms)/usualTerms))
		}
	}
	return found
}

// unseenHolding is how many of the imagined facts have a word. A few real facts cannot show which words are common,
// but in any language the commonest are short.
func unseenHolding(token string) int {
	const longestCommon = 3
	letters := []rune(token)
	if len(letters) > longestCommon || slices.ContainsFunc(letters, func(r rune) bool { return scriptOf(r) != spaced || !unicode.IsLetter(r) }) {
		return 0
	}
	return unseen - len(letters)
}

// best returns the IDs of the highest scores that reach a share of the top one. Of equals, the newer comes first.
func (s scores) best(most int, shareOfTop float64) (ids []int) {
	type entry struct {
		id    int
		score float64
	}
	order := func(a, b entry) int { return cmp.Or(cmp.Compare(b.score, a.score), b.id-a.id) }
	var top []entry
	for id, score := range slices.Backward(s) {
		if e := (entry{id, score}); score > 0 && (len(top) < most || score > top[most-1].score) {
			at, _ := slices.BinarySearchFunc(top, e, order)
			top = slices.Insert(top[:min(len(top), most-1)], at, e)
		}
	}
	for _, e := range top {
		if e.score >= top[0].score*shareOfTop {
			ids = append(ids, e.id)
		}
	}
	return ids
}
