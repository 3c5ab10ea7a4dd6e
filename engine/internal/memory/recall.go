package memory

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"unicode"

	"agent/reins/store/facts"
)

const (
	maxMatches  = 5  // that are recalled at once
	maxStanding = 24 // that are considered
	maxFound    = 50 // by a search
)

// Need is what facts are wanted for.
type Need struct {
	Query    string
	Room     int                   // bytes for all their lines
	Standing bool                  // preferences and pinned facts too, whatever the query
	Sought   bool                  // the query is a search and not a message, so any match counts
	Needless func(facts.Fact) bool // may be nil
}

// Recall returns the few facts that bear on a need, oldest first, and counts that as a use of each.
func (b Bank) Recall(ctx context.Context, need Need) (chosen []facts.Fact, err error) {
	vector := b.embedQuery(ctx, need.Query, 1)
	err = b.Store.Facts().Read(b.Workspace, func(tx facts.Tx) (err error) {
		chosen, err = b.choose(tx, need, vector)
		return err
	})
	if err != nil || len(chosen) == 0 {
		return nil, err
	}
	slices.SortFunc(chosen, func(a, b facts.Fact) int { return a.ID - b.ID })
	return chosen, b.countUse(chosen)
}

func (b Bank) choose(tx facts.Tx, need Need, vector queryVector) ([]facts.Fact, error) {
	const (
		minScore   = 1.0 // less than this is only a word that a third of all facts have
		shareOfTop = 0.4
	)
	found := byWords(tx, need.Query, b.Workspace)
	vector.addTo(found, tx)
	matches, err := load(tx, slices.DeleteFunc(found.best(maxMatches, shareOfTop), func(id int) bool { return !need.Sought && found[id] < minScore }))
	if err != nil {
		return nil, err
	}
	var standing []facts.Fact
	if need.Standing {
		if standing, err = load(tx, standingFacts(tx, found)); err != nil {
			return nil, err
		}
	}
	picked := selection{need: need, tx: tx}
	picked.fill(standing, need.Room*2/3) // many preferences must not crowd out the one fact that the task turns on
	picked.fill(matches, need.Room)
	picked.fill(standing, need.Room)
	return picked.chosen, nil
}

// standingFacts puts the pinned first, then those that match, then the newest.
func standingFacts(tx facts.Tx, found scores) []int {
	const pinnedScore = 1e6
	standing := make(scores, len(found))
	for id := range tx.Holding(standingTerm) {
		standing[id] = found[id] + 1
	}
	for id := range tx.Holding(pinnedTerm) {
		standing[id] = found[id] + pinnedScore
	}
	return standing.best(maxStanding, 0)
}

// selection gathers the facts that fit the room of a Need.
type selection struct {
	need   Need
	tx     facts.Tx
	chosen []facts.Fact
	bytes  int
}

func (b *selection) fill(candidates []facts.Fact, room int) {
	for _, fact := range candidates {
		size := len("\n- " + Line(fact))
		taken := slices.ContainsFunc(b.chosen, func(other facts.Fact) bool { return other.ID == fact.ID })
		if !taken && b.bytes+size <= room && !b.isOverruled(fact) && (b.need.Needless == nil || !b.need.Needless(fact)) {
			b.chosen, b.bytes = append(b.chosen, fact), b.bytes+size
		}
	}
}

// isOverruled reports whether the fact is the user's, and the workspace has its own value for that key.
func (b *selection) isOverruled(fact facts.Fact) bool {
	for id := range b.tx.Holding(keyTerm + fact.Key) {
		if id != fact.ID && fact.Workspace == "" {
			return true
		}
	}
	return false
}

func (b Bank) countUse(chosen []facts.Fact) error {
	return b.Store.Facts().Change(b.Workspace, func(tx facts.Tx) error {
		for _, fact := range chosen {
			now, err := tx.Get(fact.ID) // another process may have changed it since
			if err == nil && now.ID != 0 {
				err = tx.Update(now, markUsed(now))
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// Search returns the facts that fit a query, best first, and then those that merely hold its letters.
// It is for a person who is looking, so it counts as no use, and waits until every fact has a vector.
func (b Bank) Search(ctx context.Context, query string) (found []facts.Fact, err error) {
	const everyBatch = 1 << 20
	vector := b.embedQuery(ctx, query, everyBatch)
	err = b.Store.Facts().Read(b.Workspace, func(tx facts.Tx) (err error) {
		ranked := byWords(tx, query, b.Workspace)
		vector.addTo(ranked, tx)
		found, err = load(tx, ranked.best(maxFound, 0))
		return err
	})
	if err != nil || len(found) == maxFound {
		return found, err
	}
	all, err := b.List()
	query = label(query)
	for _, fact := range all {
		holds := strings.Contains(strings.ToLower(fact.Key+" "+fact.Text+" "+strings.Join(fact.Tags, " ")), query)
		if holds && len(found) < maxFound && !slices.ContainsFunc(found, func(other facts.Fact) bool { return other.ID == fact.ID }) {
			found = append(found, fact)
		}
	}
	return found, err
}

// Line is a fact as a model is told it. A value that the user added directly may mean nothing without its key.
func Line(fact facts.Fact) string {
	switch {
	case fact.Source == Concluded:
		return "(your own earlier finding) " + fact.Text
	case fact.Source == Added && fact.Key != "" && sharedWords(fact.Key, fact.Text) < 1:
		return fact.Key + ": " + fact.Text
	default:
		return fact.Text
	}
}

// Described returns the one fact that a text clearly describes. If none does, or two do equally, the ID is 0.
func (b Bank) Described(text string) (facts.Fact, error) {
	const clearLead = 0.05
	var found []facts.Fact
	err := b.Store.Facts().Read(b.Workspace, func(tx facts.Tx) (err error) {
		found, err = load(tx, byWords(tx, text, b.Workspace).best(maxMatches, 0))
		return err
	})
	covered := func(fact facts.Fact) float64 { return sharedWords(text, fact.Key+"\n"+fact.Text) }
	found = slices.DeleteFunc(found, func(fact facts.Fact) bool { return covered(fact) < minShare && !Quotes(fact.Text, text) })
	slices.SortStableFunc(found, func(a, b facts.Fact) int { return cmp.Compare(covered(b), covered(a)) })
	if len(found) == 0 || len(found) > 1 && covered(found[0])-covered(found[1]) < clearLead {
		return facts.Fact{}, err
	}
	return found[0], err
}

// maxQuery is how much of a message is searched for, in bytes. What follows is pasted material.
const maxQuery = 2048

// priorFacts is a number of imagined facts that is added to the real ones, so that a word in a store's only fact does not count as common.
const priorFacts = 20

// scores is how well each fact, by its ID, fits a query; 0 is not at all. A map would take a fifth of a search's time.
type scores []float64

// byWords scores facts with BM25. It ignores how often a word occurs, which means nothing in one sentence.
func byWords(tx facts.Tx, query, workspace string) scores {
	const (
		k1, b      = 1.2, 0.75
		usualTerms = 10
	)
	total, found := float64(tx.Count("")+tx.Count(workspace)+priorFacts), make(scores, tx.LastID()+1)
	type posting struct{ id, terms int }
	var postings []posting
	searched := map[string]bool{}
	for _, token := range set(tokens(head(query, maxQuery))) {
		word := stem(token)
		if searched[word] {
			continue
		}
		searched[word] = true
		postings = postings[:0]
		for id, terms := range tx.Holding(word) {
			postings = append(postings, posting{id, terms})
		}
		rarity := math.Log(total / float64(len(postings)+priorHolding(token)))
		for _, p := range postings {
			found[p.id] += rarity * (k1 + 1) / (1 + k1*(1-b+b*float64(p.terms)/usualTerms))
		}
	}
	return found
}

// priorHolding is how many of the imagined facts have a word. A few real facts cannot show which words are common,
// but in any language the commonest are short.
func priorHolding(token string) int {
	const maxCommon = 3
	letters := []rune(token)
	if len(letters) > maxCommon || slices.ContainsFunc(letters, func(r rune) bool { return scriptOf(r) != spaced || !unicode.IsLetter(r) }) {
		return 0
	}
	return priorFacts - len(letters)
}

// best returns the IDs of the highest scores that reach a share of the top one. Of equals, the newer comes first.
func (s scores) best(limit int, shareOfTop float64) (ids []int) {
	type entry struct {
		id    int
		score float64
	}
	order := func(a, b entry) int { return cmp.Or(cmp.Compare(b.score, a.score), b.id-a.id) }
	var top []entry
	for id, score := range slices.Backward(s) {
		if e := (entry{id, score}); score > 0 && (len(top) < limit || score > top[limit-1].score) {
			at, _ := slices.BinarySearchFunc(top, e, order)
			top = slices.Insert(top[:min(len(top), limit-1)], at, e)
		}
	}
	for _, e := range top {
		if e.score >= top[0].score*shareOfTop {
			ids = append(ids, e.id)
		}
	}
	return ids
}
